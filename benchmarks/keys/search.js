// Finds the fewest keys that turn a sentence's suggestions into its right labels.
//
// It presses keys on the real editor. A beam search over edits, with every way of getting the
// cursor to each edit, stands for an annotator who sees the answer and never slips.

/** @import { Editor } from "../../pages/labeller/js/state/editor.js" */
/** @import { SavedQuad, SavedSpan } from "../../pages/labeller/js/state/messages.js" */

/**
 * @typedef {{ spans: SavedSpan[], quads: SavedQuad[] }} Answer
 * @typedef {string[]} Keys "Shift+" before a key holds Shift down.
 * @typedef {{ keys: Keys, place: ReturnType<typeof placeOf> }} Way
 * @typedef {object} Keyboard
 * @property {Editor} editor
 * @property {(keys: Keys) => void} press
 * @property {string[]} letters Each word's letters, if they are shown.
 */

const BEAM = 4;
const MOST_IDLE_ROUNDS = 4;
const MOVES = [
  ..."ArrowLeft ArrowRight Shift+ArrowLeft Shift+ArrowRight ArrowUp ArrowDown".split(" "),
  ..."Home End [ ] Escape n Shift+n".split(" "),
];
const ROW_EDITS = "x + - 0 l Shift+l r".split(" ");

/** @param {Editor} editor */
function placeOf({ draft, selection, latest, rows }) {
  return { state: draft.state, selection, latest, chosenId: rows.chosenId };
}

/** @param {Keyboard} keyboard @param {Way} from @param {Keys} keys @returns {Way} */
function follow({ editor, press }, from, keys) {
  const { state, selection, latest, chosenId } = from.place;
  Object.assign(editor, { selection, latest, typed: "" });
  Object.assign(editor.draft, { state, past: [] });
  editor.rows.chosenId = chosenId;
  press(keys);
  return { keys: [...from.keys, ...keys], place: placeOf(editor) };
}

/** @param {Editor} editor */
function cursorOf({ selection, rows, target }) {
  const row = rows.chosen ? rows.all.indexOf(rows.chosen) : null;
  return `${selection?.anchor} ${selection?.head} ${row} ${target?.start}`;
}

/** How many spans and rows are wrong or missing. @param {Editor} editor @param {Answer} answer */
function mistakes({ draft }, answer) {
  /** @type {<T>(mine: T[], right: T[], name: (one: T) => string) => number} */
  const unmatched = (mine, right, name) => {
    const [first, second] = [new Set(mine.map(name)), new Set(right.map(name))];
    return 2 * new Set([...first, ...second]).size - first.size - second.size;
  };
  /** @type {SavedQuad[]} */
  const quads = draft.statedQuads();
  const spans = unmatched(
    draft.spans,
    answer.spans,
    (one) => `${one.start}-${one.end}${one.label}`,
  );
  const links = unmatched(quads, answer.quads, (one) => `${one.aspect} ${one.opinion}`);
  const rows = unmatched(
    quads,
    answer.quads,
    (one) => `${one.aspect} ${one.opinion}${one.polarity}`,
  );
  return 2.5 * spans + 0.5 * links + 0.5 * rows;
}

/** Return each edit worth trying from a state, by the shortest way to its place.
 * @param {Keyboard} keyboard @param {Way} start @param {Answer} answer */
function editsFrom(keyboard, start, answer) {
  const { editor } = keyboard;
  /** @type {[Way, Keys][]} */
  const edits = [[start, ["c"]]];
  const visited = new Set();
  const subjects = new Set();
  /** @type {[Way, Keys][][]} Moves to try, by how many keys they would bring the way to. */
  const steps = [[[start, []]]];
  /** @param {Way} way @param {Keys} keys */
  const plan = (way, keys) => {
    const length = way.keys.length + keys.length - start.keys.length;
    steps[length] ??= [];
    steps[length].push([way, keys]);
  };
  for (const digit of "123456789") plan(start, [digit]);
  for (const step of steps) {
    for (const [from, keys] of step ?? []) {
      const way = follow(keyboard, from, keys);
      const { selection, extent } = editor.selection ? editor : { selection: null, extent: null };
      const isOneWord = selection?.anchor === selection?.head;
      const right = answer.spans.find(
        (span) => extent && span.start <= extent.start && extent.end <= span.end,
      );
      const cursor = cursorOf(editor);
      if (visited.has(cursor) || !(isOneWord || right)) continue;
      visited.add(cursor);
      const isOnSpan = selection && isOneWord && editor.spanOn(selection.head);
      const isWhole = right?.start === extent?.start && right?.end === extent?.end;
      if (right && isWhole) edits.push([way, [right.label[0].toLowerCase()]]);
      const subject = editor.rows.chosen ?? editor.target;
      if ((!selection || isOnSpan || editor.rows.chosen) && !subjects.has(subject)) {
        subjects.add(subject);
        for (const key of ROW_EDITS) edits.push([way, [key]]);
      }
      for (const key of MOVES) plan(way, [key]);
    }
  }
  follow(keyboard, start, []);
  for (const [index, code] of keyboard.letters.entries()) {
    const word = editor.card.words[index];
    const right = answer.spans.find((span) => span.start <= word.start && word.end <= span.end);
    const label = (right ?? editor.spanOn(index))?.label;
    const shift = label === "ASPECT" ? "Shift+" : "";
    if (label) edits.push([start, [...code].map((letter) => shift + letter)]);
  }
  return edits;
}

/** Return the keys, Enter included, or null if none were found.
 * @param {Keyboard} keyboard @param {Answer} answer @returns {Keys | null} */
export function fewestKeys(keyboard, answer) {
  const { editor } = keyboard;
  if (!mistakes(editor, answer)) return ["Enter"];
  /** @type {Keys | null} */
  let best = null;
  /** @type {Way[]} */
  let beam = [{ keys: [], place: placeOf(editor) }];
  const fewestTo = new Map();
  let fewestMistakes = Infinity;
  for (let idle = 0; idle < MOST_IDLE_ROUNDS && beam.length; idle++) {
    const reached = new Map();
    for (const [from, keys] of beam.flatMap((way) => editsFrom(keyboard, way, answer))) {
      if (best && from.keys.length + keys.length >= best.length) continue;
      const way = follow(keyboard, from, keys);
      const name = `${editor.draft.content} ${editor.rows.all.length} ${cursorOf(editor)}`;
      if (way.place.state === from.place.state || fewestTo.get(name) <= way.keys.length) continue;
      fewestTo.set(name, way.keys.length);
      const left = mistakes(editor, answer);
      if (left < fewestMistakes) [fewestMistakes, idle] = [left, -1];
      if (left) reached.set(name, { way, left, promise: way.keys.length + 1.5 * left });
      else best = way.keys;
    }
    const ranked = [...reached.values()]
      .filter(({ way }) => !best || way.keys.length + 1 < best.length)
      .sort((first, second) => first.promise - second.promise);
    // A word far from the cursor never looks promising, so the most finished go on too.
    const furthest = ranked.toSorted((first, second) => first.left - second.left);
    const kept = new Set([...ranked.slice(0, BEAM), ...furthest.slice(0, BEAM / 2)]);
    beam = [...kept].map(({ way }) => way);
  }
  return best && [...best, "Enter"];
}
