// A letter or two for each word, so that a key can mark it as a click would.

import { overlap, VISIBLE_DOUBT } from "./spans.js";

/** @import { Card } from "./messages.js" */

// No key that is needed in the middle of a sentence is among them.
const LETTERS = "cdghkmnpqtuvwy";
const VERSION_KEYS = /[km]/g;
const CONTENT_WORDS = ["ADJ", "ADV", "NOUN", "PROPN", "VERB"];

/** Return `count` of the shortest codes, none of which begins another.
 * @param {string} alphabet
 * @param {number} count
 */
function shortestCodes(alphabet, count) {
  const codes = [...alphabet];
  while (codes.length < count) {
    const at = codes.findLastIndex((code) => code.length === codes[0].length);
    const [stem] = codes.splice(at, 1);
    codes.push(...[...alphabet].map((letter) => stem + letter));
  }
  return codes.slice(0, count);
}

/** How likely a word is to need marking or unmarking.
 * @param {Card} card
 * @param {number} index
 */
function likelihood(card, index) {
  const word = card.words[index];
  const { doubt, pos } = card.tokens[word.token];
  const isSuggested = card.spans.some((span) => span.origin !== "given" && overlap(span, word));
  if (isSuggested || doubt >= VISIBLE_DOUBT) return 2 + doubt;
  if (!/[\p{L}\p{N}]/u.test(word.text)) return -1;
  return (pos ? CONTENT_WORDS.includes(pos) : word.text.length > 3) ? 1 + doubt : doubt;
}

/** Return each word's code. The likeliest words get the shortest.
 * @param {Card} card
 */
export function lettersFor(card) {
  const alphabet = card.versions.length ? LETTERS.replace(VERSION_KEYS, "") : LETTERS;
  const codes = shortestCodes(alphabet, card.words.length);
  const likelihoods = card.words.map((_, index) => likelihood(card, index));
  const ranked = [...card.words.keys()].sort((a, b) => likelihoods[b] - likelihoods[a]);
  /** @type {string[]} */
  const letters = [];
  for (const [rank, index] of ranked.entries()) letters[index] = codes[rank];
  return letters;
}
