import assert from "node:assert/strict";
import { test } from "node:test";
import { press } from "../../../../pages/labeller/js/state/keys.js";
import { card, span, TestDesk } from "./desks.js";

const WARM = span("warm", "OPINION");
const KINDLY = span("kindly", "OPINION");

/** A desk that has saved "warm" and "kindly", and gone back to them. */
function goneBack() {
  const desk = new TestDesk([card(), card({ key: 2 })]);
  desk.type("warm", "kindly");
  desk.press("Enter");
  const [first] = desk.items;
  desk.answer();
  desk.press("b");
  return { desk, first };
}

/**
 * @param {number | null} model
 * @param {number | null} source
 * @param {string} term
 */
function suggesting(model, source, term) {
  const spans = [span(term, "OPINION", "suggested")];
  return card({ spans, shown: { ...card().shown, model, source } });
}

test("a held Enter saves one sentence", () => {
  const desk = new TestDesk([card(), card({ key: 2 })]);
  for (const repeat of [false, true, true]) press(desk, "enter", { repeat });
  assert.deepEqual([desk.items.length, desk.current.card.key], [1, 2]);
});

test("accepted suggestions are marks on Back, and going on saves nothing more", () => {
  const desk = new TestDesk([suggesting(7, null, "warm")]);
  desk.press("Enter", "b");
  assert.deepEqual(desk.current.spans, [{ ...WARM, open: true }]);
  desk.press("Enter");
  assert.equal(desk.items.length, 1);
});

test("a correction names the state that it was made on", () => {
  const { desk, first } = goneBack();
  assert.deepEqual([first.shown.seen, first.shown.start?.spans, first.follows], [[7, 0], [], []]);
  desk.type("smiled");
  desk.press("Enter");
  const [second] = desk.items;
  assert.deepEqual([second.shown.start?.spans, second.follows], [first.spans, [first.uid]]);
});

test("a correction of a refused save starts where that one did", () => {
  const desk = new TestDesk([card()]);
  desk.type("warm");
  desk.press("Enter");
  desk.answer({ saved: [], refused: { [desk.items[0].uid]: "No." } });
  desk.press("b");
  desk.type("kindly");
  desk.press("Enter");
  assert.deepEqual(
    desk.items.map((item) => [item.spans.length, item.shown.start?.spans, item.follows]),
    [[2, [], []]],
  );
});

test("Back shows what was removed elsewhere as removed, and the next save starts there", () => {
  const { desk } = goneBack();
  assert.deepEqual(desk.messages.at(-1)?.reopening, [1, 1]);
  const fresh = card({ spans: [KINDLY], shown: { ...card().shown, seen: [9, 0] } });
  desk.answer({ reopened: [1, fresh] });
  assert.deepEqual([desk.terms, desk.reopening], [["kindly"], null]);
  desk.current.changedAt = -Infinity;
  desk.type("STAFF");
  desk.press("Enter");
  assert.deepEqual([desk.items[0].spans.length, desk.items[0].shown.seen], [2, [9, 0]]);
});

test("the server's answer to Back undoes no edit that was quicker", () => {
  const { desk } = goneBack();
  desk.type("STAFF");
  desk.answer({ reopened: [1, card({ spans: [KINDLY] })] });
  assert.deepEqual(desk.terms, ["warm", "STAFF", "kindly"]);
});

test("Enter settles no dispute until a side is chosen, or neither expressly", () => {
  const versions = [WARM, KINDLY].map((one) => ({ ...card({ spans: [one] }), name: "" }));
  const disputes = [1, 2].map((key) => card({ key, versions, disputed: true, missing: [] }));
  const desk = new TestDesk(disputes, "adjudicate");
  desk.press("Enter", "Enter", "1", "z", "Enter");
  assert.equal(desk.items.length, 0);
  assert.equal(desk.override?.caption, "Keep only what is agreed");
  desk.press("2", "Enter", "Shift+Enter");
  assert.deepEqual(
    desk.items.map((item) => `${item.spans.length} ${item.untouched}`),
    ["1 false", "0 false"],
  );
});

test("Enter on an untouched sentence says nothing of what nobody looked for", () => {
  const aspectsOnly = card({ spans: [span("soup", "ASPECT", "given")], missing: ["OPINION"] });
  const unlinked = card({ spans: [span("soup", "ASPECT"), WARM], missing: [], asks: ["links"] });
  for (const [one, caption] of new Map([
    [card(), "It has no terms"],
    [aspectsOnly, "It has no opinions"],
    [unlinked, "They are right"],
  ])) {
    const desk = new TestDesk([one], "edit");
    desk.press("Enter", "Enter");
    assert.deepEqual([desk.items.length, desk.override?.caption], [0, caption]);
    desk.press("Shift+Enter");
    assert.equal(desk.items[0].untouched, false);
  }
});

test("Enter accepts a prediction that was opened to be corrected", () => {
  const desk = new TestDesk([suggesting(7, null, "warm")], "edit");
  desk.press("Enter");
  assert.equal(desk.items[0].untouched, false);
});

test("the sentence in hand keeps its suggestions only against a later model", () => {
  const desk = new TestDesk([suggesting(7, null, "warm")]);
  /** @param {ReturnType<typeof card>} next */
  const deal = (next) => {
    desk.update({ ...desk.data, cards: [next] });
    return desk.terms;
  };
  assert.deepEqual(deal(suggesting(8, null, "kindly")), ["warm"]);
  assert.deepEqual(deal(suggesting(null, 3, "smiled")), ["smiled"]);
  assert.deepEqual(deal(suggesting(8, null, "kindly")), ["kindly"]);
  assert.deepEqual(deal(card()), []);
  desk.press("Enter");
  assert.equal(desk.items.length, 0);
});
