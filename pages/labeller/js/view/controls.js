// The bars of buttons above and below the sentence.

import { bindingOf, command } from "../state/keys.js";
import { ASPECT, LABEL_NAMES, OPINION } from "../state/spans.js";
import { button, el, icon } from "./dom.js";

/** @import { Desk } from "../state/desk.js" */
/** @import { CardQuad, Label, Progress } from "../state/messages.js" */

// These leave the sentence, so a second click would decide one that nobody has seen.
const FINISHING_KEYS = ["enter", "s", "k", "m"];

/** @param {() => void} action */
function unlessDoubled(action) {
  return (/** @type {MouseEvent} */ event) => event.detail < 2 && action();
}

/** @param {string} key */
function keyCap(key) {
  return key === "enter" ? "Enter" : key.toUpperCase();
}

/**
 * @param {Desk} desk
 * @param {string} key
 * @param {string | null} picture
 * @param {string} text
 */
function keyButton(desk, key, picture, text, attributes = {}) {
  const action = () => command(desk, key);
  const onclick = FINISHING_KEYS.includes(key) ? unlessDoubled(action) : action;
  return button(
    { class: "quiet", onclick, title: text, "data-does": key, ...attributes },
    picture && icon(picture),
    el("span", { class: "caption" }, text),
    !desk.isLetter(key) && el("kbd", {}, keyCap(key)),
  );
}

/** @param {Progress} progress */
export function progressLine({ text, share }) {
  const filled = el("div", { style: `width:${100 * (share ?? 0)}%` });
  return [
    el("span", { class: "count" }, text),
    share !== null && el("div", { class: "meter", "aria-hidden": "true" }, filled),
  ];
}

/** @param {Desk} desk */
export function penBar(desk) {
  const { editor } = desk;
  /** @param {Label} label */
  const pen = (label) =>
    button(
      {
        "data-label": label,
        "data-does": label,
        "aria-pressed": String(desk.pen === label),
        title: `A click marks an ${label.toLowerCase()}`,
        onclick: () => desk.perform(() => desk.markOrChoosePen(label)),
      },
      el("span", { class: "swatch" }),
      LABEL_NAMES[label],
      el("kbd", {}, label[0]),
    );
  const hasGiven =
    editor?.spans.some((span) => span.origin === "given") ||
    editor?.rows.all.some((/** @type {CardQuad} */ quad) => quad.given);
  return [
    el("div", { class: "pens", role: "group", "aria-label": "Label" }, pen(ASPECT), pen(OPINION)),
    hasGiven && keyButton(desk, "u", "lock", editor?.draft.unlocked ? "Lock" : "Unlock"),
  ];
}

/** @param {Desk} desk */
export function lookBar(desk) {
  const { prefers, editor } = desk;
  const tree = { "aria-pressed": String(!prefers["tree-folded"]) };
  return [
    keyButton(desk, "j", null, "Letters", { "aria-pressed": String(prefers.letters) }),
    editor?.card.hasTree && keyButton(desk, "t", null, "Tree", tree),
    keyButton(desk, "g", null, "Guidelines"),
    keyButton(desk, "?", null, "Keys"),
  ];
}

/** The keys for rows that have no button in the row itself.
 * @param {Desk} desk
 */
export function rowBar(desk) {
  const captions = { i: "Implicit", l: "Next aspect", e: "Category", r: "Add a row" };
  return Object.entries(captions)
    .filter(([key]) => bindingOf(desk, key))
    .map(([key, caption]) => keyButton(desk, key, null, caption));
}

/** The main button says what Enter is about to do.
 * @param {Desk} desk
 */
function saveCaption({ editor, mode }) {
  if (editor?.saved && mode !== "edit") return editor.isSaved ? "Next" : "Save correction";
  if (mode === "adjudicate") return "Settle";
  const origins = new Set(editor?.spans.map((span) => span.origin));
  if (mode !== "label" || !editor || origins.has("marked")) return "Save";
  const hasQuads = editor.draft.statedQuads().some((/** @type {CardQuad} */ one) => !one.given);
  if (hasQuads && !editor.untouched) return "Save";
  return origins.has("suggested") || hasQuads ? "Accept" : "Nothing to mark";
}

/** @param {Desk} desk */
function overrideButton(desk) {
  if (!desk.override) return null;
  const { key, caption, run } = desk.override;
  const onclick = unlessDoubled(() => desk.perform(run));
  return button({ class: "secondary", onclick }, caption, key && el("kbd", {}, "⇧ ", keyCap(key)));
}

/** @param {Desk} desk */
export function actionBar(desk) {
  const { editor, mode, deck } = desk;
  const needsSentence = { disabled: !editor };
  const primary = { class: "primary", ...needsSentence };
  const deciding = mode === "review" && editor?.untouched;
  return [
    mode !== "edit" && keyButton(desk, "b", "back", "Back", { disabled: !deck.done.length }),
    keyButton(desk, "z", "undo", "Undo", { disabled: !editor || editor.untouched }),
    bindingOf(desk, "f") && keyButton(desk, "f", "flag", "Flag", needsSentence),
    el("span", { class: "spacer" }),
    overrideButton(desk),
    mode !== "edit" && keyButton(desk, "s", "skip", "Skip", needsSentence),
    deciding && keyButton(desk, "m", null, "Take the model’s", { class: "secondary" }),
    deciding
      ? keyButton(desk, "k", null, "Keep the label", primary)
      : keyButton(desk, "enter", null, saveCaption(desk), primary),
  ];
}
