// A desk with no browser, and cards like the server's.

import { Desk } from "../../../../pages/labeller/js/state/desk.js";
import { press } from "../../../../pages/labeller/js/state/keys.js";
import { termOf } from "../../../../pages/labeller/js/state/spans.js";
import { quadText } from "../../../../pages/labeller/js/state/wording.js";

/**
 * @import { Card, CardQuad, CardSpan, Decision, Item, Label, Message, Mode, Origin, Polarity,
 *   Receipt } from "../../../../pages/labeller/js/state/messages.js"
 */

// The outbox sends after the next frame, and there are none here.
globalThis.requestAnimationFrame = () => 0;

export const SOUP = "The onion soup was not warm but staff smiled kindly .";
const SOUP_HEADS = [2, 2, 5, 5, 5, -1, 8, 8, 5, 8, 5];

/**
 * @param {Partial<Card>} changes
 * @returns {Card}
 */
export function card(changes = {}) {
  const { text = SOUP } = changes;
  const words = [...text.matchAll(/\S+/g)].map(({ 0: word, index }, token) => {
    return { start: index, end: index + word.length, text: word, token };
  });
  const heads = text === SOUP ? SOUP_HEADS : words.map(() => -1);
  return {
    ...{ key: 1, text, words, asks: [], hasTree: text === SOUP, leanings: null },
    tokens: heads.map((head) => ({ pos: "", head, relation: "", doubt: 0 })),
    ...{ spans: [], quads: [], parts: [], linked: false, versions: [], disputed: false },
    ...{ reason: ["", ""], missing: ["ASPECT", "OPINION"], before: [], after: [], columns: [] },
    shown: {
      ...{ given: [], covers: [], offered: [], reason: "random", model: null, source: null },
      ...{ start: { spans: [], quads: [] }, seen: [7, 0] },
    },
    ...changes,
  };
}

/**
 * @param {string} term
 * @param {Label} label
 * @param {Origin} origin
 * @returns {CardSpan}
 */
export function span(term, label, origin = "marked") {
  const start = SOUP.indexOf(term);
  return { start, end: start + term.length, label, polarity: null, origin };
}

/**
 * @param {CardSpan} aspect
 * @param {CardSpan} opinion
 * @param {Polarity} polarity
 * @returns {CardQuad}
 */
export function suggestedRow(aspect, opinion, polarity) {
  return {
    ...{ aspect: [aspect.start, aspect.end], opinion: [opinion.start, opinion.end] },
    ...{ polarity, category: null, given: null, fallback: false },
    suggested: { link: 0.9, polarity: 0.9 },
  };
}

export class TestDesk extends Desk {
  /** @type {string[]} */
  hints = [];

  /**
   * @param {Card[]} cards
   * @param {Mode} mode
   */
  constructor(cards, mode = "label") {
    /** @type {Message[]} */
    const messages = [];
    const unseen = () => {};
    /** @type {string[]} */
    const opened = [];
    const askForCategory = () => opened.push("category");
    const options = { categories: [], guidelines: "" };
    super(
      { mode, project: 1, cards, progress: { text: "", share: 0 }, empty: ["", ""], options },
      (message) => messages.push(message),
      {
        ...{ say: (hint) => this.hints.push(hint), paint: unseen, paintDelivery: unseen },
        ...{ isWatched: true, wordBeyond: (index) => index },
        panels: { askForCategory, askForFlag: unseen, showKeys: unseen, showGuidelines: unseen },
      },
    );
    this.messages = messages;
    this.opened = opened;
    this.update(this.data);
  }

  get current() {
    if (!this.editor) throw new Error("No sentence is on screen.");
    return this.editor;
  }

  /** @returns {(Item & Decision)[]} */
  get items() {
    return this.outbox.items;
  }

  /** The terms, with an aspect in capitals. */
  get terms() {
    const { spans, card } = this.current;
    return spans.map((one) => termOf(card, one)[one.label === "ASPECT" ? "toUpperCase" : "trim"]());
  }

  get rows() {
    return this.current.marks.quads.map((quad) => quadText(this.current.card, quad));
  }

  /** @param {string[]} keys */
  press(...keys) {
    for (const key of keys) {
      press(this, key.replace("Shift+", "").toLowerCase(), { shiftKey: key.startsWith("Shift+") });
    }
  }

  /** Type the letters of some words, with Shift for a word in capitals.
   * @param {string[]} words
   */
  type(...words) {
    this.prefers.letters = true;
    for (const word of words) {
      const { card, letters } = this.current;
      const index = card.words.findIndex(({ text }) => text === word.toLowerCase());
      const shift = word === word.toLowerCase() ? "" : "Shift+";
      this.press(...[...letters[index]].map((letter) => shift + letter));
    }
  }

  /** Be the server, and take all that is waiting.
   * @param {Partial<Receipt>} changes
   */
  answer(changes = {}) {
    this.outbox.flush(true);
    const { nonce, held, items } = this.messages[this.messages.length - 1];
    const saved = items.map((item) => item.uid);
    const receipt = { nonce, held, saved, refused: {}, remarks: {}, delay: null, reopened: null };
    this.update({ ...this.data, cards: null, receipt: { ...receipt, ...changes } });
  }
}
