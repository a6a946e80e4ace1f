// Which way words run. It is told from the letters, so a quotation in another script is right too.

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const LETTER = /\p{L}/u;
const DIGIT = /\p{N}/u;

/** Return true or false by the first letter, or null if there is none. */
function ownDirection(text) {
  const letter = LETTER.exec(text);
  return letter && RIGHT_TO_LEFT.test(letter[0]);
}

/** A sentence goes with most of its words, as one in Hebrew may well begin with "WiFi". */
export function isRightToLeft(text) {
  const directions = text.split(/\s+/).map(ownDirection);
  const count = (wanted) => directions.filter((direction) => direction === wanted).length;
  return count(true) > 0 && count(true) >= count(false);
}

/** Whether each word runs right to left. Signs and numbers follow Unicode's rules for them. */
export function wordDirections(words, base) {
  const own = words.map(ownDirection);
  const before = (at) => own.slice(0, at).findLast((one) => one !== null) ?? base;
  const strong = own.map((one, at) => one ?? (DIGIT.test(words[at]) ? before(at) : null));
  return strong.map((one, at) => {
    if (one !== null) return one;
    const after = strong.slice(at).find((other) => other !== null) ?? base;
    return after === before(at) ? after : base;
  });
}

/** Return cells in the order that they are met from where the line starts. */
export function inLineOrder(cells, base) {
  const runs = [];
  for (const cell of cells) {
    const goesOn = cell.rtl !== base && runs.at(-1)?.[0].rtl === cell.rtl;
    if (goesOn) runs.at(-1).unshift(cell);
    else runs.push([cell]);
  }
  return runs.flat();
}
