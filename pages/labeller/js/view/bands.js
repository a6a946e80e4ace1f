// Draws spans: as a band around their words, or as a bar in one person's lane.

import { classes, el, icon } from "./dom.js";
import { LABEL_NAMES, POLARITY_SIGNS, overlap, termOf } from "../state/spans.js";

const BAND_PADDING = 3;
const NARROWEST_BAND = 18;
const SHORT_NAMES = { ASPECT: "Asp", OPINION: "Opin" };
const TAG_LETTER_WIDTH = 5.7;

/** Return the stretches of a row that a span covers: several only where directions mix. */
function stretches(card, row, span) {
  const isIn = (index) => card.words[index] && overlap(card.words[index], span);
  const runs = [[]];
  for (const box of row.boxes.toSorted((first, second) => first.left - second.left)) {
    if (isIn(box.index)) runs.at(-1).push(box);
    else if (runs.at(-1).length) runs.push([]);
  }
  return runs
    .filter((boxes) => boxes.length)
    .map((boxes) => {
      const [first, last] = [boxes[0], boxes.at(-1)];
      const width = Math.max(last.right - first.left + 2 * BAND_PADDING, NARROWEST_BAND);
      const goesOn = (edge, step) => {
        const next = edge.index + (edge.rtl ? -step : step);
        return isIn(next) && !boxes.some((box) => box.index === next);
      };
      return {
        width,
        style: `left:${(first.left + last.right - width) / 2}px;width:${width}px`,
        ends: classes(goesOn(first, -1) && "open-left", goesOn(last, 1) && "open-right"),
      };
    });
}

export function percent(share) {
  return `${Math.min(99, Math.round(100 * share))}%`;
}

/** The fullest tag that fits. Its text tells the kinds apart without their colours. */
function tagText(span, width, polarity) {
  const name = LABEL_NAMES[span.label];
  const sign = polarity ? ` ${POLARITY_SIGNS[polarity]}` : "";
  const texts = [name + sign, SHORT_NAMES[span.label] + sign, name[0] + sign, name[0]];
  return texts.find((text) => text.length * TAG_LETTER_WIDTH <= width) ?? texts.at(-1);
}

function describe(card, span) {
  return { "data-label": span.label, "data-term": termOf(card, span) };
}

export function drawBand(card, row, span, { locked, targeted, polarity }) {
  const names = classes("span", span.origin, locked && "locked", targeted && "target");
  return stretches(card, row, span).map(({ width, style, ends }) => {
    const text = tagText(span, width - (locked ? 14 : 2), polarity);
    return el(
      "div",
      { class: classes(names, ends), style, ...describe(card, span) },
      el("span", { class: "tag" }, locked && icon("lock"), text),
    );
  });
}

export function drawSelection(card, row, extent, label) {
  return stretches(card, row, extent).map(({ style }) =>
    el("div", { class: "selection", style, "data-label": label }),
  );
}

export function drawLaneBar(card, row, span, agreed) {
  const names = classes("bar", agreed && "agreed");
  return stretches(card, row, span).map(({ width, style }) =>
    el("div", { class: names, style, ...describe(card, span) }, tagText(span, width)),
  );
}
