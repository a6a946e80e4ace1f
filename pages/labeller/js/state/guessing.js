// Suggests a polarity for a row that a person has just made, with no call to the server.

import { wordsUnder } from "./spans.js";

/** @import { Card, CardQuad, Polarity } from "./messages.js" */

const TELLING = 0.25;

/** @param {CardQuad} quad */
function placeOf({ aspect, opinion }) {
  return (opinion ?? aspect)?.[0] ?? 0;
}

/** The strongest leaning among some tokens, if any tells.
 * @param {Card["leanings"] & {}} leanings
 */
function strongest(leanings) {
  const telling = leanings.filter((one) => one !== null).filter((one) => one[1] >= TELLING);
  return telling.sort((first, second) => second[1] - first[1])[0]?.[0];
}

/** Go by the opinion's own words, else by the nearest row, else by the whole sentence.
 * @param {Card} card
 * @param {CardQuad} quad
 * @param {CardQuad[]} rows
 * @returns {Polarity | null}
 */
export function guessPolarity(card, quad, rows) {
  const { leanings } = card;
  if (!leanings) return null;
  const [start, end] = quad.opinion ?? [0, 0];
  /** @type {number[]} */
  const words = wordsUnder(card, { start, end });
  /** @param {CardQuad} row */
  const distance = (row) => Math.abs(placeOf(row) - placeOf(quad));
  const [nearest] = rows.filter((row) => row.polarity).sort((a, b) => distance(a) - distance(b));
  const own = strongest(words.map((index) => leanings[card.words[index].token]));
  return own ?? nearest?.polarity ?? strongest(leanings) ?? "positive";
}
