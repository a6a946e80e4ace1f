// One lane for each version of a sentence's labels. What they disagree on stands out.

import { drawLaneBar } from "./bands.js";
import { button, classes, el } from "./dom.js";
import { sameEnds, visibleQuads } from "../state/quads.js";
import { endText, endsShown } from "../state/wording.js";
import { sameTerm } from "../state/spans.js";

/** A version that never looked for a part has no say in it. */
function laneQuad(card, quad) {
  const others = (part) => card.versions.filter((version) => version.parts.includes(part));
  const alike = (version) => version.quads.filter((theirs) => sameEnds(theirs, quad));
  const isShared = others("links").every((version) => alike(version).length > 0);
  const differs = (field, part) =>
    others(part).some((version) => {
      if (!alike(version).length) return !version.parts.includes("links");
      return !alike(version).some((theirs) => theirs[field] === quad[field]);
    });
  const piece = (text, isDisputed) =>
    text && el("span", { class: classes(isDisputed && "disputed") }, text);
  // Isolated, or two Arabic ends would change places around the arrow.
  const ends = endsShown(card, quad).map((end, at) => [
    at > 0 && " → ",
    el("bdi", {}, endText(card, quad, end)),
  ]);
  return el(
    "span",
    { class: "lane-quad" },
    piece(ends, !isShared),
    piece(quad.polarity, differs("polarity", "polarities")),
    piece(quad.category, differs("category", "categories")),
  );
}

/** The lane under the last line of words also lists the version's quads. */
export function drawLane(card, row, index, { isLast, isAdopted, onAdopt }) {
  const version = card.versions[index];
  const isAgreed = (span) =>
    card.versions.every((other) => other.spans.some((theirs) => sameTerm(span, theirs)));
  const name = button(
    { class: "lane-name", title: version.name, onclick: () => onAdopt(index) },
    index < 9 && el("kbd", {}, String(index + 1)),
    el("span", {}, version.name),
  );
  const quads = visibleQuads(version.quads).map((quad) => laneQuad(card, quad));
  const othersHaveSome = card.versions.some((other) => other.quads.length);
  const none = el("span", { class: "faint" }, version.parts.length ? "None" : "Spans only");
  return el(
    "div",
    { class: isAdopted ? "lane adopted" : "lane" },
    name,
    version.spans.map((span) => drawLaneBar(card, row, span, isAgreed(span))),
    isLast && othersHaveSome && el("div", { class: "lane-quads" }, quads.length ? quads : none),
  );
}
