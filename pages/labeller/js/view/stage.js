// The sentence under its tree. Words and arcs are drawn once; spans and lights on every change.

import { isLink, linkPath, touches } from "../state/quads.js";
import { VISIBLE_DOUBT } from "../state/spans.js";
import { Arcs } from "./arcs.js";
import { drawBand, drawSelection, percent } from "./bands.js";
import { el, setChildren } from "./dom.js";
import { drawLane } from "./lanes.js";
import { layOut, nearestBox } from "./layout.js";

/** @import { Editor } from "../state/editor.js" */
/** @import { Card, CardQuad, CardSpan, Label } from "../state/messages.js" */
/** @import { Look } from "./arcs.js" */
/** @import { Arc, Box, Layout, Line } from "./layout.js" */

/** @typedef {Line & { tree: Arcs } & Record<"bands" | "words" | "lanes", HTMLElement>} DrawnLine */

const FONT_SIZES = [22, 19];
// The first line of words stays at one height for most sentences, so the eye need not hunt.
const MOST_STEADY_LINES = 2;
const LANE_GUTTER = 112;
const NARROWEST_WITH_LETTERS = 18;
const LONGEST_NAMED_HEAD = 14;
const CLICK_REACH = 24;

/** An arc's relation. A stub also says where its head is.
 * @param {Card} card
 * @param {Arc} arc
 */
function fullName(card, { dependent, head, from }) {
  const { relation } = card.tokens[dependent];
  if (from !== null || head < 0) return relation;
  const letters = card.words.flatMap((word) => (word.token === head ? [...word.text] : []));
  const name = letters.slice(0, LONGEST_NAMED_HEAD).join("");
  return `${relation} of “${name}” ${head < dependent ? "↑" : "↓"}`;
}

export class Stage {
  /** @type {HTMLElement} */
  element = el("div", { class: "lines" });
  /** @type {Layout} */
  layout = { lines: [], boxes: [] };
  /** @type {DrawnLine[]} */
  lines = [];
  /** @type {HTMLElement[]} */
  words = [];
  /** @type {HTMLElement} The part of speech of the word under the pointer. */
  partOfSpeech = el("span", { class: "pos" });
  ruler = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );

  /** @param {{ steady: boolean, editable: boolean, onAdopt: (index: number) => void }} use */
  constructor({ steady, editable, onAdopt }) {
    this.editable = editable;
    this.steady = steady;
    this.onAdopt = onAdopt;
  }

  /** @param {number} fontSize */
  measurer(fontSize, narrowest = 0) {
    const font = `${fontSize}px ${getComputedStyle(this.element).fontFamily}`;
    return (/** @type {string} */ text) => {
      this.ruler.font = font;
      return Math.max(this.ruler.measureText(text).width, narrowest);
    };
  }

  /**
   * @param {Editor} editor
   * @param {{ tree: boolean, letters: boolean }} shows
   */
  draw({ card, letters }, shows) {
    const gutter = card.versions.length ? LANE_GUTTER : 0;
    const width = Math.max(this.element.clientWidth - gutter, 120);
    const narrowest = shows.letters ? NARROWEST_WITH_LETTERS : 0;
    const [large, small] = FONT_SIZES.map((size) => {
      return { size, layout: layOut(card, this.measurer(size, narrowest), width, shows.tree) };
    });
    const fits =
      large.layout.lines.length <= Math.min(small.layout.lines.length, MOST_STEADY_LINES);
    const { size, layout } = fits ? large : small;
    this.layout = layout;
    this.words = layout.boxes.map((box) => drawWord(card, box));
    const isSteady = this.steady && layout.lines.length <= MOST_STEADY_LINES;
    this.lines = layout.lines.map((line, index) => {
      const bands = el("div", { class: "bands" });
      const own = line.boxes.map((box) => [
        this.words[box.index],
        shows.letters && drawLetters(letters[box.index], box),
      ]);
      const tree = new Arcs(line.arcs, width, isSteady && index === 0, this.measurer(11));
      const words = el("div", { class: "words" }, bands, own);
      return { ...line, tree, bands, words, lanes: el("div", { class: "lanes" }) };
    });
    this.element.style.setProperty("--word-size", `${size}px`);
    this.element.style.setProperty("--gutter", `${gutter}px`);
    this.element.classList.toggle("lettered", shows.letters);
    setChildren(
      this.element,
      this.lines.map((one) => el("div", { class: "row" }, one.tree.element, one.words, one.lanes)),
    );
  }

  /** Draw the spans, the selection and the lanes.
   * @param {Editor} editor
   * @param {Label} pen
   */
  paint(editor, pen) {
    const { card, draft, extent, typed } = editor;
    /** @type {CardQuad[]} */
    const quads = draft.quads;
    const active = this.editable ? editor.rows.active : [];
    const target = card.asks.length > 0 && !editor.rows.chosen && editor.target;
    /** @param {CardSpan} span */
    const look = (span) => {
      const own = quads.filter((quad) => touches(quad, span));
      const agree = own.every((quad) => quad.polarity === own[0].polarity);
      const targeted = span === target || own.some((quad) => active.includes(quad));
      return { locked: draft.isLocked(span), targeted, polarity: agree && own[0]?.polarity };
    };
    const adopted = card.versions.map(
      (version) => !(card.disputed && editor.untouched) && draft.matches(version),
    );
    for (const line of this.lines) {
      setChildren(
        line.bands,
        editor.spans.map((span) => drawBand(card, line, span, look(span))),
        extent && drawSelection(card, line, extent, pen),
      );
      const lane = { isLast: line === this.lines.at(-1), onAdopt: this.onAdopt };
      setChildren(
        line.lanes,
        adopted.map((isAdopted, index) => drawLane(card, line, index, { ...lane, isAdopted })),
      );
    }
    for (const code of this.element.querySelectorAll(".letters")) {
      code.toggleAttribute("hidden", !code.textContent.startsWith(typed));
    }
    this.light(editor);
  }

  /** Light a row's path through the tree, or else the pointed word's head and dependents.
   * @param {Editor} editor
   */
  light(editor) {
    const { card, rows } = editor;
    const at = editor.pointed ?? editor.selection?.head ?? null;
    const span = editor.spanOn(at);
    const onRows = rows.chosen || span || (at === null && this.editable);
    /** @type {CardQuad[]} */
    const quads = rows.pointed ? [rows.pointed] : onRows ? rows.active : [];
    /** @type {number[][]} */
    const paths = quads.filter(isLink).map((link) => linkPath(card, link));
    const focus = at === null || paths.length ? null : card.words[at].token;
    /** @param {number} token */
    const isDoubted = (token) => !editor.saved && card.tokens[token].doubt >= VISIBLE_DOUBT;
    /** @param {number} token */
    const roleOf = (token) => {
      if (paths.some((path) => path.includes(token))) return "path";
      if (focus === null) return "";
      if (token === focus) return "pointed";
      if (token === card.tokens[focus].head) return "head";
      return card.tokens[token].head === focus ? "dependent" : "";
    };
    const notable = new Set();
    for (const [index, { token }] of card.words.entries()) {
      this.words[index].dataset.lit = roleOf(token);
      this.words[index].classList.toggle("markable", index === editor.pointed && !span);
      this.words[index].classList.toggle("doubtful", isDoubted(token));
      if (editor.spanOn(index) || isDoubted(token)) notable.add(token);
    }
    /**
     * @param {Arc} arc
     * @returns {Look}
     */
    const lookOf = (arc) => {
      const { head, dependent } = arc;
      const isOnPath = paths.some((path) => path.includes(head) && path.includes(dependent));
      const role = isOnPath ? "path" : dependent === focus ? "head" : head === focus && "dependent";
      if (role) return { role, name: fullName(card, arc) };
      // A stub's name would seem to belong to the arcs around it.
      const isNamed = notable.has(dependent) && arc.from !== null;
      if (isNamed) return { role: "near", name: card.tokens[dependent].relation };
      return { role: notable.has(dependent) || notable.has(head) ? "near" : "" };
    };
    for (const line of this.lines) line.tree.light(lookOf);
    this.showPartOfSpeech(card, at);
    this.partOfSpeech.classList.toggle("under-span", Boolean(span));
  }

  /**
   * @param {Card} card
   * @param {number | null} index
   */
  showPartOfSpeech(card, index) {
    const tag = this.partOfSpeech;
    if (index === null) return tag.remove();
    const { left, right, line } = this.layout.boxes[index];
    tag.textContent = card.tokens[card.words[index].token].pos;
    tag.style.left = `${(left + right) / 2}px`;
    this.lines[line].words.append(tag);
  }

  /** Return the word at a point. A drag takes the nearest one, wherever the pointer strays.
   * @param {{ clientX: number, clientY: number }} point
   * @param {boolean} nearest
   */
  wordAt({ clientX, clientY }, nearest) {
    /** @param {DrawnLine} line */
    const gapTo = (line) => {
      const { top, bottom } = line.words.getBoundingClientRect();
      return Math.max(top - clientY, clientY - bottom, 0);
    };
    if (!this.lines.length) return null;
    const line = this.lines.reduce((best, next) => (gapTo(next) < gapTo(best) ? next : best));
    const x = clientX - line.words.getBoundingClientRect().left;
    const box = nearestBox(line, x);
    const isHit = gapTo(line) === 0 && Math.max(box.left - x, x - box.right) < CLICK_REACH;
    return nearest || isHit ? box.index : null;
  }
}

/**
 * @param {Card} card
 * @param {Box} box
 * @returns {HTMLElement}
 */
function drawWord(card, { index, left, right, rtl }) {
  const { text, token } = card.words[index];
  const { doubt } = card.tokens[token];
  const title = doubt >= VISIBLE_DOUBT && `The model is ${percent(1 - doubt)} sure of this word`;
  const style = `left:${left}px;width:${right - left}px`;
  const names = card.words[index - 1]?.token === token ? "word piece" : "word";
  return el("span", { class: names, dir: rtl && "rtl", style, title }, text);
}

/**
 * @param {string} code
 * @param {Box} box
 */
function drawLetters(code, { left, right }) {
  return el("kbd", { class: "letters", style: `left:${(left + right) / 2}px` }, code);
}
