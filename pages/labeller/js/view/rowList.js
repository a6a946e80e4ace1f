// Draws each quad as a row under the sentence.

import { percent } from "./bands.js";
import { button, classes, el, icon } from "./dom.js";
import { ENDS, asks } from "../state/quads.js";
import { POLARITY_SIGNS, VISIBLE_DOUBT, textBetween } from "../state/spans.js";
import { detail } from "./details.js";

export function endText(card, quad, end) {
  return quad[end] ? textBetween(card, ...quad[end]) : `implicit ${end}`;
}

/** The ends that a card shows. Without links, a missing end is unknown rather than implicit. */
export function endsShown(card, quad) {
  if (asks(card, "links")) return ENDS;
  return [quad.opinion && !quad.aspect ? "opinion" : "aspect"];
}

export function quadText(card, quad) {
  const ends = endsShown(card, quad).map((end) => endText(card, quad, end));
  return [ends.join(" → "), quad.polarity, quad.category].filter(Boolean).join(", ");
}

/** Wrap one part of a row, which shows whether it is a suggestion and how sure the model is. */
function rowPart(quad, part, ...content) {
  const confidence = quad.suggested[part];
  const doubt = confidence == null ? 0 : 1 - confidence;
  const names = classes(
    "part",
    part in quad.suggested && "offered",
    doubt >= VISIBLE_DOUBT && "unsure",
  );
  return el(
    "div",
    { class: names, "data-part": part, style: `--doubt:${doubt}` },
    content,
    confidence != null &&
      el("small", { title: `The model's confidence in the ${part}` }, percent(confidence)),
  );
}

function drawQuadRow(desk, quad, index, isActive) {
  const { editor, editable } = desk;
  const { card, rows } = editor;
  const control = (attributes, action, ...content) => {
    const onclick = () =>
      desk.perform(() => {
        rows.choose(quad);
        action();
      });
    return editable
      ? button({ ...attributes, tabindex: "-1", onclick }, content)
      : el("span", attributes, content);
  };
  const term = (end) =>
    control(
      {
        class: classes("term", !quad[end] && "implicit"),
        "data-label": end.toUpperCase(),
        title: editable && asks(card, "links") && `Change the ${end}`,
      },
      () => asks(card, "links") && rows.cycle(quad, end),
      el("span", {}, endText(card, quad, end)),
    );
  const sign = ([polarity, symbol]) => {
    const isSet = quad.polarity === polarity;
    const attributes = {
      class: "sign",
      "data-polarity": polarity,
      "aria-pressed": String(isSet),
      title: polarity,
    };
    return (
      (isSet || editable) &&
      control(attributes, () => rows.setPolarity(polarity), isSet ? polarity : symbol)
    );
  };
  const category = control(
    { class: classes("category", !quad.category && "implicit"), title: quad.category },
    () => desk.panels.askForCategory(),
    el("span", {}, quad.category ?? "no category"),
  );
  const point = (at) => {
    rows.pointed = at;
    desk.stage.light(editor);
  };
  const [first, second] = endsShown(card, quad).map(term);
  const isLocked = quad.given && !editor.draft.unlocked;
  const number = desk.numbersRows && index < 9 ? el("kbd", {}, String(index + 1)) : "›";
  return el(
    "div",
    {
      class: classes("quad", isActive && "active"),
      role: "listitem",
      "aria-label": quadText(card, quad),
      onpointerenter: () => point(quad),
      onpointerleave: () => point(null),
    },
    editable
      ? control({ class: "quiet number", title: "Choose this row" }, () => {}, number)
      : el("span"),
    second ? rowPart(quad, "link", first, "→", second) : el("div", { class: "part" }, first),
    rowPart(quad, "polarity", asks(card, "polarities") && Object.entries(POLARITY_SIGNS).map(sign)),
    rowPart(quad, "category", asks(card, "categories") && category),
    editable &&
      control(
        { class: "quiet", title: "Remove this row" },
        () => rows.remove(quad),
        icon(isLocked ? "lock" : "cross"),
      ),
  );
}

export function rowList(desk, keyButtons) {
  const { card, rows, draft } = desk.editor;
  const quads = desk.editable ? rows.all : draft.statedQuads();
  if (!card.asks.length || (!desk.editable && !quads.length)) return null;
  const active = desk.editable ? rows.active : [];
  const linkTitle = asks(card, "polarities") ? "Triplets" : "Links";
  const title = asks(card, "categories") ? "Quads" : asks(card, "links") ? linkTitle : "Polarity";
  const drawn = quads.map((quad, index) => drawQuadRow(desk, quad, index, active.includes(quad)));
  return detail(
    title,
    el("div", { class: "quads", role: "list" }, drawn),
    desk.editable &&
      el("div", { class: "chips faint" }, !quads.length && "Rows appear as you mark.", keyButtons),
  );
}
