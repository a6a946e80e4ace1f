// The ways to be done with a sentence. Each may object, and Shift then overrides it.

import { quadText } from "../view/rowList.js";
import { LABEL_NAMES, termOf } from "./spans.js";

const SAVE_KINDS = { label: "save", edit: "edit", adjudicate: "settle", review: "fix" };

function object(desk, key, override, text) {
  desk.objection = { key, override };
  desk.say(text);
}

function isKept({ editor, mode }) {
  return mode === "review" && editor.untouched && !editor.saved;
}

/** What Enter does. */
export function saveChecked(desk, overriding) {
  const { editor } = desk;
  const { card, draft, rows } = editor;
  if (editor.hasJustChanged)
    return desk.say("This has just changed. Look it over, then press Enter.");
  if (overriding || isKept(desk) || editor.isSaved) return save(desk);
  if (card.unlabelled && !draft.spans.length && !rows.all.length) {
    const advice = "Nobody has labelled this sentence. Mark its terms, or skip it.";
    return object(desk, "enter", "It has no terms", advice);
  }
  const lacking = (quad) => rows.lacking(quad, desk.options.categories.length > 0);
  const unfinished = rows.all.find(lacking);
  if (!unfinished) return save(desk);
  rows.choose(unfinished);
  object(desk, "enter", "Save it unfinished", `The lit row needs a ${lacking(unfinished)}.`);
}

function save(desk) {
  const { editor } = desk;
  const { card, draft } = editor;
  if (!editor.isSaved) {
    const quads = draft.statedQuads();
    const term = (span) => `${LABEL_NAMES[span.label]}: ${termOf(card, span)}`;
    desk.post(isKept(desk) ? "keep" : SAVE_KINDS[desk.mode], editor, {
      spans: draft.spans.map(({ start, end, label, polarity }) => ({
        start,
        end,
        label,
        polarity,
      })),
      quads: quads.map(({ aspect, opinion, category, polarity }) => ({
        aspect,
        opinion,
        category,
        polarity,
      })),
      asks: card.asks,
      quadsCorrected: editor.rows.areCorrected,
      isCorrection: Boolean(editor.saved),
      seconds: editor.milliseconds / 1000,
      shown: card.shown,
      summary: [...draft.spans.map(term), ...quads.map((quad) => quadText(card, quad))].join(" · "),
    });
    editor.saved = draft.state;
    editor.milliseconds = 0;
  }
  editor.putCursorAway();
  if (desk.mode !== "edit") desk.deck.advance();
}

/** In Review, the first version is the label and the second the model's. */
export function decide(desk, index) {
  const { editor } = desk;
  if (editor.hasJustChanged) return saveChecked(desk, false);
  if (index === 0 && !editor.saved) while (!editor.untouched) editor.draft.undo();
  else desk.adopt(index);
  save(desk);
}

export function skip(desk, overriding) {
  const { editor, deck, mode } = desk;
  // Back returns to a sentence that was skipped in the queue, marks and all.
  const isLost = editor.isEdited && (editor.saved || mode !== "label");
  if (isLost && !overriding) {
    return object(desk, "s", "Discard and skip", "Your changes are not saved. Enter saves them.");
  }
  editor.putCursorAway();
  if (editor.saved) {
    if (isLost) editor.draft.commit(editor.saved);
    return deck.advance();
  }
  if (mode !== "label") return deck.postpone();
  desk.post("skip", editor, {});
  deck.advance();
}
