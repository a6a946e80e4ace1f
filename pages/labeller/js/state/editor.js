// What the mouse and the keys can do to the sentence on screen.

import { Draft } from "./draft.js";
import { lettersFor } from "./letters.js";
import { Rows } from "./rows.js";
import { LABEL_NAMES, overlap, sameTerm, termOf, wordsUnder } from "./spans.js";
import { quadText } from "./wording.js";

/** @import { Card, CardQuad, CardSpan, Label, SavedMarks } from "./messages.js" */
/** @typedef {(hint: string) => void} Say Shows a hint for a moment. */
/** @typedef {{ spans: CardSpan[], quads: CardQuad[] }} DraftState */

const LOCKED_HINT = "That term was given, so it is locked. Unlock it to change it.";
const LONGEST_COUNTED_PAUSE_MS = 60_000;
// A key or a click this soon after the screen changed by itself was meant for what was there.
const NOTICING_MS = 1000;

export class Editor {
  /** @type {{ anchor: number, head: number } | null} Word indices. */
  selection = null;
  /** @type {number | null} The word under the pointer. */
  pointed = null;
  /** @type {{ start: number, end: number, label: string } | null} The span marked last. */
  latest = null;
  /** The first letters of a word's code. */
  typed = "";
  /** @type {DraftState | null} */
  saved = null;
  /** @type {{ uid: string, marks: SavedMarks }[]} The saves made from this card. */
  sent = [];
  revisited = false;
  milliseconds = 0;
  changedAt = -Infinity;
  lastAction = performance.now();

  /**
   * @param {Card} card
   * @param {Say} say
   */
  constructor(card, say) {
    this.card = card;
    this.say = say;
    this.draft = new Draft(card);
    this.rows = new Rows(this);
    this.letters = lettersFor(card);
  }

  /**
   * @param {ReturnType<Editor["toJSON"]>} stored
   * @param {Say} say
   */
  static fromJSON({ card, draft, ...progress }, say) {
    const editor = Object.assign(new Editor(card, say), progress);
    Object.assign(editor.draft, draft);
    return editor;
  }

  toJSON() {
    const { card, saved, sent, revisited, milliseconds } = this;
    const { state, past, unlocked } = this.draft;
    return { card, saved, sent, revisited, milliseconds, draft: { state, past, unlocked } };
  }

  resumeClock() {
    this.lastAction = performance.now();
  }

  /** Count the time since the last action, so that a coffee break is not labelling time. */
  tick() {
    this.milliseconds += Math.min(performance.now() - this.lastAction, LONGEST_COUNTED_PAUSE_MS);
    this.resumeClock();
  }

  /** @returns {CardSpan[]} */
  get spans() {
    return this.draft.spans;
  }

  /** What a save would hold.
   * @returns {SavedMarks}
   */
  get marks() {
    /** @type {CardQuad[]} */
    const quads = this.draft.statedQuads();
    return {
      spans: this.spans.map(({ start, end, label, polarity }) => ({ start, end, label, polarity })),
      quads: quads.map(({ aspect, opinion, category, polarity }) => {
        return { aspect, opinion, category, polarity };
      }),
    };
  }

  get untouched() {
    return this.draft.past.length === 0;
  }

  /** Whether the sentence could be swapped without disturbing anyone. */
  get isFresh() {
    const isBegun = this.selection || this.typed || this.rows.chosen || this.draft.future.length;
    return this.untouched && !this.revisited && !this.saved && !isBegun;
  }

  get isSaved() {
    return this.saved !== null && this.draft.contentOf(this.saved) === this.draft.content;
  }

  get isEdited() {
    return this.saved ? !this.isSaved : !this.untouched;
  }

  get hasJustChanged() {
    return performance.now() - this.changedAt < NOTICING_MS;
  }

  /** Go back to what was saved last, or to the start. */
  discardEdits() {
    if (this.saved) this.draft.commit(this.saved);
    else while (!this.untouched) this.draft.undo();
  }

  putCursorAway() {
    this.selection = this.pointed = this.rows.pointed = null;
    this.rows.choose(null);
  }

  /**
   * @param {number | null} index
   * @returns {CardSpan | undefined}
   */
  spanOn(index) {
    const word = index !== null && this.card.words[index];
    return word ? this.draft.spanAt(word) : undefined;
  }

  /** The selection's offsets. It stops short of a locked span. */
  get extent() {
    if (!this.selection) return null;
    const { anchor, head } = this.selection;
    const step = Math.sign(head - anchor);
    let reach = anchor;
    while (reach !== head && !this.draft.isLocked(this.spanOn(reach + step))) reach += step;
    const [first, last] = [Math.min(anchor, reach), Math.max(anchor, reach)];
    return { first, last, start: this.card.words[first].start, end: this.card.words[last].end };
  }

  /** The span whose rows a key acts on. */
  get target() {
    const latest = this.latest && this.spans.find((span) => sameTerm(span, this.latest));
    return this.spanOn(this.selection?.head ?? this.pointed) ?? latest;
  }

  /** @param {number} index */
  moveTo(index, extending = false) {
    if (!this.card.words.length) return;
    this.rows.choose(null);
    const head = Math.max(0, Math.min(index, this.card.words.length - 1));
    this.selection = { anchor: extending && this.selection ? this.selection.anchor : head, head };
  }

  /**
   * @param {number} step
   * @param {boolean} extending
   */
  move(step, extending) {
    const entry = step > 0 ? 0 : this.card.words.length - 1;
    this.moveTo(this.selection ? this.selection.head + step : entry, extending);
  }

  /** @param {number} step */
  jumpToSpan(step) {
    const starts = this.spans.map((span) => wordsUnder(this.card, span)[0]);
    const from = this.selection?.head ?? (step > 0 ? -1 : Infinity);
    const to = step > 0 ? starts.find((at) => at > from) : starts.findLast((at) => at < from);
    if (to !== undefined) this.moveTo(to);
  }

  /** Mark the selection. One word of a span stands for the whole span.
   * @param {Label} label
   */
  mark(label) {
    const { selection, extent } = this;
    if (!selection || !extent) return;
    const under = this.spanOn(selection.anchor);
    if (this.draft.isLocked(under)) return this.say(LOCKED_HINT);
    this.latest = this.draft.mark(extent.first === extent.last && under ? under : extent, label);
    this.moveTo(selection.head < selection.anchor ? extent.first : extent.last);
  }

  /** What a click does: remove the span on the word, or else mark the selection.
   * @param {Label} label
   */
  toggle(label) {
    const { extent } = this;
    const isOnSpan = extent && extent.first === extent.last && this.spanOn(extent.first);
    if (isOnSpan && !this.hasJustChanged) this.remove();
    else this.mark(label);
  }

  /** Whether a key begins a word's code, or goes on with one.
   * @param {string} key
   */
  takesLetter(key) {
    return key.length === 1 && this.letters.some((code) => code.startsWith(this.typed + key));
  }

  /**
   * @param {string} letter
   * @param {Label} label
   */
  type(letter, label) {
    if (this.hasJustChanged)
      return this.say("This has just changed, and its letters may have too.");
    this.typed += letter;
    const index = this.letters.indexOf(this.typed);
    if (index < 0) return;
    this.typed = "";
    this.putCursorAway();
    this.toggleWord(index, label);
  }

  /** Give a word the label, or take it away. A span grows and shrinks at its edges.
   * @param {number} index
   * @param {Label} label
   */
  toggleWord(index, label) {
    const { card, draft } = this;
    const under = this.spanOn(index);
    if (draft.isLocked(under)) return this.say(LOCKED_HINT);
    if (!under) {
      const [first, last] = [index - 1, index + 1].map((beside) => {
        const span = this.spanOn(beside);
        return span?.label === label && !draft.isLocked(span) ? span : card.words[index];
      });
      this.latest = draft.mark({ start: first.start, end: last.end }, label);
      return;
    }
    /** @type {number[]} */
    const words = wordsUnder(card, under);
    const rest = words.filter((at) => at !== index).map((at) => card.words[at]);
    const isEdge = rest.length > 0 && (index === words[0] || index === words.at(-1));
    if (under.label !== label) this.latest = draft.mark(under, label);
    else if (isEdge) {
      this.latest = draft.mark({ start: rest[0].start, end: rest[rest.length - 1].end }, label);
    } else draft.remove([under]);
  }

  remove() {
    if (this.rows.chosen) return this.rows.remove(this.rows.chosen);
    const { extent, target } = this;
    const spans = this.spans.filter((span) => (extent ? overlap(span, extent) : span === target));
    if (spans.some((span) => this.draft.isLocked(span))) this.say(LOCKED_HINT);
    else if (spans.length) this.draft.remove(spans);
  }

  clear() {
    /** @type {DraftState} */
    const { spans, quads } = this.draft.state;
    const ownSpans = spans.filter((span) => span.origin !== "given");
    const ownQuads = quads.filter((quad) => !quad.given);
    if (ownSpans.length || ownQuads.length) this.draft.remove(ownSpans, ownQuads);
  }

  toggleLock() {
    this.draft.unlocked = !this.draft.unlocked;
  }

  /** The cursor's place in words, for a screen reader.
   * @returns {string}
   */
  get spokenPlace() {
    if (this.rows.chosen) return quadText(this.card, this.rows.chosen);
    if (!this.selection) return this.card.text;
    const span = this.spanOn(this.selection.head);
    const state = span ? `, ${span.origin} ${LABEL_NAMES[span.label]}` : "";
    return termOf(this.card, this.extent) + state;
  }
}
