// Picking a category: by typing part of its name, or by its code of one letter and one digit.

import { classes, el, setChildren } from "./dom.js";

const NUMBERED = 9;

function wordsOf(text) {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Group the categories by letter: their first while it has room, else another. */
function groupByLetter(categories) {
  const groups = new Map();
  const join = (category, letters) => {
    const letter = letters.find((one) => (groups.get(one)?.length ?? 0) < NUMBERED);
    if (letter) groups.set(letter, [...(groups.get(letter) ?? []), category]);
    return letter;
  };
  const lettersOf = (text) => text.toLowerCase().match(/\p{L}/gu) ?? [];
  const crowdedOut = categories.filter((one) => !join(one, lettersOf(one.name).slice(0, 1)));
  for (const one of crowdedOut) join(one, lettersOf(`${one.name}abcdefghijklmnopqrstuvwxyz`));
  return groups;
}

function search(categories, query) {
  const typed = wordsOf(query);
  const begins = (text) =>
    typed.every((part) => wordsOf(text).some((word) => word.startsWith(part)));
  const initials = (name) =>
    wordsOf(name)
      .map((word) => [...word][0])
      .join("");
  const tests = [
    ({ name }) => wordsOf(name).join(" ").startsWith(typed.join(" ")),
    ({ name }) => begins(name) || initials(name).startsWith(typed.join("")),
    ({ name, description }) => begins(`${name} ${description}`),
  ];
  return tests.flatMap((test) => categories.filter(test));
}

export class CategoryPicker {
  constructor(listed, current, onPick) {
    this.categories = listed.map(([name, description]) => ({ name, description }));
    this.groups = groupByLetter(this.categories);
    this.current = current;
    this.onPick = onPick;
    this.list = el("div", { class: "options", role: "listbox", id: "categories" });
    this.list.ariaLabel = "Categories";
    this.list.tabIndex = 0;
    this.input = el("input", {
      role: "combobox",
      "aria-label": "Category",
      "aria-controls": "categories",
      "aria-expanded": "true",
      autocomplete: "off",
      placeholder: "Type its code, or part of its name",
      oninput: () => this.filter(),
    });
    this.element = el("div", { class: "picker" }, this.input, this.list);
    this.filter();
  }

  get query() {
    return this.input.value.trim().toLowerCase();
  }

  filter() {
    const { query, categories } = this;
    const coded = this.groups.get(query) ?? [];
    this.matches = query ? [...new Set([...coded, ...search(categories, query)])] : categories;
    this.highlighted = query ? 0 : categories.findIndex((one) => one.name === this.current);
    this.paint();
  }

  /** The keys that are left to press for a category. */
  keysFor(category, index) {
    if (this.query) return index < NUMBERED ? String(index + 1) : "";
    const [letter, group] = [...this.groups].find(([, one]) => one.includes(category)) ?? [];
    return letter ? `${letter.toUpperCase()}${group.indexOf(category) + 1}` : "";
  }

  /** Return whether the key was the picker's own. `typed` differs from it on a non-Latin layout. */
  handleKey(key, typed) {
    if (!this.query && this.groups.has(key) && !this.groups.has(typed.toLowerCase())) {
      this.input.value = key;
      this.filter();
      return true;
    }
    const step = { arrowdown: 1, arrowup: -1 }[key];
    const isNumber = this.query && /^[1-9]$/.test(key);
    const picked = this.matches[isNumber ? Number(key) - 1 : this.highlighted];
    if (step) {
      this.highlighted = Math.max(0, Math.min(this.highlighted + step, this.matches.length - 1));
      this.paint();
    } else if (picked && (isNumber || key === "enter")) this.onPick(picked.name);
    else return false;
    return true;
  }

  paint() {
    const option = (category, index) => {
      const keys = this.keysFor(category, index);
      return el(
        "div",
        {
          class: classes("option", category.name === this.current && "current"),
          id: `category-${index}`,
          role: "option",
          "aria-selected": String(index === this.highlighted),
          onclick: () => this.onPick(category.name),
        },
        el("span", {}, [...keys].map((key) => el("kbd", {}, key))),
        el("span", {}, el("strong", {}, category.name), el("small", {}, category.description)),
      );
    };
    const none = this.categories.length
      ? "No category matches."
      : "This project has no categories yet.";
    const advice = el("p", { class: "faint" }, `${none} A researcher adds them under Settings.`);
    setChildren(this.list, this.matches.length ? this.matches.map(option) : advice);
    const highlighted = this.list.querySelector("[aria-selected=true]");
    this.input.setAttribute("aria-activedescendant", highlighted?.id ?? "");
    this.reveal();
  }

  reveal() {
    this.list.children[this.highlighted]?.scrollIntoView({ block: "nearest" });
  }
}
