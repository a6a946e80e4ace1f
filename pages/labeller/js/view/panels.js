// The dialogs: keys, guidelines, and a flag's comment.

import { CategoryPicker } from "./categories.js";
import { button, el, setChildren } from "./dom.js";
import { BINDINGS, applies, command } from "../state/keys.js";
import { quadText } from "../state/wording.js";

const LONGEST_COMMENT = 1000;
// Before anything is typed in the list of categories, these still act on the row.
const ROW_KEYS = /^([-+=!0-9]|delete)$/;
const PICKER_PIXELS = 200;

export class Panels {
  constructor(screen) {
    this.screen = screen;
    this.element = el("dialog", {
      class: "panel",
      onmousedown: (event) => event.target === this.element && this.close(),
    });
  }

  get desk() {
    return this.screen.desk;
  }

  get isOpen() {
    return this.element.open;
  }

  open(title, closingKey, content, picker = null, place = "") {
    this.picker = picker;
    this.element.style.cssText = place;
    this.closingKey = closingKey;
    const close = button(
      { class: "quiet", onclick: () => this.close() },
      "Close",
      el("kbd", {}, "Esc"),
    );
    const body = el("div", { class: "panel-body", tabindex: picker ? "-1" : "0" }, content);
    setChildren(this.element, el("header", {}, el("h2", {}, title), close), body);
    this.element.setAttribute("aria-label", title);
    this.element.showModal();
    (body.querySelector("textarea, input") ?? body).focus();
  }

  close() {
    this.element.close();
    this.screen.focus();
  }

  handleKey(event, key) {
    const form = this.element.querySelector("form");
    const onButton = event.composedPath()[0].closest?.("button");
    if (key === "escape" || key === this.closingKey) this.close();
    else if (key === "enter" && event.repeat) event.preventDefault();
    else if (form && key === "enter" && !event.shiftKey && !onButton) form.requestSubmit();
    else if (!this.handlePickerKey(event, key)) return;
    event.preventDefault();
  }

  handlePickerKey(event, key) {
    const { picker } = this;
    if (!picker || event.isComposing) return false;
    if (picker.handleKey(key, event.key)) return true;
    if (picker.query || !(key === "enter" || ROW_KEYS.test(key))) return false;
    this.close();
    if (key !== "enter") command(this.desk, key);
    return true;
  }

  askForCategory() {
    const { desk } = this;
    const { rows, card } = desk.editor;
    const quad = rows.forCategory;
    if (!rows.allows(quad ? [quad] : [], "category")) return;
    rows.choose(quad);
    this.screen.paintStage();
    const picker = new CategoryPicker(desk.data.options.categories, quad.category, (name) => {
      this.close();
      desk.perform(() => rows.setCategory(quad, name));
    });
    const place = this.placeUnderSentence();
    const title = `Category of ${quadText(card, { ...quad, polarity: null, category: null })}`;
    this.open(title, null, picker.element, picker, place);
    picker.reveal();
  }

  /** Where the rows are, so that the words being categorised stay in sight. */
  placeUnderSentence() {
    const { stage, part } = this.screen;
    const lowest = innerHeight - PICKER_PIXELS;
    if (part.rowList.getBoundingClientRect().top > lowest) {
      stage.element.querySelector(".span.target")?.scrollIntoView({ block: "center" });
    }
    const { top, left, width } = part.rowList.getBoundingClientRect();
    const from = Math.min(top, lowest);
    return `top:${from}px;left:${left}px;width:${width}px;max-height:${innerHeight - from - 8}px`;
  }

  showKeys() {
    const line = ({ caps, does }) => [
      el(
        "dt",
        {},
        caps.map((cap) => (cap === "…" ? cap : el("kbd", {}, cap))),
      ),
      el("dd", {}, does),
    ];
    const groups = Object.entries(BINDINGS).map(([name, bindings]) => {
      const lines = bindings.filter((binding) => applies(binding, this.desk)).map(line);
      return lines.length > 0 && el("section", {}, el("h3", {}, name), el("dl", {}, lines));
    });
    this.open("Keys", "?", el("div", { class: "key-groups" }, groups));
  }

  showGuidelines() {
    const article = el("article", { class: "guidelines" });
    // The server renders the Markdown with raw HTML and images switched off.
    article.innerHTML = this.desk.data.options.guidelines;
    for (const link of article.querySelectorAll("a")) link.target = "_blank";
    this.open("Guidelines", "g", article);
  }

  askForFlag() {
    const { editor } = this.desk;
    const comment = el("textarea", {
      rows: 3,
      maxlength: LONGEST_COMMENT,
      required: true,
      "aria-label": "Comment",
      placeholder: "What should a researcher look at?",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      this.close();
      this.desk.perform(() => this.desk.flag(editor, comment.value));
    };
    const submit = el("button", { class: "primary" }, "Flag", el("kbd", {}, "Enter"));
    const quote = el("blockquote", { dir: "auto" }, editor.card.text);
    this.open("Flag this sentence", null, el("form", { onsubmit }, quote, comment, submit));
  }
}
