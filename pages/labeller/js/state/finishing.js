// The ways to be done with a sentence. Each may object, and Shift then overrides it.

import { marksText } from "./wording.js";

/** @import { Desk } from "./desk.js" */
/** @import { Editor } from "./editor.js" */
/** @import { CardQuad, Decision, Kind, Mode } from "./messages.js" */

/** @type {Record<Exclude<Mode, "view">, Kind>} */
const SAVE_KINDS = { label: "save", edit: "edit", adjudicate: "settle", review: "fix" };

/** Whether the person has neither edited, nor been offered anything that Enter would accept.
 * @param {Editor} editor
 */
function saysNothing({ card, untouched, saved }) {
  const isSuggested = card.spans.some((span) => span.origin === "suggested");
  return (
    untouched && !saved && !isSuggested && !card.quads.some((quad) => "link" in quad.suggested)
  );
}

/** What Enter alone would decide without the person having said so.
 * @param {Desk} desk
 * @param {Editor} editor
 */
function unintended({ mode }, editor) {
  const { card, spans, rows } = editor;
  const untouched = saysNothing(editor);
  if (mode === "adjudicate" && card.disputed && untouched) {
    return ["Choose a side by its number, or mark what is right.", "Keep only what is agreed"];
  }
  const hasProposals = card.asks.includes("links") && !card.linked && rows.all.length > 0;
  if (mode === "edit" && untouched && hasProposals && !card.missing.length) {
    return ["Nobody has checked these links.", "They are right"];
  }
  if (mode === "label" || !card.missing.length) return null;
  if (card.missing.length === 1 && mode === "edit" && untouched) {
    const terms = `${card.missing[0].toLowerCase()}s`;
    return [`Nobody has looked for this sentence’s ${terms}.`, `It has no ${terms}`];
  }
  if (card.missing.length === 1 || spans.length || rows.all.length) return null;
  return ["Nobody has labelled this sentence. Mark its terms, or leave it.", "It has no terms"];
}

/** What Enter does.
 * @param {Desk} desk
 * @param {Editor} editor
 * @param {boolean} overriding
 */
export function saveChecked(desk, editor, overriding) {
  if (editor.hasJustChanged) {
    return desk.say("This has just changed. Look it over, then press Enter.");
  }
  if (overriding || isKept(desk, editor) || editor.isSaved) return save(desk, editor, overriding);
  const saveAnyway = { key: "enter", run: () => save(desk, editor, true) };
  const [hint, caption] = (!editor.saved && unintended(desk, editor)) || [];
  if (hint) return desk.object(hint, { ...saveAnyway, caption });
  /** @param {CardQuad} quad */
  const lacking = (quad) => editor.rows.lacking(quad, desk.data.options.categories.length > 0);
  const unfinished = editor.rows.all.find(lacking);
  if (!unfinished) return save(desk, editor, false);
  editor.rows.choose(unfinished);
  const needs = `The lit row needs a ${lacking(unfinished)}.`;
  desk.object(needs, { ...saveAnyway, caption: "Save it unfinished" });
}

/**
 * @param {Desk} desk
 * @param {Editor} editor
 */
function isKept({ mode }, editor) {
  return mode === "review" && editor.untouched && !editor.saved;
}

/**
 * @param {Desk} desk
 * @param {Editor} editor
 * @param {boolean} isConfirmed Whether the person has insisted on exactly this.
 */
function save(desk, editor, isConfirmed) {
  const { card, marks, sent } = editor;
  if (desk.mode === "view") return;
  if (!editor.isSaved) {
    /** @type {Decision} */
    const decision = {
      ...marks,
      asks: card.asks,
      shown: { ...card.shown, start: sent.at(-1)?.marks ?? card.shown.start },
      follows: sent.map(({ uid }) => uid),
      untouched: saysNothing(editor) && !isConfirmed,
      quadsCorrected: editor.rows.areCorrected,
      seconds: editor.milliseconds / 1000,
    };
    const kind = isKept(desk, editor) ? "keep" : SAVE_KINDS[desk.mode];
    const uid = desk.post(kind, editor, { ...decision, summary: marksText(card, marks) });
    sent.push({ uid, marks });
    editor.draft.accept();
    editor.saved = editor.draft.state;
    editor.milliseconds = 0;
  }
  editor.putCursorAway();
  if (desk.mode !== "edit") desk.deck.advance();
}

/** In Review, the first version is the label and the second the model's.
 * @param {Desk} desk
 * @param {Editor} editor
 * @param {number} index
 */
export function decide(desk, editor, index) {
  if (editor.hasJustChanged) return saveChecked(desk, editor, false);
  if (index === 0 && !editor.saved) editor.discardEdits();
  else desk.adopt(index);
  save(desk, editor, true);
}

/**
 * @param {Desk} desk
 * @param {Editor} editor
 * @param {boolean} overriding
 */
export function skip(desk, editor, overriding) {
  const { deck, mode } = desk;
  // Back returns to a sentence that was skipped in the queue, marks and all.
  const isLost = editor.isEdited && (editor.saved || mode !== "label");
  if (isLost && !overriding) {
    const run = () => skip(desk, editor, true);
    return desk.objectToLoss({ key: "s", caption: "Discard and skip", run });
  }
  if (isLost) editor.discardEdits();
  editor.putCursorAway();
  if (editor.saved) return deck.advance();
  if (mode !== "label") return deck.postpone();
  desk.post("skip", editor, {});
  deck.advance();
}
