// Draws spans: as a band around their words, or as a bar in one person's lane.

import { classes, el, icon } from "./dom.js";
import { LABEL_NAMES, POLARITY_SIGNS, overlap, termOf } from "./spans.js";

const BAND_PADDING = 5;
const NARROWEST_BAND = 28;
const SHORT_NAMES = { ASPECT: "Asp", OPINION: "Opin" };
const TAG_LETTER_WIDTH = 5.7;

/** Return the stretch of a row that a span covers, or null. */
function stretch(card, row, span) {
  const boxes = row.boxes.filter((box) => overlap(card.words[box.index], span));
  if (!boxes.length) return null;
  const middle = (boxes[0].left + boxes.at(-1).right) / 2;
  const width = Math.max(boxes.at(-1).right - boxes[0].left + 2 * BAND_PADDING, NARROWEST_BAND);
  const continues = (index) => card.words[index] && overlap(card.words[index], span);
  return {
    width,
    style: `left:${middle - width / 2}px;width:${width}px`,
    ends: classes(
      continues(boxes[0].index - 1) && "open-left",
      continues(boxes.at(-1).index + 1) && "open-right",
    ),
  };
}

export function percent(share) {
  return `${Math.min(99, Math.round(100 * share))}%`;
}

/** The fullest tag that fits. Its text tells the kinds apart without their colours. */
function tagText(span, width, polarity) {
  const name = LABEL_NAMES[span.label];
  const sign = polarity && span.confidence == null ? ` ${POLARITY_SIGNS[polarity]}` : "";
  const doubt = span.origin === "suggested" ? "?" : "";
  const texts = [name, SHORT_NAMES[span.label], name[0]].map((short) => short + doubt + sign);
  if (span.confidence != null) texts.unshift(`${name} ${percent(span.confidence)}`);
  return texts.find((text) => text.length * TAG_LETTER_WIDTH <= width) ?? texts.at(-1);
}

function describe(card, span) {
  return { "data-label": span.label, "data-term": termOf(card, span) };
}

export function drawBand(card, row, span, { locked, targeted, polarity }) {
  const place = stretch(card, row, span);
  if (!place) return null;
  const names = classes("span", span.origin, place.ends, locked && "locked", targeted && "target");
  const text = tagText(span, place.width - (locked ? 14 : 2), polarity);
  return el(
    "div",
    { class: names, style: place.style, ...describe(card, span) },
    el("span", { class: "tag" }, locked && icon("lock"), text),
  );
}

export function drawSelection(card, row, extent, label) {
  const place = stretch(card, row, extent);
  return place && el("div", { class: "selection", style: place.style, "data-label": label });
}

export function drawLaneBar(card, row, span, agreed) {
  const place = stretch(card, row, span);
  if (!place) return null;
  const names = classes("bar", agreed && "agreed");
  const attributes = { class: names, style: place.style, ...describe(card, span) };
  return el("div", attributes, tagText(span, place.width));
}
