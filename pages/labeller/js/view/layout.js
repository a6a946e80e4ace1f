// Where everything goes: words wrap into rows, and each row stacks its own arcs.

import { inLineOrder, isRightToLeft, wordDirections } from "../state/direction.js";

const WORD_GAP = 14;
const PIECE_GAP = 10;
const NARROWEST_WORD = 16;
const ARC_LABEL_MARGIN = 24;
const HEAD_OFFSET = 5;
const LONGEST_NAMED_HEAD = 14;
const EARLIEST_BREAK = 0.75;

/** Group the words by token. A token has several where a span ends inside it. */
function cellsOf(card, measure, width, rtl) {
  const cells = card.tokens.map((token, index) => ({ token, index, words: [] }));
  card.words.forEach((word, index) => {
    const textWidth = Math.min(Math.max(measure.word(word.text), NARROWEST_WORD), width - WORD_GAP);
    cells[word.token].words.push({ index, width: textWidth });
  });
  const texts = cells.map((cell) => cell.words.map(({ index }) => card.words[index].text).join(""));
  const directions = wordDirections(texts, rtl);
  for (const cell of cells) {
    cell.text = texts[cell.index];
    cell.rtl = directions[cell.index];
    const gaps = PIECE_GAP * (cell.words.length - 1);
    cell.textWidth = cell.words.reduce((sum, word) => sum + word.width, gaps);
    cell.width = Math.max(cell.textWidth, measure.tag(cell.token.pos) - WORD_GAP / 2);
  }
  return cells;
}

/** How far apart two neighbours must be for the label of an arc between them to fit. */
function roomForArc(left, right, measure) {
  const dependent = [left, right].find(
    (cell) => cell.token.head === (cell === left ? right : left).index,
  );
  if (!dependent || dependent.token.relation === "punct") return 0;
  return measure.relation(dependent.token.relation) + ARC_LABEL_MARGIN;
}

/** Place cells from `first` on, and return as many as fit in a row: at least one. */
function fillRow(cells, first, measure, width) {
  const placed = [];
  for (const cell of cells.slice(first)) {
    const previous = placed.at(-1);
    const reach = (cell.width + WORD_GAP) / 2;
    const beside = previous && (previous.width + WORD_GAP) / 2 + reach;
    cell.centre = previous
      ? previous.centre + Math.max(beside, roomForArc(previous, cell, measure))
      : reach;
    if (previous && cell.centre + reach > width) break;
    placed.push(cell);
  }
  return placed;
}

/** How bad it is to start a row at a cell: by the arcs that this cuts, and for punctuation. */
function breakCost(cells, at) {
  const isCut = ({ index, token }) =>
    token.head >= 0 && token.relation !== "punct" && index < at !== token.head < at;
  return cells.filter(isCut).length + (cells[at].token.relation === "punct" ? 2 : 0);
}

function wrap(cells, measure, width, rtl) {
  const rows = [];
  for (let first = 0; first < cells.length; first += rows.at(-1).cells.length) {
    let placed = fillRow(cells, first, measure, width);
    if (first + placed.length < cells.length) {
      const cost = (cell) => breakCost(cells, cell.index + 1);
      const last = placed
        .filter((cell) => cell.centre > EARLIEST_BREAK * width)
        .reduceRight((best, cell) => (cost(cell) < cost(best) ? cell : best), placed.at(-1));
      placed = placed.slice(0, last.index + 1 - first);
    }
    fillRow(inLineOrder(placed, rtl), 0, measure, Infinity);
    for (const cell of placed) {
      cell.row = rows.length;
      if (rtl) cell.centre = width - cell.centre;
    }
    rows.push({ cells: placed });
  }
  return rows;
}

/** An arc to another row would tangle with every other, so it is a stub that names its head. */
function arcTo(cell, cells, measure, width) {
  const { relation, head } = cell.token;
  const arc = { dependent: cell.index, head, to: cell.centre, label: relation };
  if (cells[head]?.row === cell.row) {
    const from = cells[head].centre + Math.sign(cell.centre - cells[head].centre) * HEAD_OFFSET;
    const [left, right] = [Math.min(from, arc.to), Math.max(from, arc.to)];
    return { ...arc, from, left, right, middle: (left + right) / 2 };
  }
  if (cells[head]) {
    const name = [...cells[head].text].slice(0, LONGEST_NAMED_HEAD).join("");
    arc.label = `${relation} of “${name}” ${head < cell.index ? "↑" : "↓"}`;
  }
  const half = measure.relation(arc.label) / 2 + 4;
  const middle = Math.max(half, Math.min(cell.centre, width - half));
  return { ...arc, from: null, left: middle - half, right: middle + half, middle };
}

/** Put each arc one level above the highest that it spans. Stubs go on top. */
function stack(arcs) {
  const size = (arc) => (arc.from === null ? Number.MAX_VALUE : arc.right - arc.left);
  const placed = [];
  for (const arc of arcs.toSorted((first, second) => size(first) - size(second))) {
    const below = placed.filter((other) => other.left < arc.right && arc.left < other.right);
    placed.push({ ...arc, level: 1 + Math.max(0, ...below.map((other) => other.level)) });
  }
  return placed;
}

function boxesOf(cell) {
  let left = cell.centre - cell.textWidth / 2;
  return (cell.rtl ? cell.words.toReversed() : cell.words).map(({ index, width }) => {
    const box = { index, row: cell.row, rtl: cell.rtl, left, right: left + width };
    left += width + PIECE_GAP;
    return box;
  });
}

/** Return the rows, with their cells and arcs, and each word's box. */
export function layOut(card, measure, width, withTree) {
  const rtl = isRightToLeft(card.text);
  const cells = cellsOf(card, measure, width, rtl);
  const rows = wrap(cells, withTree ? measure : { relation: () => -Infinity }, width, rtl);
  // Punctuation hangs from far-off heads, and its arcs would double the height of most trees.
  const drawn = ({ token }) => withTree && token.relation && token.relation !== "punct";
  for (const row of rows) {
    row.arcs = stack(row.cells.filter(drawn).map((at) => arcTo(at, cells, measure, width)));
    row.levels = Math.max(0, ...row.arcs.map((arc) => arc.level));
    row.boxes = row.cells.flatMap(boxesOf).sort((first, second) => first.index - second.index);
  }
  return { rows, boxes: rows.flatMap((row) => row.boxes) };
}

export function nearestBox(row, x) {
  const distance = (box) => Math.max(box.left - x, x - box.right, 0);
  return row.boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best));
}
