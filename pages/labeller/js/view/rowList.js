// Draws each quad as a row under the sentence.

import { percent } from "./bands.js";
import { button, classes, el, icon } from "./dom.js";
import { ENDS, asks } from "../state/quads.js";
import { POLARITY_SIGNS, VISIBLE_DOUBT, textBetween } from "../state/spans.js";
import { endText, endsShown, quadText } from "../state/wording.js";

/** Wrap one part of a row, which shows whether it is a suggestion and how sure the model is. */
function rowPart(quad, part, ...content) {
  const confidence = quad.suggested[part];
  const doubt = confidence == null ? 0 : 1 - confidence;
  const names = classes(
    "part",
    part in quad.suggested && "offered",
    doubt >= VISIBLE_DOUBT && "unsure",
  );
  const title = confidence != null && `The model is ${percent(confidence)} sure of the ${part}`;
  return el("div", { class: names, "data-part": part, title }, content);
}

function drawQuadRow(screen, quad, index, isActive) {
  const { desk } = screen;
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
      "data-set": isSet,
      "aria-pressed": editable && String(isSet),
      "aria-label": editable && !isSet && `${symbol} ${polarity}`,
    };
    return (
      (isSet || editable) &&
      control(attributes, () => rows.setPolarity(polarity), isSet ? polarity : symbol)
    );
  };
  const category = control(
    { class: classes("category", !quad.category && "implicit"), title: quad.category },
    () => screen.panels.askForCategory(),
    el("span", {}, quad.category ?? "no category"),
  );
  const point = (at) => {
    rows.pointed = at;
    screen.stage.light(editor);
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

export function rowList(screen) {
  const { desk } = screen;
  const { card, rows, draft } = desk.editor;
  const quads = desk.editable ? rows.all : draft.statedQuads();
  if (!card.asks.length || (!desk.editable && !quads.length)) return null;
  const active = desk.editable ? rows.active : [];
  const linkTitle = asks(card, "polarities") ? "Triplets" : "Links";
  const title = asks(card, "categories") ? "Quads" : asks(card, "links") ? linkTitle : "Polarity";
  const drawn = quads.map((quad, index) => drawQuadRow(screen, quad, index, active.includes(quad)));
  if (!drawn.length) return el("p", { class: "faint" }, "Rows appear as you mark.");
  return el("div", { class: "quads", role: "list", "aria-label": title }, drawn);
}
