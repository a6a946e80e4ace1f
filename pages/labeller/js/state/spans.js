// Spans are half-open code-point offsets from the server. The browser echoes them and never
// indexes a string with them, because JavaScript counts UTF-16 units.

export const ASPECT = "ASPECT";
export const OPINION = "OPINION";
export const LABEL_NAMES = { ASPECT: "Aspect", OPINION: "Opinion" };
export const POLARITY_SIGNS = { positive: "+", negative: "−", neutral: "0", conflict: "±" };
export const VISIBLE_DOUBT = 0.1;

export function otherLabel(label) {
  return label === ASPECT ? OPINION : ASPECT;
}

export function overlap(first, second) {
  return first.start < second.end && second.start < first.end;
}

export function sameTerm(first, second) {
  return first.start === second.start && first.end === second.end && first.label === second.label;
}

/** Return the indices of the words under a span. */
export function wordsUnder(card, span) {
  return card.words.flatMap((word, index) => (overlap(word, span) ? [index] : []));
}

export function textBetween(card, start, end) {
  return [...card.text].slice(start, end).join("");
}

export function termOf(card, span) {
  return textBetween(card, span.start, span.end);
}
