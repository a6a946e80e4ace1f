// One mounted labeller: shows a desk's sentence, its rows, the buttons and the state of saving.

import { Desk } from "../state/desk.js";
import { actionBar, lookBar, penBar, progressLine, rowBar } from "./controls.js";
import { reasonLine, reviewContext } from "./details.js";
import { el, icon, setChildren } from "./dom.js";
import { wordBeyond } from "./layout.js";
import { isOverdue, refusals, remarkNotice, saveStatus } from "./notices.js";
import { Panels } from "./panels.js";
import { watchPointer } from "./pointer.js";
import { rowList } from "./rowList.js";
import { Stage } from "./stage.js";
import { isOffline } from "./streamlit.js";

/** @import { Editor } from "../state/editor.js" */
/** @import { Message, ScreenData } from "../state/messages.js" */

const HINT_MS = 3500;
const FEWEST_ROW_PIXELS = 90;
// The row of buttons under the rows, and the bar under that.
const BELOW_ROWS_PIXELS = 84;
// As `LEAVES_EDITOR` in modes.py.
const LEAVING_BUTTON = "[class*=st-key-leaves-editor] button";
const PARTS = /** @type {const} */ ([
  ...["progress", "saved", "notices", "marking", "reason", "looks", "empty", "rowList", "rowBar"],
  ...["end", "context", "hint", "actions", "standing", "remarks", "spoken"],
]);

function isTyping() {
  return document.activeElement?.matches("input[type=text]:not([role]), textarea");
}

export class Screen {
  /** @type {Editor | null | undefined} The sentence that has been laid out. */
  drawn;
  drawnWith = "";
  /** @type {Record<string, string>} What each part that seldom changes last showed. */
  shown = {};
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  hintTimer;
  part = /** @type {Record<(typeof PARTS)[number], HTMLElement>} */ (
    Object.fromEntries(PARTS.map((name) => [name, el("div", { class: name })]))
  );

  /**
   * @param {Element} host
   * @param {ScreenData} data
   * @param {(message: Message) => void} send
   */
  constructor(host, data, send) {
    const { part } = this;
    this.host = host;
    this.panels = new Panels(this);
    /** @type {Desk} */
    this.desk = new Desk(data, send, this);
    const { mode, editable, outbox } = this.desk;
    this.editable = editable;
    this.outbox = outbox;
    /** @param {number} index */
    const onAdopt = (index) => this.desk.perform(() => this.desk.adopt(index));
    this.stage = new Stage({ steady: mode === "label", editable, onAdopt });
    part.hint.role = part.spoken.role = "status";
    const surface = el("div", { class: "stage" }, this.stage.element, part.empty);
    const toolbar = el("div", { class: "toolbar" }, part.marking, part.reason, part.looks);
    const footer = el("div", { class: "footer" }, part.hint, part.actions);
    const sheet = editable
      ? [toolbar, surface, part.rowList, part.rowBar, part.end, part.context, footer]
      : [surface, part.rowList];
    const name = editable ? "Sentence to label" : "Labelled sentence";
    /** @type {HTMLElement} */
    this.element = el(
      "div",
      { class: "labeller", "data-mode": mode, role: "group", "aria-label": name },
      editable && [el("div", { class: "overview" }, part.progress, part.saved), part.notices],
      el("div", { class: "sheet" }, sheet),
      [part.standing, part.remarks, part.spoken, this.panels.element],
    );
    if (editable) this.element.tabIndex = 0;
    watchPointer(this, surface);
  }

  get isWatched() {
    return !document.hidden && !this.panels.isOpen;
  }

  /** @param {ScreenData} data */
  update(data) {
    this.desk.update(data);
    this.refresh();
  }

  /** Called several times a second. */
  beat() {
    if (!this.editable) return;
    this.desk.poll(!document.hidden);
    this.desk.renew();
    this.refresh();
  }

  refresh() {
    if (this.desk.editor === this.drawn) this.paintDelivery();
    else this.paint();
  }

  remember() {
    return this.desk.remember();
  }

  /** @param {StorageEvent} event */
  storageChanged(event) {
    const item = this.outbox.addedElsewhere(event);
    if (item && item.kind !== "flag" && this.editable && this.desk.mode !== "edit") {
      this.desk.deck.drop(item.key);
      this.paint();
    }
  }

  /** Stop a click on one of the page's own buttons that would leave an edit behind.
   * @param {MouseEvent} event
   */
  guardLeaving(event) {
    const { desk } = this;
    const button = event.target instanceof Element && event.target.closest(LEAVING_BUTTON);
    if (!(button instanceof HTMLElement && desk.editor?.isEdited)) return;
    event.stopPropagation();
    this.focus();
    const run = () => {
      desk.editor?.discardEdits();
      button.click();
    };
    desk.perform(() => desk.objectToLoss({ caption: "Discard and leave", run }));
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  /** @param {string} hint */
  say(hint) {
    setChildren(this.part.hint, hint && el("span", {}, hint));
    clearTimeout(this.hintTimer);
    this.hintTimer = setTimeout(() => setChildren(this.part.hint), HINT_MS);
  }

  /**
   * @param {number} index
   * @param {number} step
   */
  wordBeyond(index, step) {
    return wordBeyond(this.stage.layout, index, step);
  }

  /** Scroll to what the next key will act on. */
  revealCursor() {
    const { editor } = this.desk;
    const word =
      editor?.selection && !editor.rows.chosen && this.stage.words[editor.selection.head];
    const row = editor?.rows.chosen && this.part.rowList.querySelector(".active");
    (word || row)?.scrollIntoView({ block: "nearest" });
  }

  /** Lay the sentence out again, after the window or the font changed. */
  redraw() {
    this.drawnWith = "";
    this.paint();
  }

  paint() {
    const { desk, part } = this;
    const { editor } = desk;
    const focused = this.element.querySelector("button:focus")?.getAttribute("data-does");
    const isNew = String(editor?.card.key ?? "") !== this.element.dataset.key;
    if (isNew) this.begin(editor);
    if (this.editable) {
      setChildren(part.marking, penBar(desk));
      setChildren(part.reason, editor && reasonLine(editor, desk.mode));
      setChildren(part.looks, lookBar(desk));
      setChildren(part.rowBar, rowBar(desk));
      setChildren(part.actions, actionBar(desk));
      setChildren(part.spoken, editor?.spokenPlace);
      this.paintDelivery();
    }
    const preferences = JSON.stringify(desk.prefers);
    if (editor !== this.drawn || preferences !== this.drawnWith) this.drawSentence();
    this.drawnWith = preferences;
    this.paintStage();
    if (!focused || isNew || this.panels.isOpen) return;
    // The buttons are new, and someone who came by Tab must keep their place.
    const again = this.element.querySelector(`[data-does="${focused}"]:enabled`);
    (again instanceof HTMLElement ? again : this).focus();
  }

  /** @param {Editor | null} editor */
  begin(editor) {
    const { desk, element } = this;
    if (editor?.card.missing.length === 1) [desk.pen] = editor.card.missing;
    desk.override = null;
    element.dataset.key = String(editor?.card.key ?? "");
    if (!this.editable) return;
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
    if (!this.panels.isOpen && !isTyping()) this.focus();
  }

  drawSentence() {
    const { desk, part, stage } = this;
    const { editor, prefers } = desk;
    this.drawn = editor;
    this.element.classList.toggle("with-rows", Boolean(editor?.card.asks.length));
    stage.element.hidden = !editor;
    setChildren(part.context, editor && reviewContext(editor.card));
    if (!editor) return setChildren(part.rowList);
    const tree = editor.card.hasTree && !prefers["tree-folded"];
    stage.draw(editor, { tree, letters: prefers.letters });
    if (desk.mode !== "label" || !editor.card.asks.length) return;
    // Rows that do not fit scroll by themselves, so the sentence stays in sight.
    const room = innerHeight - part.rowList.getBoundingClientRect().top - BELOW_ROWS_PIXELS;
    part.rowList.style.maxHeight = `${Math.max(room, FEWEST_ROW_PIXELS)}px`;
  }

  paintStage() {
    const { desk, stage } = this;
    const list = this.part.rowList;
    if (!desk.editor) return;
    stage.element.dataset.label = desk.pen;
    stage.paint(desk.editor, desk.pen);
    setChildren(list, rowList(this));
    const overflows = list.scrollHeight > list.clientHeight;
    this.part.rowBar.dataset.more = overflows ? `${desk.editor.rows.all.length} rows ↕` : "";
    if (overflows) list.tabIndex = 0;
    else list.removeAttribute("tabindex");
    const lit = list.querySelector(".active");
    if (!(lit instanceof HTMLElement && overflows)) return;
    const lowest = lit.offsetTop + lit.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), lit.offsetTop);
  }

  /** Why there is no sentence, as a picture, a title and an explanation. */
  get emptiness() {
    const { waiting, delay } = this.outbox;
    if (isOffline() || (!delay && waiting.some(isOverdue))) {
      const next = "Your labels are kept, and more sentences will come when it answers.";
      return ["warning", "The server cannot be reached", next];
    }
    return waiting.length ? ["clock", "Fetching more…", ""] : ["info", ...this.desk.data.empty];
  }

  paintDelivery() {
    if (!this.editable) return;
    const { outbox } = this;
    const { editor, data, deck } = this.desk;
    const { items, waiting, delay, remark } = outbox;
    this.element.toggleAttribute("data-changed", Boolean(editor?.hasJustChanged));
    const refused = items.filter((item) => item.refusal);
    this.show("notices", [waiting.length && delay, refused], () => refusals(outbox));
    this.show("remarks", remark, () => remarkNotice(outbox));
    const empty = editor ? null : this.emptiness;
    this.show("empty", empty, () => empty && [icon(empty[0]), el("h2", {}, empty[1]), empty[2]]);
    this.show("progress", data.progress, () => progressLine(data.progress));
    const standing = data.status && [icon(data.waiting ? "clock" : "info"), data.status];
    this.show("standing", [data.status, data.waiting], () => standing);
    const status = saveStatus(outbox, deck.hasEdits, Boolean(editor));
    this.show("saved", status.textContent, () => status);
  }

  /** Draw a part only if it has changed. Redrawing a pressed button would swallow the click.
   * @param {(typeof PARTS)[number]} name
   * @param {unknown} content
   * @param {() => unknown} draw
   */
  show(name, content, draw) {
    const text = JSON.stringify(content);
    if (text !== this.shown[name]) setChildren(this.part[name], draw());
    this.shown[name] = text;
  }
}
