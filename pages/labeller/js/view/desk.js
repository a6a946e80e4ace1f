// One mounted labeller: joins the deck, the stage, the controls and the outbox.

import { actionBar, progressLine, rowBar, toolbar } from "./controls.js";
import { Deck } from "../state/deck.js";
import { reasonLine, reviewContext } from "./details.js";
import { el, icon, setChildren } from "./dom.js";
import { Memory } from "../state/memory.js";
import { refusals, remarkNotice, saveStatus } from "./notices.js";
import { Outbox } from "../state/outbox.js";
import { Panels } from "./panels.js";
import { watchPointer } from "./pointer.js";
import { rowList } from "./rowList.js";
import { OPINION } from "../state/spans.js";
import { Stage } from "./stage.js";

const FOLDED_SETTING = "rncrf:tree-folded";
const HINT_MS = 3500;
// With this many sentences waiting, a save asks for no more: most of its cost is sending them.
const WELL_STOCKED = 20;
const REFRESH_MS = 10_000;
const EMPTY_REFRESH_MS = 2000;
const WAITING_MS = 400;
// An idle tab stops asking for sentences, so that its own go back to the others.
const IDLE_MS = 120_000;
const PARTS =
  "progress saved standing notices toolbar reason rowList details actions hint spoken end empty remarks".split(
    " ",
  );

function isTyping() {
  return document.activeElement?.matches("input[type=text]:not([role]), textarea");
}

export class Desk {
  constructor(host, data, send) {
    this.host = host;
    this.mode = data.mode;
    this.editable = this.mode !== "view";
    this.pen = OPINION;
    this.lastAction = performance.now();
    this.refreshedAt = -Infinity;
    const post = (message) => {
      const { deck, deal } = this;
      const stocked = message.items.length
        ? deck.upcoming.length >= WELL_STOCKED
        : !this.wantsCards;
      send({ ...message, held: deck.held, stocked, deal });
    };
    this.outbox = new Outbox(data, post, () => this.paintDelivery());
    this.outbox.withStorage((storage) => (this.showsTree = !storage.getItem(FOLDED_SETTING)));
    this.deck = new Deck((text) => this.say(text));
    this.memory = new Memory(data);
    const remembered = this.editable && this.memory.read();
    if (remembered) this.deck.restore(remembered);
    this.panels = new Panels(this);
    const onAdopt = (index) => this.perform(() => this.adopt(index));
    this.stage = new Stage({ steady: this.mode === "label", editable: this.editable, onAdopt });
    this.build();
  }

  get editor() {
    return this.deck.current;
  }

  /** Where there are versions to adopt, the digits are theirs. */
  get numbersRows() {
    return !this.editor?.card.versions.length;
  }

  build() {
    const part = Object.fromEntries(PARTS.map((name) => [name, el("div", { class: name })]));
    part.hint.role = part.spoken.role = "status";
    const surface = el("div", { class: "stage" }, this.stage.element, part.empty);
    const footer = el("footer", {}, part.hint, part.actions);
    const sheet = this.editable
      ? [part.toolbar, part.reason, surface, part.rowList, part.end, part.details, footer]
      : [surface, part.rowList];
    this.part = part;
    this.element = el(
      "div",
      { class: "labeller", "data-mode": this.mode, tabindex: this.editable && "0" },
      this.editable && [el("div", { class: "overview" }, part.progress, part.saved), part.notices],
      el("div", { class: "sheet" }, sheet),
      part.standing,
      part.remarks,
      part.spoken,
      this.panels.element,
    );
    watchPointer(this, surface);
  }

  update(data) {
    this.data = data;
    this.options = data.options;
    const answered = this.outbox.settle(data.receipt);
    if (data.cards) this.takeCards(data, answered);
    this.renew();
    if (this.editor === this.drawn && this.editor) this.paintDelivery();
    else this.paint();
  }

  takeCards({ cards, deal, receipt }, answered) {
    const { deck } = this;
    const isFirst = this.refreshedAt === -Infinity;
    this.refreshedAt = performance.now();
    this.deal = deal;
    const unsent = this.outbox.items.filter((item) => item.kind !== "flag").map(({ key }) => key);
    if (this.mode === "edit" || this.mode === "view") return this.showOnly(cards[0], unsent);
    deck.refill(cards, unsent);
    // The queue answers with each held sentence that is still free. The other lists are whole.
    const asked = this.mode !== "label" || isFirst ? deck.held : answered ? receipt.held : [];
    for (const key of asked) if (!cards.some((card) => card.key === key)) deck.drop(key);
    if (isFirst && deck.current) {
      deck.renewCurrent();
      deck.current.changedAt = -Infinity;
    }
  }

  /** Follow the server's one card, unless that would throw away an edit. */
  showOnly(card, unsent) {
    const { editor } = this;
    const isSame = editor?.card.key === card.key && editor.card.text === card.text;
    const busy = isSame && (editor.isEdited || unsent.includes(card.key));
    if (!busy && JSON.stringify(editor?.card) !== JSON.stringify(card)) this.deck.open(card);
  }

  /** Show suggestions that have arrived, but only while somebody can see them arrive. */
  renew() {
    return !document.hidden && !this.panels.isOpen && this.deck.renewCurrent();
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

  /** Called several times a second: resend, and pick up a new ranking or new sentences. */
  beat() {
    if (!this.editable) return;
    const pause = this.isIdle ? EMPTY_REFRESH_MS : WAITING_MS;
    const isDue = performance.now() - this.outbox.sentAt > pause;
    const asking =
      this.mode === "label" && !document.hidden && (this.data.waiting || this.wantsCards);
    this.outbox.flush(asking && isDue);
    if (this.renew()) this.paint();
    else this.paintDelivery();
  }

  storageChanged(event) {
    const item = this.outbox.addedElsewhere(event);
    if (item && item.kind !== "flag" && this.editable && this.mode !== "edit") {
      this.deck.drop(item.key);
      this.paint();
    }
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  perform(action) {
    this.lastAction = performance.now();
    this.editor?.tick();
    if (this.editor) this.editor.rows.pointed = null;
    if (this.objection) setChildren(this.part.hint);
    this.objection = null;
    action();
    this.renew();
    this.paint();
  }

  markOrChoosePen(label) {
    if (this.editor?.selection) this.editor.mark(label);
    else this.pen = label;
  }

  toggleTree() {
    this.showsTree = !(this.showsTree ?? true);
    const folded = this.showsTree ? "" : "yes";
    this.outbox.withStorage((storage) => storage.setItem(FOLDED_SETTING, folded));
    this.drawn = undefined;
  }

  adopt(index) {
    const version = this.editor.card.versions[index];
    if (version) this.editor.draft.adopt(version);
  }

  flag(editor, comment) {
    this.post("flag", editor, { comment, summary: comment });
    this.say("Flagged. Save or skip the sentence as usual.");
  }

  post(kind, { card }, content) {
    this.outbox.add({
      kind,
      project: this.data.project,
      key: card.key,
      text: card.text,
      ...content,
    });
  }

  say(text) {
    setChildren(this.part.hint, el("span", {}, text));
    clearTimeout(this.hintTimer);
    this.hintTimer = setTimeout(() => setChildren(this.part.hint), HINT_MS);
  }

  /** Lay the sentence out again, after its width or font changed. */
  redraw() {
    this.drawn = undefined;
    this.paint();
  }

  paint() {
    const { editor, part } = this;
    if (editor !== this.drawn) this.drawSentence();
    if (editor) this.paintStage();
    if (!this.editable) return;
    setChildren(part.toolbar, toolbar(this));
    setChildren(part.actions, actionBar(this));
    setChildren(part.reason, editor && reasonLine(editor, this.mode));
    setChildren(part.spoken, editor?.spokenPlace);
    this.paintDelivery();
  }

  drawSentence() {
    const { editor } = this;
    const isNew = editor?.card.key !== this.drawnKey;
    if (isNew && editor?.card.missing) this.pen = editor.card.missing;
    if (isNew && this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
    if (isNew && this.editable && !this.panels.isOpen && !isTyping()) this.focus();
    if (isNew) this.objection = null;
    this.drawn = editor;
    this.element.classList.toggle("with-rows", editor?.card.asks.length > 0);
    this.drawnKey = editor?.card.key;
    this.element.dataset.key = editor?.card.key ?? "";
    this.stage.element.hidden = !editor;
    if (editor) this.stage.draw(editor.card, editor.card.hasTree && (this.showsTree ?? true));
    else setChildren(this.part.rowList);
    setChildren(this.part.details, editor && reviewContext(editor.card));
  }

  paintStage() {
    this.stage.element.dataset.label = this.pen;
    this.stage.paint(this.editor, this.pen);
    setChildren(this.part.rowList, rowList(this, rowBar(this)));
  }

  paintDelivery() {
    if (!this.editable) return;
    const { part, outbox, data, deck } = this;
    this.element.toggleAttribute("data-changed", Boolean(this.editor?.hasJustChanged));
    const { items, waiting, delay, remark } = outbox;
    const [title, explanation] = waiting.length ? ["Fetching more…", ""] : data.empty;
    const status = saveStatus(outbox, deck.hasEdits);
    // Redrawing a button between its press and release would swallow the click.
    const refused = items.filter((item) => item.refusal);
    const notices = JSON.stringify([waiting.length && delay, refused, remark]);
    if (notices !== this.noticesShown) {
      setChildren(part.notices, refusals(outbox));
      setChildren(part.remarks, remarkNotice(outbox));
    }
    this.noticesShown = notices;
    const shown = JSON.stringify([
      !this.editor,
      title,
      explanation,
      data.progress,
      data.status,
      data.waiting,
      status.textContent,
    ]);
    if (shown === this.deliveryShown) return;
    this.deliveryShown = shown;
    const empty = [icon(waiting.length ? "clock" : "info"), el("h2", {}, title), explanation];
    setChildren(part.empty, !this.editor && empty);
    setChildren(part.progress, progressLine(data.progress));
    setChildren(part.standing, data.status && [icon(data.waiting ? "clock" : "info"), data.status]);
    setChildren(part.saved, status);
  }
}
