// One person at work: joins the deck of sentences, the outbox and the server's news.
// It touches no element, so all of the editing rules can run without a browser.

import { Deck } from "./deck.js";
import { Editor } from "./editor.js";
import { Memory } from "./memory.js";
import { Outbox } from "./outbox.js";
import { OPINION } from "./spans.js";

/** @import { Card, Item, Kind, Label, Message, Receipt, ScreenData } from "./messages.js" */

/**
 * @typedef {object} View What a desk needs of whatever shows it.
 * @property {(hint: string) => void} say
 * @property {() => void} paint
 * @property {() => void} paintDelivery
 * @property {boolean} isWatched Whether somebody would see the sentence change.
 * @property {(index: number, step: number) => number} wordBeyond The word above or below.
 * @property {Record<"askForCategory" | "askForFlag" | "showKeys" | "showGuidelines", () => void>} panels
 */
/** @typedef {{ caption: string, run: () => void, key?: string }} Override */
/** @typedef {"tree-folded" | "letters"} Preference */

// With this many sentences waiting, a save asks for no more: most of its cost is sending them.
const WELL_STOCKED = 20;
const REFRESH_MS = 10_000;
const EMPTY_REFRESH_MS = 2000;
const WAITING_MS = 400;
// An idle tab stops asking for sentences, so that its own go back to the others.
const IDLE_MS = 120_000;

export class Desk {
  /** @type {Label} What a click marks. */
  pen = OPINION;
  /** @type {Override | null} The way past the objection that was just made. */
  override = null;
  /** @type {Record<Preference, boolean>} */
  prefers = { "tree-folded": false, letters: false };
  /** @type {Editor | null} A saved sentence that the server has yet to say is unchanged. */
  reopening = null;
  /** @type {string | undefined} */
  deal;
  lastAction = performance.now();
  refreshedAt = -Infinity;

  /**
   * @param {ScreenData} data
   * @param {(message: Message) => void} send
   * @param {View} screen
   */
  constructor(data, send, screen) {
    this.data = data;
    this.mode = data.mode;
    this.editable = this.mode !== "view";
    this.screen = screen;
    this.deck = new Deck((/** @type {string} */ hint) => this.say(hint));
    /** @param {Pick<Message, "nonce" | "owner" | "items">} message */
    const post = (message) => send({ ...message, ...this.wishes(message.items) });
    const { owner, mode, project, place } = data;
    this.outbox = new Outbox({ owner }, post, () => screen.paintDelivery());
    this.memory = new Memory({ owner, mode, project, place });
    if (!this.editable) return;
    this.outbox.withStorage((/** @type {Storage} */ storage) => {
      this.prefers["tree-folded"] = Boolean(storage.getItem("rncrf:tree-folded"));
      this.prefers.letters = Boolean(storage.getItem("rncrf:letters"));
    });
    const remembered = this.memory.read();
    if (remembered) this.deck.restore(remembered);
    if (this.mode === "label" && this.editor?.saved) this.reopening = this.editor;
  }

  /** @returns {Editor | null} */
  get editor() {
    return this.deck.current;
  }

  /** Where there are versions to adopt, the digits are theirs. */
  get numbersRows() {
    return !this.editor?.card.versions.length;
  }

  /** Whether a key now stands for a word.
   * @param {string} key
   */
  isLetter(key) {
    return this.prefers.letters && Boolean(this.editor?.takesLetter(key));
  }

  /** What a message asks for, beside saving.
   * @param {Item[]} items
   * @returns {Omit<Message, "nonce" | "owner" | "items">}
   */
  wishes(items) {
    const { deck, deal, reopening } = this;
    return {
      held: deck.held,
      stocked: items.length ? deck.upcoming.length >= WELL_STOCKED : !this.wantsCards,
      deal,
      reopening: reopening && [this.data.project, reopening.card.key],
    };
  }

  /** The sentences with a decision that the server does not have yet. */
  get unsentKeys() {
    /** @type {Item[]} */
    const items = this.outbox.items;
    return items.filter((item) => item.kind !== "flag").map((item) => item.key);
  }

  /** @param {ScreenData} data */
  update(data) {
    this.data = data;
    const receipt = this.outbox.settle(data.receipt) ? data.receipt : null;
    if (receipt) this.takeReceipt(receipt);
    if (data.cards) this.takeCards(data.cards, receipt?.held ?? []);
    this.renew();
  }

  /** @param {Receipt} receipt */
  takeReceipt({ refused, reopened }) {
    /** @type {Editor[]} */
    const editors = [this.editor, ...this.deck.interrupted, ...this.deck.done].filter(Boolean);
    // The next save of a refused one's sentence must bring that one's changes too.
    for (const editor of editors) editor.sent = editor.sent.filter(({ uid }) => !refused[uid]);
    const [key, card] = reopened ?? [];
    const { reopening } = this;
    if (!reopening || reopening.card.key !== key) return;
    if (this.outbox.waiting.some((/** @type {Item} */ item) => item.key === key)) return;
    this.reopening = null;
    if (card && !this.unsentKeys.includes(key)) this.showIfChanged(reopening, card);
  }

  /** Replace a saved sentence that has been changed elsewhere, unless it is being corrected.
   * @param {Editor} editor
   * @param {Card} card
   */
  showIfChanged(editor, card) {
    // A blind sentence stays without its columns.
    const fresh = new Editor({ ...card, columns: editor.card.columns }, editor.say);
    if (editor !== this.editor || editor.isEdited || card.text !== editor.card.text) return;
    if (fresh.draft.content === editor.draft.content) return;
    fresh.saved = fresh.draft.state;
    fresh.revisited = true;
    fresh.changedAt = performance.now();
    this.deck.current = fresh;
    this.say("This was changed after you saved it. Here is how it stands now.");
  }

  /**
   * @param {Card[]} cards
   * @param {number[]} asked The held sentences that these cards are an answer to.
   */
  takeCards(cards, asked) {
    const { deck } = this;
    const isFirst = this.refreshedAt === -Infinity;
    this.refreshedAt = performance.now();
    this.deal = this.data.deal;
    if (this.mode === "edit" || this.mode === "view") return this.showOnly(cards[0]);
    deck.refill(cards, this.unsentKeys);
    // The queue answers with each held sentence that is still free. The other lists are whole.
    for (const key of this.mode !== "label" || isFirst ? deck.held : asked) {
      if (!cards.some((card) => card.key === key)) deck.drop(key);
    }
    if (!isFirst) return;
    deck.renewCurrent(true);
    if (this.editor) this.editor.changedAt = -Infinity;
  }

  /** Follow the server's one card, unless that would throw away an edit.
   * @param {Card} card
   */
  showOnly(card) {
    const { editor } = this;
    const isSame = editor?.card.key === card.key && editor.card.text === card.text;
    const isBusy = isSame && (editor.isEdited || this.unsentKeys.includes(card.key));
    if (!isBusy && JSON.stringify(editor?.card) !== JSON.stringify(card)) this.deck.open(card);
  }

  /** Show suggestions that have arrived, but only while somebody can see them arrive. */
  renew() {
    return this.screen.isWatched && this.deck.renewCurrent();
  }

  /** Return whether all that is in progress could be stored. */
  remember() {
    const { deck, memory } = this;
    if (!this.editable) return true;
    if (this.mode === "edit" && !deck.hasEdits) return memory.write(null);
    return memory.write(deck.snapshot()) || memory.write(deck.snapshot(0)) || !deck.hasEdits;
  }

  get isIdle() {
    return performance.now() - this.lastAction > IDLE_MS;
  }

  get wantsCards() {
    const whenEmpty = this.data.waiting ? 0 : EMPTY_REFRESH_MS;
    const age = performance.now() - this.refreshedAt;
    return !this.isIdle && age > (this.editor ? REFRESH_MS : whenEmpty);
  }

  /** Send again what is unanswered, and ask for a new ranking or new sentences when it is time.
   * @param {boolean} isVisible
   */
  poll(isVisible) {
    const pause = this.isIdle ? EMPTY_REFRESH_MS : WAITING_MS;
    const isDue = performance.now() - this.outbox.sentAt > pause;
    const wantsNews = this.data.waiting || this.wantsCards || this.reopening !== null;
    this.outbox.flush(this.mode === "label" && isVisible && wantsNews && isDue);
  }

  /** Do something that the person asked for, and show the result.
   * @param {() => unknown} action
   * @param {string} typed The letters that it goes on from.
   */
  perform(action, typed = "") {
    const { editor } = this;
    this.lastAction = performance.now();
    if (editor) {
      editor.tick();
      editor.rows.pointed = null;
      editor.typed = typed;
    }
    if (this.override) this.say("");
    this.override = null;
    action();
    this.renew();
    this.screen.paint();
  }

  back() {
    this.deck.back();
    if (this.mode !== "label" || !this.editor?.saved) return;
    this.reopening = this.editor;
    this.outbox.flush(true);
  }

  /** @param {Label} label */
  markOrChoosePen(label) {
    if (this.editor?.selection) this.editor.mark(label);
    else this.pen = label;
  }

  /** @param {Preference} name */
  toggle(name) {
    this.prefers[name] = !this.prefers[name];
    this.outbox.withStorage((/** @type {Storage} */ storage) =>
      storage.setItem(`rncrf:${name}`, this.prefers[name] ? "yes" : ""),
    );
  }

  /** @param {number} index */
  adopt(index) {
    const version = this.editor?.card.versions[index];
    if (version) this.editor?.draft.adopt(version);
  }

  /**
   * @param {Editor} editor
   * @param {string} comment
   */
  flag(editor, comment) {
    this.post("flag", editor, { comment, summary: comment });
    this.say("Flagged. Save or skip the sentence as usual.");
  }

  /** Put an item in the outbox, and return its uid.
   * @param {Kind} kind
   * @param {Editor} editor
   * @param {object} content
   * @returns {string}
   */
  post(kind, { card }, content) {
    const { project } = this.data;
    return this.outbox.add({ kind, project, key: card.key, text: card.text, ...content });
  }

  /** @param {string} hint */
  say(hint) {
    this.screen.say(hint);
  }

  /**
   * @param {string} hint
   * @param {Override} override
   */
  object(hint, override) {
    this.override = override;
    this.say(hint);
  }

  /** @param {Override} override */
  objectToLoss(override) {
    this.object("Your changes are not saved. Enter saves them.", override);
  }
}
