// Every key, in one table that both the keyboard and the help panel read.

import { isRightToLeft } from "./direction.js";
import { decide, saveChecked, skip } from "./finishing.js";
import { allowsImplicit, asks } from "./quads.js";
import { ASPECT, OPINION } from "./spans.js";
import { isOutageDialog } from "../view/streamlit.js";

const POLARITY_KEYS = {
  "+": "positive",
  "=": "positive",
  "-": "negative",
  0: "neutral",
  "!": "conflict",
};
const TYPING = "input, textarea, select, [contenteditable], [role=dialog], [role=listbox], canvas";

const inQueue = (desk) => desk.mode === "label";
const inDeck = (desk) => desk.mode !== "edit";
const inReview = (desk) => desk.mode === "review";
const asking = (part) => (desk) => asks(desk.editor?.card, part);
const hasRows = (desk) => desk.editor?.card.asks.length > 0;
const stepOf = (key) => (["arrowleft", "arrowup", "["].includes(key) ? -1 : 1);

/** `run` gets the desk, the key in lower case, and whether Shift is down. */
export const BINDINGS = {
  Mark: [
    { caps: ["Click"], does: "Mark a word, or remove a span" },
    { caps: ["Drag"], does: "Mark several words" },
    { caps: ["Right-click"], does: "The same, with the other label" },
    {
      keys: ["a", "o"],
      caps: ["A", "O"],
      does: "Mark as aspect or opinion; with no cursor, choose what a click marks",
      run: (desk, key) => desk.markOrChoosePen(key === "a" ? ASPECT : OPINION),
    },
    {
      keys: [" "],
      caps: ["Space"],
      does: "Click at the cursor",
      run: ({ editor, pen }) => editor.selection && editor.toggle(pen),
    },
    {
      keys: ["x", "delete", "backspace"],
      caps: ["X", "Del"],
      does: "Remove the span, or the chosen row",
      run: ({ editor }) => editor.remove(),
    },
    { keys: ["c"], caps: ["C"], does: "Clear all but given spans", run: (d) => d.editor.clear() },
    { keys: ["u"], caps: ["U"], does: "Unlock given spans", run: (d) => d.editor.toggleLock() },
    {
      keys: ["z"],
      caps: ["Z"],
      does: "Undo; with Shift, redo",
      run: ({ editor }, _, shift) => (shift ? editor.draft.redo() : editor.draft.undo()),
    },
  ],
  Rows: [
    {
      keys: [..."123456789"],
      caps: ["1", "…", "9"],
      does: "Choose that row, and list the categories if it has one",
      when: (desk) => hasRows(desk) && desk.numbersRows,
      run: (desk, key) => {
        const { rows, card } = desk.editor;
        rows.choose(rows.all[Number(key) - 1]);
        if (rows.chosen && asks(card, "categories")) desk.panels.askForCategory();
      },
    },
    {
      keys: ["n"],
      caps: ["N"],
      does: "Choose the next row; with Shift, the previous",
      when: hasRows,
      run: ({ editor }, _, shift) => editor.rows.step(shift ? -1 : 1),
    },
    {
      keys: Object.keys(POLARITY_KEYS),
      caps: ["+", "−", "0", "!"],
      does: "Positive, negative, neutral, conflict",
      when: asking("polarities"),
      run: ({ editor }, key) => editor.rows.setPolarity(POLARITY_KEYS[key]),
    },
    {
      keys: ["e", "#"],
      caps: ["E", "#"],
      does: "Pick the category",
      when: asking("categories"),
      run: (desk) => desk.panels.askForCategory(),
    },
    {
      keys: ["l"],
      caps: ["L"],
      does: "Link the opinion to the next aspect; with Shift, to that one too",
      when: asking("links"),
      run: ({ editor }, _, shift) => editor.rows.advanceLink(shift),
    },
    {
      keys: ["i"],
      caps: ["I"],
      does: "Implicit aspect; with Shift, or on an aspect, implicit opinion",
      when: (desk) => allowsImplicit(desk.editor?.card),
      run: ({ editor }, _, shift) => editor.rows.makeImplicit(shift),
    },
    {
      keys: ["r"],
      caps: ["R"],
      does: "Add a row like the lit one",
      when: (desk) => asking("links")(desk) || asking("categories")(desk),
      run: ({ editor }) => editor.rows.add(),
    },
  ],
  Move: [
    {
      keys: ["arrowleft", "arrowright"],
      caps: ["←", "→"],
      does: "Move the cursor; with Shift, extend",
      repeats: true,
      run: ({ editor }, key, shift) =>
        editor.move(isRightToLeft(editor.card.text) ? -stepOf(key) : stepOf(key), shift),
    },
    {
      keys: ["arrowup", "arrowdown"],
      caps: ["↑", "↓"],
      does: "Move by a line",
      repeats: true,
      run: ({ editor, stage }, key, shift) => {
        const from = editor.selection?.head;
        editor.moveTo(from === undefined ? 0 : stage.wordBeyond(from, stepOf(key)), shift);
      },
    },
    {
      keys: ["home", "end"],
      caps: ["Home", "End"],
      does: "First or last word",
      run: ({ editor }, key, shift) => editor.moveTo(key === "home" ? 0 : Infinity, shift),
    },
    {
      keys: ["[", "]"],
      caps: ["[", "]"],
      does: "Previous or next span",
      run: ({ editor }, key) => editor.jumpToSpan(stepOf(key)),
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
      run: (desk, _, shift) => saveChecked(desk, shift),
    },
    {
      keys: [..."123456789"],
      caps: ["1", "…", "9"],
      does: "Adopt that version",
      when: (desk) => desk.editor?.card.versions.length > 0,
      run: (desk, key) => desk.adopt(Number(key) - 1),
    },
    { keys: ["k"], caps: ["K"], does: "Keep the label", when: inReview, run: (d) => decide(d, 0) },
    {
      keys: ["m"],
      caps: ["M"],
      does: "Take the model’s",
      when: inReview,
      run: (d) => decide(d, 1),
    },
    {
      keys: ["s"],
      caps: ["S"],
      does: "Skip",
      when: inDeck,
      run: (desk, _, shift) => skip(desk, shift),
    },
    {
      keys: ["b"],
      caps: ["B"],
      does: "Go back and correct",
      when: inDeck,
      needsNoSentence: true,
      run: (desk) => desk.deck.back(),
    },
    {
      keys: ["f"],
      caps: ["F"],
      does: "Flag with a comment",
      when: (desk) => inQueue(desk) || desk.mode === "edit",
      run: (desk) => desk.panels.askForFlag(),
    },
  ],
  Look: [
    { keys: ["t"], caps: ["T"], does: "Fold the tree away", run: (desk) => desk.toggleTree() },
    {
      keys: ["g"],
      caps: ["G"],
      does: "Guidelines",
      needsNoSentence: true,
      run: (desk) => desk.panels.showGuidelines(),
    },
    {
      keys: ["?"],
      caps: ["?"],
      does: "These keys",
      needsNoSentence: true,
      run: (desk) => desk.panels.showKeys(),
    },
  ],
};

export function applies(binding, desk) {
  return binding.when?.(desk) ?? true;
}

function bindingOf(desk, key) {
  return Object.values(BINDINGS)
    .flat()
    .find((candidate) => candidate.keys?.includes(key) && applies(candidate, desk));
}

export function isBound(desk, key) {
  return Boolean(bindingOf(desk, key));
}

/** Do what a key does. Buttons come through here too. */
export function press(desk, key, { shiftKey = false, repeat = false } = {}) {
  const binding = bindingOf(desk, key);
  // A held Enter must not save sentences that nobody saw.
  const wanted = binding && (binding.repeats || !repeat);
  if (wanted && (desk.editor || binding.needsNoSentence)) {
    desk.perform(() => binding.run(desk, key, shiftKey));
    if (desk.editor?.rows.chosen)
      desk.part.rowList.querySelector(".active")?.scrollIntoView({ block: "nearest" });
    else if (desk.editor?.selection) desk.stage.reveal(desk.editor.selection.head);
  }
  return Boolean(binding);
}

/** Keys are read from the window, so they work wherever a closed dialog left the focus. */
export function handleKey(desk, event) {
  const target = event.composedPath()[0];
  const key = event.key.toLowerCase();
  if (desk.panels.isOpen) {
    event.stopPropagation();
    return desk.panels.handleKey(event, key);
  }
  const field = target.closest?.(TYPING);
  const control = ["enter", " "].includes(key) && target.closest?.("button, a, summary");
  if ((control || (field && !field.contains(desk.host))) && !isOutageDialog(field)) return;
  if (key === "escape" && !desk.editor?.selection && !desk.editor?.rows.chosen) return;
  // AltGr, which some layouts need for brackets, arrives as Ctrl and Alt.
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  if (chord && !event.getModifierState("AltGraph") && key !== "z") return;
  if (press(desk, key, event)) event.preventDefault();
  // Streamlit has one-letter shortcuts of its own.
  if (event.defaultPrevented || key.length === 1) event.stopPropagation();
}
