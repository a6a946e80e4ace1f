// What the mouse and the keys can do to the sentence on screen.

import { Draft } from "./draft.js";
import { Rows } from "./rows.js";
import { quadText } from "../view/rowList.js";
import { LABEL_NAMES, overlap, sameTerm, termOf, wordsUnder } from "./spans.js";

const LOCKED_HINT = "That term was given, so it is locked. Press U to change it.";
const LONGEST_COUNTED_PAUSE_MS = 60_000;
// A key or a click this soon after the screen changed by itself was meant for what was there before.
const NOTICING_MS = 1000;

export class Editor {
  /** `say` shows a hint for a moment. */
  constructor(card, say) {
    this.card = card;
    this.say = say;
    this.draft = new Draft(card);
    this.rows = new Rows(this);
    this.selection = null; // {anchor, head} as word indices
    this.pointed = null;
    this.latest = null;
    this.saved = null; // The draft's state when it was last saved
    this.revisited = false;
    this.milliseconds = 0;
    this.changedAt = -Infinity;
    this.resumeClock();
  }

  static fromJSON({ card, draft, ...progress }, say) {
    const editor = Object.assign(new Editor(card, say), progress);
    Object.assign(editor.draft, draft);
    return editor;
  }

  toJSON() {
    const { card, saved, revisited, milliseconds } = this;
    const { state, past, unlocked } = this.draft;
    return { card, saved, revisited, milliseconds, draft: { state, past, unlocked } };
  }

  resumeClock() {
    this.lastAction = performance.now();
  }

  /** Count the time since the last action, so that a coffee break is not labelling time. */
  tick() {
    this.milliseconds += Math.min(performance.now() - this.lastAction, LONGEST_COUNTED_PAUSE_MS);
    this.resumeClock();
  }

  get untouched() {
    return this.draft.past.length === 0;
  }

  /** Whether the sentence could be swapped without disturbing anyone. */
  get isFresh() {
    const isBegun = this.selection || this.rows.chosen || this.draft.future.length;
    return this.untouched && !this.revisited && !this.saved && !isBegun;
  }

  get isSaved() {
    return Boolean(this.saved) && this.draft.contentOf(this.saved) === this.draft.content;
  }

  get isEdited() {
    return this.saved ? !this.isSaved : !this.untouched;
  }

  get hasJustChanged() {
    return performance.now() - this.changedAt < NOTICING_MS;
  }

  putCursorAway() {
    this.selection = this.pointed = this.rows.pointed = null;
    this.rows.choose(null);
  }

  spanOn(index) {
    return index === null ? undefined : this.draft.spanAt(this.card.words[index]);
  }

  /** The first and last selected word. A selection stops short of a locked span. */
  get range() {
    if (!this.selection) return null;
    const { anchor, head } = this.selection;
    const step = Math.sign(head - anchor);
    let reach = anchor;
    while (reach !== head && !this.draft.isLocked(this.spanOn(reach + step))) reach += step;
    return [Math.min(anchor, reach), Math.max(anchor, reach)];
  }

  get extent() {
    const [first, last] = this.range;
    return { start: this.card.words[first].start, end: this.card.words[last].end };
  }

  /** The span whose rows a key acts on. */
  get target() {
    const latest = this.latest && this.draft.spans.find((span) => sameTerm(span, this.latest));
    return this.spanOn(this.selection?.head ?? this.pointed) ?? latest;
  }

  moveTo(index, extending = false) {
    if (!this.card.words.length) return;
    this.rows.choose(null);
    const head = Math.max(0, Math.min(index, this.card.words.length - 1));
    this.selection = { anchor: extending && this.selection ? this.selection.anchor : head, head };
  }

  move(step, extending) {
    const entry = step > 0 ? 0 : this.card.words.length - 1;
    this.moveTo(this.selection ? this.selection.head + step : entry, extending);
  }

  jumpToSpan(step) {
    const starts = this.draft.spans.map((span) => wordsUnder(this.card, span)[0]);
    const from = this.selection?.head ?? (step > 0 ? -1 : Infinity);
    const to = step > 0 ? starts.find((at) => at > from) : starts.findLast((at) => at < from);
    if (to !== undefined) this.moveTo(to);
  }

  /** Mark the selection. One word of a span stands for the whole span. */
  mark(label) {
    const [first, last] = this.range;
    const under = this.spanOn(this.selection.anchor);
    if (this.draft.isLocked(under)) return this.say(LOCKED_HINT);
    this.latest = this.draft.mark(first === last && under ? under : this.extent, label);
    this.moveTo(this.selection.head < this.selection.anchor ? first : last);
  }

  /** What a click does: remove the span on the word, or else mark the selection. */
  toggle(label) {
    const [first, last] = this.range;
    if (first === last && this.spanOn(first) && !this.hasJustChanged) this.remove();
    else this.mark(label);
  }

  remove() {
    if (this.rows.chosen) return this.rows.remove(this.rows.chosen);
    const under = (span) => (this.selection ? overlap(span, this.extent) : span === this.target);
    const spans = this.draft.spans.filter(under);
    if (spans.some((span) => this.draft.isLocked(span))) this.say(LOCKED_HINT);
    else if (spans.length) this.draft.remove(spans);
  }

  clear() {
    const spans = this.draft.spans.filter((span) => span.origin !== "given");
    const quads = this.draft.state.quads.filter((quad) => !quad.given);
    if (spans.length || quads.length) this.draft.remove(spans, quads);
  }

  toggleLock() {
    this.draft.unlocked = !this.draft.unlocked;
  }

  /** The cursor's place in words, for a screen reader. */
  get spokenPlace() {
    if (this.rows.chosen) return quadText(this.card, this.rows.chosen);
    if (!this.selection) return this.card.text;
    const span = this.spanOn(this.selection.head);
    const state = span ? `, ${span.origin} ${LABEL_NAMES[span.label]}` : "";
    return termOf(this.card, this.extent) + state;
  }
}
