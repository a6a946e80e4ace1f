import assert from "node:assert/strict";
import { test } from "node:test";
import { keyName, press } from "../../../../pages/labeller/js/state/keys.js";
import { lettersFor } from "../../../../pages/labeller/js/state/letters.js";
import { card, span, suggestedRow, TestDesk } from "./desks.js";

/** @import { Card, Part } from "../../../../pages/labeller/js/state/messages.js" */

/** @type {Part[]} */
const TRIPLETS = ["links", "polarities"];
const SOUP = span("onion soup", "ASPECT", "suggested");
const WARM = span("warm", "OPINION", "suggested");

/** @param {number} length */
function cardOf(length) {
  return card({ text: Array.from({ length }, (_, index) => `word${index}`).join(" ") });
}

test("the cursor moves, extends, marks, removes and undoes", () => {
  const desk = new TestDesk([card()]);
  desk.press("ArrowRight", "ArrowRight", "Shift+ArrowRight", "a", "End", "ArrowLeft", "o");
  assert.deepEqual(desk.terms, ["ONION SOUP", "kindly"]);
  desk.press("[", "Delete");
  assert.deepEqual(desk.terms, ["kindly"]);
  desk.press("z", "z", "Shift+z");
  assert.deepEqual(desk.terms, ["ONION SOUP", "kindly"]);
});

test("each of 196 words is marked within three keys", () => {
  const desk = new TestDesk([cardOf(196)]);
  for (const [index, code] of desk.current.letters.entries()) {
    assert.ok(code.length <= 2);
    desk.press("j", ...code);
    assert.deepEqual(desk.terms, [`word${index}`]);
    desk.press("z", "j");
  }
});

test("no word's code begins another's, however long the sentence", () => {
  for (const length of [0, 1, 14, 15, 28, 197, 900]) {
    const codes = lettersFor(cardOf(length)).sort();
    assert.equal(codes.length, length);
    assert.ok(codes.every((code, at) => !codes[at + 1]?.startsWith(code)));
  }
});

test("letters grow, join, trim, relabel and remove spans", () => {
  const desk = new TestDesk([card()]);
  desk.type("was", "warm", "SOUP", "ONION");
  assert.deepEqual(desk.terms, ["ONION SOUP", "was", "warm"]);
  desk.type("not");
  assert.deepEqual(desk.terms, ["ONION SOUP", "was not warm"]);
  desk.type("was", "soup");
  assert.deepEqual(desk.terms, ["onion soup", "not warm"]);
  desk.type("onion", "soup");
  assert.deepEqual(desk.terms, ["not warm"]);
});

test("a letter neither changes nor joins a given span", () => {
  const desk = new TestDesk([card({ spans: [span("soup", "ASPECT", "given")] })]);
  desk.type("SOUP", "soup", "ONION");
  assert.deepEqual(desk.terms, ["ONION", "SOUP"]);
});

test("a held letter acts once, and a wrong second letter does nothing else", () => {
  const desk = new TestDesk([cardOf(40)]);
  const { letters } = desk.current;
  desk.press("j", letters[0]);
  press(desk, letters[0], { repeat: true });
  desk.press(letters[39][0], "s");
  assert.deepEqual([desk.terms, desk.items, desk.current.typed], [["word0"], [], ""]);
});

test("an added opinion comes linked, with its words' polarity or else its neighbour's", () => {
  /** @type {Card["leanings"]} */
  const leanings = card().words.map(({ text }) => (text === "warm" ? ["negative", 0.8] : null));
  const desk = new TestDesk([card({ asks: TRIPLETS, leanings })]);
  desk.type("SOUP", "warm");
  assert.deepEqual(desk.rows, ["soup → warm, negative"]);
  assert.ok("polarity" in desk.current.rows.all[0].suggested);
  desk.press("0");
  desk.type("kindly", "STAFF");
  assert.deepEqual(desk.rows, ["soup → warm, neutral", "staff → kindly, neutral"]);
});

test("on a blind sentence no polarity is guessed, and Enter asks for it", () => {
  const desk = new TestDesk([card({ asks: TRIPLETS })]);
  desk.type("SOUP", "warm");
  desk.press("Enter");
  assert.deepEqual([desk.rows, desk.items], [["soup → warm"], []]);
});

test("the polarity that a row has is confirmed, however often it is pressed", () => {
  const quads = [suggestedRow(SOUP, WARM, "negative")];
  const desk = new TestDesk([card({ asks: TRIPLETS, spans: [SOUP, WARM], quads, linked: true })]);
  for (const _ of [1, 2, 3]) {
    desk.press("-");
    assert.deepEqual(desk.rows, ["onion soup → warm, negative"]);
    assert.deepEqual(desk.current.rows.all[0].suggested, { link: 0.9 });
  }
});

test("choosing a quad's row opens no list of categories", () => {
  const quads = [suggestedRow(SOUP, WARM, "negative")];
  const asks = [...TRIPLETS, /** @type {Part} */ ("categories")];
  const desk = new TestDesk([card({ asks, spans: [SOUP, WARM], quads, linked: true })]);
  desk.press("1", "+");
  assert.deepEqual([desk.rows, desk.opened], [["onion soup → warm, positive"], []]);
  desk.press("e");
  assert.deepEqual(desk.opened, ["category"]);
});

test("a key is known by its Latin letter, or else by its place", () => {
  const presses = [
    ["ф", "KeyA", "a"], // Russian
    ["х", "BracketLeft", "["],
    [";", "KeyQ", "q"], // Greek
    ["لا", "KeyB", "b"], // Arabic
    ["٢", "Digit2", "2"],
    ["Process", "KeyO", "o"], // An input method
    ["a", "KeyQ", "a"], // French
    ["?", "KeyM", "?"],
    ["o", "KeyS", "o"], // Dvorak
    ["@", "Digit2", "@"],
    ["Enter", "Enter", "enter"],
  ];
  for (const [key, code, name] of presses) {
    assert.equal(keyName({ key, code, shiftKey: false }), name);
  }
  assert.equal(keyName({ key: "Щ", code: "KeyO", shiftKey: true }), "o");
  assert.equal(keyName({ key: "؟", code: "Slash", shiftKey: true }), "?");
});

test("any run of keys leaves spans apart, and each row's ends marked", () => {
  const keys = [..."jaaooxcuz+-0lirn12[]dghkm", "ArrowRight", "ArrowRight", "ArrowLeft", "Escape"];
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const quads = [suggestedRow(SOUP, WARM, "negative")];
  const leanings = card().words.map(() => null);
  const spans = [SOUP, WARM, span("staff", "ASPECT", "given")];
  for (let run = 0; run < 100; run++) {
    const desk = new TestDesk([card({ asks: TRIPLETS, spans, quads, linked: true, leanings })]);
    for (let step = 0; step < 40; step++) {
      desk.press((random() < 0.3 ? "Shift+" : "") + keys[Math.floor(random() * keys.length)]);
      const { marks } = desk.current;
      assert.ok(marks.spans.every((one, at) => !at || marks.spans[at - 1].end <= one.start));
      const marked = marks.spans.map((one) => `${one.label} ${one.start},${one.end}`);
      for (const { aspect, opinion } of marks.quads) {
        assert.ok(!aspect || marked.includes(`ASPECT ${aspect}`));
        assert.ok(!opinion || marked.includes(`OPINION ${opinion}`));
      }
    }
  }
});
