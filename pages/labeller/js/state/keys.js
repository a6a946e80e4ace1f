// Every key, in one table that the keyboard, the buttons and the help panel all read.

import { isRightToLeft } from "./direction.js";
import { decide, saveChecked, skip } from "./finishing.js";
import { allowsImplicit, asks } from "./quads.js";
import { ASPECT, OPINION } from "./spans.js";

/** @import { Desk } from "./desk.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Part, Polarity } from "./messages.js" */

/**
 * @typedef {object} Binding
 * @property {string[]} caps The keys as the help shows them.
 * @property {string} does
 * @property {string[]} [keys] In lower case.
 * @property {(desk: Desk) => boolean} [when]
 * @property {boolean} [repeats] Whether it goes on while held down.
 * @property {(press: { desk: Desk, editor: Editor, key: string, shift: boolean }) => unknown} [run]
 * @property {(desk: Desk) => unknown} [runAnyway] For a key that needs no sentence.
 */

/** @type {Record<string, Polarity>} */
const POLARITY_KEYS = {
  "+": "positive",
  "=": "positive",
  "-": "negative",
  0: "neutral",
  "!": "conflict",
};
const DIGITS = [..."123456789"];

/** @param {Desk} desk */
const inDeck = (desk) => desk.mode !== "edit";
/** @param {Desk} desk */
const inReview = (desk) => desk.mode === "review";
/** @param {Part[]} parts */
const asking =
  (...parts) =>
  (/** @type {Desk} */ desk) =>
    parts.some((part) => asks(desk.editor?.card, part));
const hasRows = asking("links", "polarities", "categories");
/** @param {string} key */
const stepOf = (key) => (["arrowleft", "arrowup", "["].includes(key) ? -1 : 1);

/** @type {Record<string, Binding[]>} */
export const BINDINGS = {
  Mark: [
    { caps: ["Click"], does: "Mark a word, or remove a span" },
    { caps: ["Drag"], does: "Mark several words" },
    { caps: ["Right-click"], does: "The same, with the other label" },
    {
      keys: ["j"],
      caps: ["J"],
      does: "Show a letter on each word. Type it to mark or unmark an opinion; with Shift, an aspect",
      runAnyway: (desk) => desk.toggle("letters"),
    },
    {
      keys: ["a", "o"],
      caps: ["A", "O"],
      does: "Mark as aspect or opinion; with no cursor, choose what a click marks",
      run: ({ desk, key }) => desk.markOrChoosePen(key === "a" ? ASPECT : OPINION),
    },
    {
      keys: [" "],
      caps: ["Space"],
      does: "Click at the cursor",
      run: ({ desk, editor }) => editor.toggle(desk.pen),
    },
    {
      keys: ["x", "delete", "backspace"],
      caps: ["X", "Del"],
      does: "Remove the span, or the chosen row",
      run: ({ editor }) => editor.remove(),
    },
    {
      keys: ["c"],
      caps: ["C"],
      does: "Clear all but given spans",
      run: ({ editor }) => editor.clear(),
    },
    {
      keys: ["u"],
      caps: ["U"],
      does: "Unlock given spans",
      run: ({ editor }) => editor.toggleLock(),
    },
    {
      keys: ["z"],
      caps: ["Z"],
      does: "Undo; with Shift, redo",
      run: ({ editor, shift }) => (shift ? editor.draft.redo() : editor.draft.undo()),
    },
  ],
  Rows: [
    {
      keys: DIGITS,
      caps: ["1", "…", "9"],
      does: "Choose that row",
      when: (desk) => hasRows(desk) && desk.numbersRows,
      run: ({ editor: { rows }, key }) => rows.choose(rows.all[Number(key) - 1]),
    },
    {
      keys: ["n"],
      caps: ["N"],
      does: "Choose the next row; with Shift, the previous",
      when: hasRows,
      run: ({ editor, shift }) => editor.rows.step(shift ? -1 : 1),
    },
    {
      keys: Object.keys(POLARITY_KEYS),
      caps: ["+", "−", "0", "!"],
      does: "Positive, negative, neutral, conflict",
      when: asking("polarities"),
      run: ({ editor, key }) => editor.rows.setPolarity(POLARITY_KEYS[key]),
    },
    {
      keys: ["e", "#"],
      caps: ["E", "#"],
      does: "Pick the category",
      when: asking("categories"),
      run: ({ desk }) => desk.screen.panels.askForCategory(),
    },
    {
      keys: ["l"],
      caps: ["L"],
      does: "Link the opinion to the next aspect; with Shift, to that one too",
      when: asking("links"),
      run: ({ editor, shift }) => editor.rows.advanceLink(shift),
    },
    {
      keys: ["i"],
      caps: ["I"],
      does: "Implicit aspect; with Shift, or on an aspect, implicit opinion",
      when: (desk) => allowsImplicit(desk.editor?.card),
      run: ({ editor, shift }) => editor.rows.makeImplicit(shift),
    },
    {
      keys: ["r"],
      caps: ["R"],
      does: "Add a row like the lit one",
      when: asking("links", "categories"),
      run: ({ editor }) => editor.rows.add(),
    },
  ],
  Move: [
    {
      keys: ["arrowleft", "arrowright"],
      caps: ["←", "→"],
      does: "Move the cursor; with Shift, extend",
      repeats: true,
      run: ({ editor, key, shift }) =>
        editor.move(isRightToLeft(editor.card.text) ? -stepOf(key) : stepOf(key), shift),
    },
    {
      keys: ["arrowup", "arrowdown"],
      caps: ["↑", "↓"],
      does: "Move by a line",
      repeats: true,
      run: ({ desk, editor, key, shift }) => {
        const { selection } = editor;
        editor.moveTo(selection ? desk.screen.wordBeyond(selection.head, stepOf(key)) : 0, shift);
      },
    },
    {
      keys: ["home", "end"],
      caps: ["Home", "End"],
      does: "First or last word",
      run: ({ editor, key, shift }) => editor.moveTo(key === "home" ? 0 : Infinity, shift),
    },
    {
      keys: ["[", "]"],
      caps: ["[", "]"],
      does: "Previous or next span",
      run: ({ editor, key }) => editor.jumpToSpan(stepOf(key)),
    },
    {
      keys: ["escape"],
      caps: ["Esc"],
      does: "Put the cursor away",
      run: ({ editor }) => editor.putCursorAway(),
    },
  ],
  Finish: [
    {
      keys: ["enter"],
      caps: ["Enter"],
      does: "Save what is shown",
      run: ({ desk, editor, shift }) => saveChecked(desk, editor, shift),
    },
    {
      keys: DIGITS,
      caps: ["1", "…", "9"],
      does: "Adopt that version",
      when: (desk) => !desk.numbersRows,
      run: ({ desk, key }) => desk.adopt(Number(key) - 1),
    },
    {
      keys: ["k"],
      caps: ["K"],
      does: "Keep the label",
      when: inReview,
      run: ({ desk, editor }) => decide(desk, editor, 0),
    },
    {
      keys: ["m"],
      caps: ["M"],
      does: "Take the model’s",
      when: inReview,
      run: ({ desk, editor }) => decide(desk, editor, 1),
    },
    {
      keys: ["s"],
      caps: ["S"],
      does: "Skip",
      when: inDeck,
      run: ({ desk, editor, shift }) => skip(desk, editor, shift),
    },
    {
      keys: ["b"],
      caps: ["B"],
      does: "Go back and correct",
      when: inDeck,
      runAnyway: (desk) => desk.back(),
    },
    {
      keys: ["f"],
      caps: ["F"],
      does: "Flag with a comment",
      when: (desk) => desk.mode === "label" || desk.mode === "edit",
      run: ({ desk }) => desk.screen.panels.askForFlag(),
    },
  ],
  Look: [
    {
      keys: ["t"],
      caps: ["T"],
      does: "Fold the tree away",
      runAnyway: (desk) => desk.toggle("tree-folded"),
    },
    {
      keys: ["g"],
      caps: ["G"],
      does: "Guidelines",
      runAnyway: (desk) => desk.screen.panels.showGuidelines(),
    },
    {
      keys: ["?"],
      caps: ["?"],
      does: "These keys",
      runAnyway: (desk) => desk.screen.panels.showKeys(),
    },
  ],
};
const ALL_BINDINGS = Object.values(BINDINGS).flat();

/**
 * @param {Binding} binding
 * @param {Desk} desk
 */
export function applies(binding, desk) {
  return binding.when?.(desk) ?? true;
}

/**
 * @param {Desk} desk
 * @param {string} key
 */
export function bindingOf(desk, key) {
  return ALL_BINDINGS.find((binding) => binding.keys?.includes(key) && applies(binding, desk));
}

/** Do what a key stands for, whichever letters are on the words. Buttons come through here.
 * @param {Desk} desk
 * @param {string} key
 */
export function command(desk, key, shift = false) {
  const { editor } = desk;
  const binding = bindingOf(desk, key);
  desk.perform(() => {
    binding?.runAnyway?.(desk);
    if (editor) binding?.run?.({ desk, editor, key, shift });
  });
}

/** Act on a key, and return whether it was one of ours.
 * @param {Desk} desk
 * @param {string} key
 */
export function press(desk, key, { shiftKey = false, repeat = false } = {}) {
  const { editor } = desk;
  const binding = bindingOf(desk, key);
  if (editor && desk.isLetter(key)) {
    if (!repeat) desk.perform(() => editor.type(key, shiftKey ? ASPECT : OPINION), editor.typed);
    return true;
  }
  // A slip in the second letter of a code must not skip the sentence.
  if (editor?.typed && /^([a-z]|escape|backspace)$/.test(key)) desk.perform(() => {});
  // A held Enter must not save sentences that nobody saw.
  else if (binding && (binding.repeats || !repeat)) command(desk, key, shiftKey);
  return Boolean(binding);
}

const PRINTED_AS_IS = /^([a-z0-9[\]+=!#? -]|[A-Z][A-Za-z0-9]*)$/;
/** @type {Record<string, string>} */
const SIGN_KEYS = { BracketLeft: "[", BracketRight: "]", Minus: "-", Equal: "=" };

/** Name a key by what it types or, on a layout with other letters, by its place.
 * @param {{ key: string, code: string, shiftKey: boolean }} event
 */
export function keyName({ key, code, shiftKey }) {
  const typed = key.toLowerCase();
  // An input method, and an accent, report no character.
  if (PRINTED_AS_IS.test(key) && key !== "Process" && key !== "Dead") return typed;
  if (/^Key[A-Z]$/.test(code)) return code.slice(3).toLowerCase();
  if (/^[ -~]$/.test(key)) return typed;
  if (shiftKey) return code === "Slash" ? "?" : typed;
  return /^Digit(\d)$/.exec(code)?.[1] ?? SIGN_KEYS[code] ?? typed;
}
