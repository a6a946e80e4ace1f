// Reads sentences with their right labels as JSON, and prints the keys for each as JSON.
// `python -m benchmarks.keys` runs it.

import { readFileSync } from "node:fs";
import { Desk } from "../../pages/labeller/js/state/desk.js";
import { press } from "../../pages/labeller/js/state/keys.js";
import { layOut, wordBeyond } from "../../pages/labeller/js/view/layout.js";
import { fewestKeys } from "./search.js";

/** @import { Card, SavedMarks } from "../../pages/labeller/js/state/messages.js" */

// The room for words in a window of 1366 pixels, and a letter's mean width there.
const LINE_WIDTH = 1010;
const LETTER_WIDTH = 9.7;

/** @type {{ letters: boolean, sentences: { card: Card, answer: SavedMarks }[] }} */
const { letters, sentences } = JSON.parse(readFileSync(0, "utf8"));
const unseen = () => {};

const found = sentences.map(({ card, answer }) => {
  const layout = layOut(card, (word) => LETTER_WIDTH * word.length, LINE_WIDTH, false);
  const options = { categories: [], guidelines: "" };
  const progress = { text: "", share: null };
  const desk = new Desk(
    { mode: "label", project: 1, cards: [card], progress, empty: ["", ""], options },
    unseen,
    {
      say: unseen,
      paint: unseen,
      paintDelivery: unseen,
      isWatched: false,
      wordBeyond: (index, step) => wordBeyond(layout, index, step),
      panels: {
        askForCategory: unseen,
        askForFlag: unseen,
        showKeys: unseen,
        showGuidelines: unseen,
      },
    },
  );
  desk.update(desk.data);
  desk.prefers.letters = letters;
  const { editor } = desk;
  if (!editor) throw new Error(`Sentence ${card.key} was not shown.`);
  /** @param {string[]} keys */
  const pressAll = (keys) => {
    for (const key of keys) {
      press(desk, key.replace("Shift+", "").toLowerCase(), { shiftKey: key.startsWith("Shift+") });
    }
  };
  return fewestKeys({ editor, press: pressAll, letters: letters ? editor.letters : [] }, answer);
});
console.log(JSON.stringify(found));
