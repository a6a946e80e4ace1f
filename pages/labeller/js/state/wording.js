// Rows and labels in words, for the screen, a screen reader and the outbox.

import { asks, ENDS } from "./quads.js";
import { LABEL_NAMES, termOf, textBetween } from "./spans.js";

/** @import { Card, SavedMarks, SavedQuad } from "./messages.js" */
/** @typedef {"aspect" | "opinion"} End */

/**
 * @param {Card} card
 * @param {SavedQuad} quad
 * @param {End} end
 * @returns {string}
 */
export function endText(card, quad, end) {
  return quad[end] ? textBetween(card, ...quad[end]) : `implicit ${end}`;
}

/** The ends that a card shows. Without links, a missing end is unknown rather than implicit.
 * @param {Card} card
 * @param {SavedQuad} quad
 * @returns {End[]}
 */
export function endsShown(card, quad) {
  if (asks(card, "links")) return /** @type {End[]} */ (ENDS);
  return [quad.opinion && !quad.aspect ? "opinion" : "aspect"];
}

/**
 * @param {Card} card
 * @param {SavedQuad} quad
 */
export function quadText(card, quad) {
  const ends = endsShown(card, quad).map((end) => endText(card, quad, end));
  return [ends.join(" → "), quad.polarity, quad.category].filter(Boolean).join(", ");
}

/**
 * @param {Card} card
 * @param {SavedMarks} marks
 */
export function marksText(card, { spans, quads }) {
  const terms = spans.map((span) => `${LABEL_NAMES[span.label]}: ${termOf(card, span)}`);
  return [...terms, ...quads.map((quad) => quadText(card, quad))].join(" · ");
}
