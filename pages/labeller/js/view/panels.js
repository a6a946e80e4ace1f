// The dialogs: keys, guidelines, and a flag's comment.

import { CategoryPicker } from "./categories.js";
import { button, el, setChildren } from "./dom.js";
import { BINDINGS, applies, press } from "../state/keys.js";
import { quadText } from "./rowList.js";

const LONGEST_COMMENT = 1000;
// Before anything is typed in the list of categories, these still act on the row.
const ROW_KEYS = /^([-+=!0-9]|delete)$/;

export class Panels {
  constructor(desk) {
    this.desk = desk;
    this.element = el("dialog", {
      class: "panel",
      onmousedown: (event) => event.target === this.element && this.close(),
    });
  }

  get isOpen() {
    return this.element.open;
  }

  open(title, closingKey, content, picker = null) {
    this.picker = picker;
    this.closingKey = closingKey;
    const close = button(
      { class: "quiet", onclick: () => this.close() },
      "Close",
      el("kbd", {}, "Esc"),
    );
    const body = el("div", { class: "panel-body", tabindex: "-1" }, content);
    setChildren(this.element, el("header", {}, el("h2", {}, title), close), body);
    this.element.setAttribute("aria-label", title);
    this.element.dataset.panel = title;
    this.element.showModal();
    (body.querySelector("textarea, input") ?? body).focus();
  }

  close() {
    this.element.close();
    this.desk.focus();
  }

  handleKey(event, key) {
    const form = this.element.querySelector("form");
    const onButton = event.composedPath()[0].closest?.("button");
    if (key === "escape" || key === this.closingKey) this.close();
    else if (form && key === "enter" && !event.shiftKey && !onButton) form.requestSubmit();
    else if (!this.handlePickerKey(event, key)) return;
    event.preventDefault();
  }

  handlePickerKey(event, key) {
    const { picker } = this;
    if (!picker || event.isComposing) return false;
    if (picker.handleKey(key)) return true;
    if (picker.query || !(key === "enter" || ROW_KEYS.test(key))) return false;
    this.close();
    if (key !== "enter") press(this.desk, key, event);
    return true;
  }

  askForCategory() {
    const { desk } = this;
    const { rows, card } = desk.editor;
    const quad = rows.forCategory;
    if (!rows.allows(quad ? [quad] : [], "category")) return;
    rows.choose(quad);
    const picker = new CategoryPicker(desk.options.categories, quad.category, (name) => {
      this.close();
      desk.perform(() => rows.setCategory(quad, name));
    });
    const quote = el("blockquote", {}, quadText(card, quad));
    this.open("Category", null, [quote, picker.element], picker);
    picker.reveal();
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
    article.innerHTML = this.desk.options.guidelines;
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
