// The order of sentences: those just done, the one on screen, and those fetched ahead.

import { Editor } from "./editor.js";

const MOST_REMEMBERED = 100;

function hasSuggestions({ shown }) {
  return Boolean(shown.model ?? shown.source);
}

export class Deck {
  /** `say` shows a hint for a moment. */
  constructor(say) {
    this.say = say;
    this.done = [];
    this.current = null;
    this.interrupted = [];
    this.upcoming = [];
    this.postponed = [];
    this.latestCards = [];
  }

  /** The sentences that are in front of the person, and must stay theirs. */
  get held() {
    return [this.current, ...this.interrupted].filter(Boolean).map((editor) => editor.card.key);
  }

  get hasEdits() {
    return [this.current, ...this.interrupted].some((editor) => editor?.isEdited);
  }

  /** All that the server could not deal again. */
  snapshot(mostDone = MOST_REMEMBERED) {
    const { current, interrupted, postponed } = this;
    const done = this.done.slice(Math.max(0, this.done.length - mostDone));
    return { current, interrupted, postponed, done };
  }

  restore({ current, interrupted, postponed, done }) {
    const revive = (stored) => Editor.fromJSON(stored, this.say);
    this.current = current && revive(current);
    this.interrupted = interrupted.map(revive);
    this.done = done.map(revive);
    this.postponed = postponed;
  }

  /** Take the server's list. The sentence on screen stays, whatever its new place. */
  refill(cards, unsentKeys) {
    const taken = new Set([...this.held, ...unsentKeys]);
    const turn = (card) => this.postponed.indexOf(card.key);
    this.latestCards = cards;
    this.upcoming = cards
      .filter((card) => !taken.has(card.key))
      .sort((first, second) => turn(first) - turn(second));
    if (!this.current) this.draw();
  }

  /** Bring the sentence on screen up to date, unless work on it has begun. Return whether it was.
   *
   * Suggestions that someone may be reading give way only to another source's, unless `isUnread`.
   */
  renewCurrent(isUnread = false) {
    const { current } = this;
    const card = current?.isFresh && this.latestCards.find(({ key }) => key === current.card.key);
    if (!card || card === current.card) return false;
    const keepsSuggestions =
      !isUnread &&
      hasSuggestions(current.card) &&
      hasSuggestions(card) &&
      card.shown.source === current.card.shown.source &&
      String(card.asks) === String(current.card.asks);
    if (keepsSuggestions || JSON.stringify(card) === JSON.stringify(current.card)) return false;
    this.open(card);
    this.current.milliseconds = current.milliseconds;
    this.current.lastAction = current.lastAction;
    const isAltered =
      card.text !== current.card.text || this.current.draft.content !== current.draft.content;
    this.current.changedAt = isAltered ? performance.now() : current.changedAt;
    return true;
  }

  advance() {
    this.done = [...this.done, this.current].slice(-MOST_REMEMBERED);
    this.draw();
  }

  /** Move the sentence on screen to the end, without telling the server. */
  postpone() {
    const { card } = this.current;
    this.postponed = [...this.postponed.filter((key) => key !== card.key), card.key];
    this.upcoming.push(card);
    this.draw();
  }

  back() {
    if (!this.done.length) return;
    if (this.current) this.interrupted.push(this.current);
    this.current = this.done.pop();
    this.current.revisited = true;
    this.current.resumeClock();
  }

  /** Forget a sentence that is no longer this person's to do, unless work on it has begun. */
  drop(key) {
    const isGone = (editor) => editor?.card.key === key && editor.untouched && !editor.revisited;
    this.upcoming = this.upcoming.filter((card) => card.key !== key);
    this.interrupted = this.interrupted.filter((editor) => !isGone(editor));
    if (!isGone(this.current)) return;
    this.draw();
    if (this.current) this.current.changedAt = performance.now();
  }

  open(card) {
    this.current = new Editor(card, this.say);
  }

  draw() {
    const card = this.interrupted.length ? null : this.upcoming.shift();
    if (card) this.open(card);
    else this.current = this.interrupted.pop() ?? null;
    this.current?.resumeClock();
  }
}
