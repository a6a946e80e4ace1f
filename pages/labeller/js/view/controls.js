// The bars above and below the sentence.

import { button, el, icon } from "./dom.js";
import { isBound, press } from "../state/keys.js";
import { ASPECT, LABEL_NAMES, OPINION } from "../state/spans.js";

function keyButton(desk, key, picture, text, { shiftKey = false, ...attributes } = {}) {
  return button(
    { class: "quiet", onclick: () => press(desk, key, { shiftKey }), title: text, ...attributes },
    picture && icon(picture),
    el("span", { class: "caption" }, text),
    el("kbd", {}, shiftKey && "⇧ ", key === "enter" ? "Enter" : key.toUpperCase()),
  );
}

export function progressLine({ text, share }) {
  const filled = el("div", { style: `width:${100 * share}%` });
  return [
    el("span", { class: "count" }, text),
    share !== null && el("div", { class: "meter", "aria-hidden": "true" }, filled),
  ];
}

export function toolbar(desk) {
  const { editor } = desk;
  const pen = (label) =>
    button(
      {
        "data-label": label,
        "aria-pressed": String(desk.pen === label),
        title: `A click marks an ${label.toLowerCase()}`,
        onclick: () => desk.perform(() => desk.markOrChoosePen(label)),
      },
      el("span", { class: "swatch" }),
      LABEL_NAMES[label],
      el("kbd", {}, label[0]),
    );
  const hasGiven =
    editor?.draft.spans.some((span) => span.origin === "given") ||
    editor?.rows.all.some((quad) => quad.given);
  const tree = { "aria-pressed": String(desk.showsTree), disabled: !editor?.card.hasTree };
  return [
    el("div", { class: "pens", role: "group", "aria-label": "Label" }, pen(ASPECT), pen(OPINION)),
    hasGiven && keyButton(desk, "u", "lock", editor.draft.unlocked ? "Lock" : "Unlock"),
    el("span", { class: "spacer" }),
    keyButton(desk, "t", "tree", "Tree", tree),
    keyButton(desk, "g", "book", "Guidelines"),
    keyButton(desk, "?", "keys", "Keys"),
  ];
}

/** The keys for rows that have no button in the row itself. */
export function rowBar(desk) {
  return [
    isBound(desk, "i") && keyButton(desk, "i", null, "Implicit"),
    isBound(desk, "l") && keyButton(desk, "l", null, "Next aspect"),
    isBound(desk, "e") && keyButton(desk, "e", null, "Category"),
    isBound(desk, "r") && keyButton(desk, "r", null, "Add a row"),
  ];
}

/** The main button says what Enter is about to do. */
function saveCaption({ editor, mode }) {
  const origins = new Set(editor?.draft.spans.map((span) => span.origin));
  if (editor?.saved && mode !== "edit") return editor.isSaved ? "Next" : "Save correction";
  if (mode === "adjudicate") return "Settle";
  if (mode !== "label" || !editor || origins.has("marked")) return "Save";
  const hasQuads = editor.draft.statedQuads().some((quad) => !quad.given);
  if (hasQuads && !editor.untouched) return "Save";
  return origins.has("suggested") || hasQuads ? "Accept" : "Nothing to mark";
}

export function actionBar(desk) {
  const { editor, mode, deck, objection } = desk;
  const needsSentence = { disabled: !editor };
  const primary = { class: "primary", ...needsSentence };
  const deciding = mode === "review" && editor?.untouched;
  return [
    mode !== "edit" && keyButton(desk, "b", "back", "Back", { disabled: !deck.done.length }),
    keyButton(desk, "z", "undo", "Undo", { disabled: !editor || editor.untouched }),
    ["label", "edit"].includes(mode) && keyButton(desk, "f", "flag", "Flag", needsSentence),
    el("span", { class: "spacer" }),
    objection &&
      keyButton(desk, objection.key, null, objection.override, {
        class: "secondary",
        shiftKey: true,
      }),
    mode !== "edit" && keyButton(desk, "s", "skip", "Skip", needsSentence),
    deciding && keyButton(desk, "m", null, "Take the model’s", { class: "secondary" }),
    deciding
      ? keyButton(desk, "k", null, "Keep the label", primary)
      : keyButton(desk, "enter", null, saveCaption(desk), primary),
  ];
}
