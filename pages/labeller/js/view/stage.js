// The sentence under its tree. Words and arcs are drawn once; spans and lights on every change.

import { drawArcs } from "./arcs.js";
import { drawBand, drawSelection, percent } from "./bands.js";
import { el, setChildren } from "./dom.js";
import { drawLane } from "./lanes.js";
import { layOut, nearestBox } from "./layout.js";
import { isLink, linkPath, touches } from "../state/quads.js";
import { VISIBLE_DOUBT } from "../state/spans.js";

const ROOMY = { fontSize: 23, levelHeight: 17 };
const COMPACT = { fontSize: 19, levelHeight: 14 };
// The first line of words stays at one height for most sentences, so the eye need not hunt.
const RESERVED_HEIGHT = 114;
const MOST_STEADY_ROWS = 2;
const LANE_GUTTER = 112;

export class Stage {
  constructor({ steady, editable, onAdopt }) {
    this.editable = editable;
    this.steady = steady;
    this.onAdopt = onAdopt;
    this.element = el("div", { class: "rows" });
    this.ruler = document.createElement("canvas").getContext("2d");
    this.rows = [];
  }

  measurer(fontSize) {
    const family = getComputedStyle(this.element).fontFamily;
    const using = (font) => (text) => {
      this.ruler.font = `${font} ${family}`;
      return this.ruler.measureText(text).width;
    };
    return { word: using(`${fontSize}px`), tag: using("600 10px"), relation: using("11px") };
  }

  draw(card, withTree) {
    this.card = card;
    this.gutter = card.versions.length ? LANE_GUTTER : 0;
    const width = Math.max(this.element.clientWidth - this.gutter, 120);
    const [roomy, compact] = [ROOMY, COMPACT].map((scale) => {
      const measure = this.measurer(scale.fontSize);
      return { scale, measure, layout: layOut(card, measure, width, withTree) };
    });
    const fits = roomy.layout.rows.length <= Math.min(compact.layout.rows.length, MOST_STEADY_ROWS);
    const { scale, measure, layout } = fits ? roomy : compact;
    this.boxes = layout.boxes;
    this.words = [];
    const steady = this.steady && layout.rows.length <= MOST_STEADY_ROWS;
    this.rows = layout.rows.map((row, index) => {
      const height = steady && index === 0 ? RESERVED_HEIGHT : 0;
      return this.drawRow(row, drawArcs(row, height, scale.levelHeight, measure));
    });
    this.element.style.setProperty("--word-size", `${scale.fontSize}px`);
    this.element.style.setProperty("--gutter", `${this.gutter}px`);
    setChildren(
      this.element,
      this.rows.map((row) => row.element),
    );
    this.arcs = [...this.element.querySelectorAll("[data-dependent]")];
  }

  drawRow(row, arcs) {
    const bands = el("div", { class: "bands" });
    const tags = row.cells.map(({ token, centre }) =>
      el("span", { class: "pos", style: `left:${centre}px` }, token.pos),
    );
    const words = row.boxes.map((box) => this.drawWord(box));
    const line = el("div", { class: "words" }, bands, words, tags);
    const lanes = el("div", { class: "lanes" });
    return { ...row, bands, line, lanes, element: el("div", { class: "row" }, arcs, line, lanes) };
  }

  drawWord(box) {
    const { text, token } = this.card.words[box.index];
    const { doubt } = this.card.tokens[token];
    const doubtful = doubt >= VISIBLE_DOUBT;
    this.words[box.index] = el(
      "span",
      {
        class: doubtful ? "word doubtful" : "word",
        dir: box.rtl && "rtl",
        style: `left:${box.left}px;width:${box.right - box.left}px;--doubt:${doubt}`,
        title: doubtful && `The model is ${percent(1 - doubt)} sure of this word`,
      },
      text,
    );
    return this.words[box.index];
  }

  /** Draw the spans, the selection and the lanes. */
  paint(editor, pen) {
    const { card, draft } = editor;
    const { quads } = draft;
    const active = this.editable ? editor.rows.active : [];
    const target = card.asks.length > 0 && !editor.rows.chosen && editor.target;
    const look = (span) => {
      const own = quads.filter((quad) => touches(quad, span));
      const agree = own.every((quad) => quad.polarity === own[0].polarity);
      const targeted = span === target || own.some((quad) => active.includes(quad));
      return { locked: draft.isLocked(span), targeted, polarity: agree && own[0]?.polarity };
    };
    const adopted = card.versions.map((version) => draft.matches(version));
    for (const row of this.rows) {
      setChildren(
        row.bands,
        draft.spans.map((span) => drawBand(card, row, span, look(span))),
        editor.selection && drawSelection(card, row, editor.extent, pen),
      );
      const lane = { isLast: row === this.rows.at(-1), onAdopt: this.onAdopt };
      setChildren(
        row.lanes,
        adopted.map((isAdopted, index) => drawLane(card, row, index, { ...lane, isAdopted })),
      );
    }
    this.light(editor);
  }

  /** Light a row's path through the tree, or else the pointed word's head and dependents. */
  light(editor) {
    const { card, rows } = editor;
    const at = editor.pointed ?? editor.selection?.head ?? null;
    const span = editor.spanOn(at);
    const onRows = rows.chosen || span || (at === null && this.editable);
    const quads = rows.pointed ? [rows.pointed] : onRows ? rows.active : [];
    const paths = quads.filter(isLink).map((link) => linkPath(card, link));
    const focus = at === null || paths.length ? null : card.words[at].token;
    const roleOf = (token) => {
      if (paths.some((path) => path.includes(token))) return "path";
      if (focus === null) return "";
      if (token === focus) return "pointed";
      if (token === card.tokens[focus].head) return "head";
      return card.tokens[token].head === focus ? "dependent" : "";
    };
    this.words.forEach((word, index) => {
      word.dataset.lit = roleOf(card.words[index].token);
      word.classList.toggle("markable", index === editor.pointed && !span);
    });
    for (const arc of this.arcs) {
      const [head, dependent] = [Number(arc.dataset.head), Number(arc.dataset.dependent)];
      const onPath = paths.some((path) => path.includes(head) && path.includes(dependent));
      const role = dependent === focus ? "head" : head === focus ? "dependent" : "";
      arc.dataset.lit = onPath ? "path" : role;
    }
  }

  /** Return the word at a point. A drag takes the nearest one, wherever the pointer strays. */
  wordAt({ clientX, clientY }, nearest) {
    const gapTo = (row) => {
      const { top, bottom } = row.line.getBoundingClientRect();
      return Math.max(top - clientY, clientY - bottom, 0);
    };
    if (!this.rows.length) return null;
    const row = this.rows.reduce((best, next) => (gapTo(next) < gapTo(best) ? next : best));
    const x = clientX - row.line.getBoundingClientRect().left;
    const box = nearestBox(row, x);
    const hit = gapTo(row) === 0 && Math.max(box.left - x, x - box.right) < 24;
    return nearest || hit ? box.index : null;
  }

  /** Return the word in the row above or below. */
  wordBeyond(index, step) {
    const box = this.boxes[index];
    const row = this.rows[box.row + step];
    return row ? nearestBox(row, (box.left + box.right) / 2).index : index;
  }

  reveal(index) {
    this.words[index]?.scrollIntoView({ block: "nearest" });
  }
}
