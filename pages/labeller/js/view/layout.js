// Where everything goes: words are spaced as in the text and wrap into lines, each under its arcs.

import { inLineOrder, isRightToLeft, wordDirections } from "../state/direction.js";

/** @import { Card, CardToken } from "../state/messages.js" */

/**
 * @typedef {object} Cell A token. It has several words where a span ends inside it.
 * @property {number} index
 * @property {CardToken} token
 * @property {{ index: number, width: number }[]} words
 * @property {boolean} isAttached Whether no space parts it from the token before.
 * @property {boolean} rtl
 * @property {number} width
 * @property {number} centre
 * @property {number} line
 *
 * @typedef {object} Arc
 * @property {number} dependent
 * @property {number} head
 * @property {number | null} from Nothing for a stub: a root, or a head on another line.
 * @property {number} to
 * @property {number} level
 *
 * @typedef {{ index: number, line: number, rtl: boolean, left: number, right: number }} Box
 * @typedef {{ arcs: Arc[], boxes: Box[] }} Line
 * @typedef {{ lines: Line[], boxes: Box[] }} Layout
 */

const SPACE = 8;
const NO_SPACE = 2;
const HEAD_OFFSET = 4;
const EARLIEST_BREAK = 0.85;

/**
 * @param {Card} card
 * @param {(word: string) => number} widthOf
 * @param {boolean} rtl
 * @returns {Cell[]}
 */
function cellsOf(card, widthOf, rtl) {
  const pieces = card.tokens.map((_, token) =>
    [...card.words.keys()].filter((index) => card.words[index].token === token),
  );
  const texts = pieces.map((own) => own.map((index) => card.words[index].text).join(""));
  const directions = wordDirections(texts, rtl);
  return card.tokens.map((token, index) => {
    const words = pieces[index].map((at) => ({ index: at, width: widthOf(card.words[at].text) }));
    const [first] = pieces[index];
    const isAttached = first > 0 && card.words[first - 1].end === card.words[first].start;
    const width = words.reduce((sum, word) => sum + word.width + NO_SPACE, -NO_SPACE);
    return { index, token, words, isAttached, rtl: directions[index], width, centre: 0, line: 0 };
  });
}

/** Place cells side by side, and return as many as fit in a line: at least one.
 * @param {Cell[]} cells
 * @param {number} width
 */
function fillLine(cells, width) {
  let edge = 0;
  for (const [at, cell] of cells.entries()) {
    const previous = cells[at - 1];
    if (previous) {
      const later = cell.index > previous.index ? cell : previous;
      edge += Math.abs(cell.index - previous.index) === 1 && later.isAttached ? NO_SPACE : SPACE;
    }
    cell.centre = edge + cell.width / 2;
    edge += cell.width;
    if (previous && edge > width) return cells.slice(0, at);
  }
  return cells;
}

/** How bad it is to start a line at a cell: by the arcs that this cuts, and for punctuation.
 * @param {Cell[]} cells
 * @param {number} at
 */
function breakCost(cells, at) {
  const cut = cells.filter(
    ({ index, token }) =>
      token.head >= 0 && token.relation !== "punct" && index < at !== token.head < at,
  );
  const { isAttached, token } = cells[at];
  return cut.length + (isAttached ? 5 : 0) + (token.relation === "punct" ? 2 : 0);
}

/**
 * @param {Cell[]} cells
 * @param {number} width
 * @param {boolean} rtl
 */
function wrap(cells, width, rtl) {
  const lines = [];
  for (let first = 0; first < cells.length; ) {
    let placed = fillLine(cells.slice(first), width);
    if (first + placed.length < cells.length) {
      /** @param {Cell} cell */
      const cost = (cell) => breakCost(cells, cell.index + 1);
      const last = placed
        .filter((cell) => cell.centre > EARLIEST_BREAK * width)
        .reduceRight((a, b) => (cost(b) < cost(a) ? b : a), placed[placed.length - 1]);
      placed = placed.slice(0, last.index + 1 - first);
    }
    fillLine(inLineOrder(placed, rtl), Infinity);
    for (const cell of placed) {
      cell.line = lines.length;
      if (rtl) cell.centre = width - cell.centre;
    }
    lines.push(placed);
    first += placed.length;
  }
  return lines;
}

/** Put each arc one level above the highest that it spans.
 *
 * An arc to another line would tangle with every other, so it is a stub.
 * @param {Cell[]} dependents
 * @param {Cell[]} cells
 */
function stackArcs(dependents, cells) {
  const arcs = dependents.map(({ index, token, centre, line }) => {
    const head = cells[token.head]?.line === line ? cells[token.head].centre : null;
    const from = head === null ? null : head + Math.sign(centre - head) * HEAD_OFFSET;
    const [left, right] = [Math.min(from ?? centre, centre), Math.max(from ?? centre, centre)];
    return { dependent: index, head: token.head, from, to: centre, left, right, level: 1 };
  });
  arcs.sort((first, second) => first.right - first.left - (second.right - second.left));
  for (const [at, arc] of arcs.entries()) {
    const below = arcs.slice(0, at).filter((one) => one.left < arc.right && arc.left < one.right);
    arc.level += Math.max(0, ...below.map((one) => one.level));
  }
  return arcs;
}

/** @param {Cell} cell */
function boxesOf({ words, rtl, line, centre, width }) {
  let left = centre - width / 2;
  return (rtl ? words.toReversed() : words).map((word) => {
    const box = { index: word.index, line, rtl, left, right: left + word.width };
    left += word.width + NO_SPACE;
    return box;
  });
}

/** Return the lines with their arcs, and each word's box.
 * @param {Card} card
 * @param {(word: string) => number} widthOf
 * @param {number} width
 * @param {boolean} withTree
 * @returns {Layout}
 */
export function layOut(card, widthOf, width, withTree) {
  const rtl = isRightToLeft(card.text);
  const cells = cellsOf(card, (word) => Math.min(widthOf(word), width), rtl);
  // Punctuation hangs from far-off heads, and its arcs would double the height of most trees.
  /** @param {Cell} cell */
  const hasArc = ({ token }) => withTree && token.relation && token.relation !== "punct";
  const lines = wrap(cells, width, rtl).map((own) => ({
    arcs: stackArcs(own.filter(hasArc), cells),
    boxes: own.flatMap(boxesOf).sort((first, second) => first.index - second.index),
  }));
  return { lines, boxes: lines.flatMap((line) => line.boxes) };
}

/**
 * @param {Line} line
 * @param {number} x
 */
export function nearestBox(line, x) {
  /** @param {Box} box */
  const distance = (box) => Math.max(box.left - x, x - box.right, 0);
  return line.boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best));
}

/** Return the word in the line above or below.
 * @param {Layout} layout
 * @param {number} index
 * @param {number} step
 */
export function wordBeyond({ lines, boxes }, index, step) {
  const box = boxes[index];
  const line = lines[box.line + step];
  return line ? nearestBox(line, (box.left + box.right) / 2).index : index;
}
