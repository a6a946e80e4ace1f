// Quads, and how they follow the spans. An end is [start, end] in offsets, or null if implicit.
//
// Links to an `open` span are proposals, made again whenever the spans change. A `fallback` lacks
// an end only for want of a link: it hides behind one, and hands it its polarity and category.

import { dependencyPath, proposeLinks } from "./pairs.js";
import { ASPECT, OPINION, wordsUnder } from "./spans.js";

export const ENDS = ["aspect", "opinion"];

/** Whether a card asks for "links", "polarities" or "categories". */
export function asks(card, part) {
  return Boolean(card?.asks.includes(part));
}

/** Links alone have no use for a missing end. */
export function allowsImplicit(card) {
  return asks(card, "links") && asks(card, "polarities");
}

export function endOf(span) {
  return span.label === ASPECT ? "aspect" : "opinion";
}

export function extentOf(span) {
  return [span.start, span.end];
}

export function sameExtent(first, second) {
  return first?.[0] === second?.[0] && first?.[1] === second?.[1];
}

export function sameEnds(first, second) {
  return sameExtent(first.aspect, second.aspect) && sameExtent(first.opinion, second.opinion);
}

export function touches(quad, span) {
  return sameExtent(quad[endOf(span)], extentOf(span));
}

export function isLink(quad) {
  return Boolean(quad.aspect && quad.opinion);
}

export function quadContent({ aspect, opinion, category, polarity }) {
  return JSON.stringify([aspect, opinion, category, polarity]);
}

export function withoutRepeats(quads) {
  const contents = quads.map(quadContent);
  return quads.filter((_, index) => contents.indexOf(contents[index]) === index);
}

/** The id stays with a quad through its edits. */
export function newQuad(fields) {
  const blank = { aspect: null, opinion: null, category: null, polarity: null, suggested: {} };
  return { ...blank, ...fields, id: Math.random() };
}

export function loneQuad(span) {
  return newQuad({ [endOf(span)]: extentOf(span) });
}

/** The quads to show and to save, in reading order. */
export function visibleQuads(quads) {
  const replaces = (quad, fallback) => {
    const end = fallback.aspect ? "aspect" : "opinion";
    if (fallback[end]) return isLink(quad) && sameExtent(quad[end], fallback[end]);
    return !quad.aspect && quad.opinion && quad.category === fallback.category;
  };
  const place = ({ aspect, opinion }) => (aspect ?? opinion)?.[0] ?? Number.MAX_SAFE_INTEGER;
  const opinionPlace = ({ opinion }) => opinion?.[0] ?? Number.MAX_SAFE_INTEGER;
  return quads
    .filter((quad) => !quad.fallback || !quads.some((other) => replaces(other, quad)))
    .sort((a, b) => place(a) - place(b) || opinionPlace(a) - opinionPlace(b));
}

/** Return the quads for new spans. Without links, each span has a quad to hold its polarity. */
export function followSpans(card, before, spans) {
  const isMarked = (quad, end) => spans.some((span) => endOf(span) === end && touches(quad, span));
  const standing = before.filter((quad) => ENDS.every((end) => !quad[end] || isMarked(quad, end)));
  const isBare = (span, quads) => !quads.some((quad) => touches(quad, span));
  if (!card.asks.length) return [];
  if (!asks(card, "links")) {
    return [...standing, ...spans.filter((span) => isBare(span, standing)).map(loneQuad)];
  }

  const isOpen = (quad) => spans.some((span) => span.open && touches(quad, span));
  const declaredImplicit = standing.filter((quad) => !isLink(quad) && !quad.fallback);
  const linkable = spans.filter((span) => isBare(span, declaredImplicit));
  const proposed = proposedLinks(card, linkable).filter(isOpen);
  const isAmong = (quads) => (quad) => quads.some((other) => sameEnds(other, quad));
  const kept = standing.filter((quad) => !isLink(quad) || !isOpen(quad) || isAmong(proposed)(quad));
  const added = proposed.filter((link) => !isAmong(kept)(link));
  const quads = [...kept, ...added.flatMap((link) => inheriting(link, before, kept))];
  if (!allowsImplicit(card)) return quads;

  // An opinion is always about something. An aspect keeps what was said of it.
  const needsQuad = (span) => {
    const former = before.filter((quad) => touches(quad, span));
    if (span.label === OPINION) return span.open || former.length > 0;
    return former.some((quad) => !standing.includes(quad) && (quad.polarity || quad.category));
  };
  const alone = spans.filter((span) => isBare(span, quads) && needsQuad(span));
  const fallbacks = alone.flatMap((span) =>
    inheriting({ ...loneQuad(span), fallback: true }, before, kept),
  );
  const shown = visibleQuads(quads);
  return [...quads.filter((quad) => !quad.opinion || shown.includes(quad)), ...fallbacks];
}

/** Make quads with these ends, which keep what was known of their aspect or opinion. */
export function inheriting(ends, before, kept = before) {
  const sharing = (end) => before.filter((quad) => ends[end] && sameExtent(quad[end], ends[end]));
  const isDonor = (quad) => quad.fallback && !quad.opinion && sameExtent(quad.aspect, ends.aspect);
  const donors = ends.aspect
    ? before.filter(isDonor)
    : visibleQuads(before).filter(isDonor).slice(0, 1);
  const replaced = sharing("opinion").filter((quad) => !isLink(quad) || !kept.includes(quad));
  return (donors.length ? donors : [undefined]).map((donor) => {
    const quad = newQuad({ ...ends, suggested: {} });
    const sources = {
      polarity: [
        ...replaced.filter((one) => !isLink(one)),
        donor,
        ...sharing(ends.opinion ? "opinion" : "aspect"),
      ],
      category: [donor, ...sharing("aspect"), ...replaced],
    };
    for (const [part, candidates] of Object.entries(sources)) {
      const source = candidates.find((one) => one?.[part]);
      quad[part] = source?.[part] ?? null;
      if (source && part in source.suggested) quad.suggested[part] = source.suggested[part];
    }
    return quad;
  });
}

function tokenRange(card, [start, end]) {
  const tokens = wordsUnder(card, { start, end }).map((index) => card.words[index].token);
  return { first: tokens[0], last: tokens.at(-1), start, end };
}

function headsOf(card) {
  return card.tokens.map((token) => token.head);
}

function proposedLinks(card, spans) {
  const ranges = (label) =>
    spans.filter((span) => span.label === label).map((span) => tokenRange(card, extentOf(span)));
  return proposeLinks(headsOf(card), ranges(ASPECT), ranges(OPINION)).map((link) => ({
    aspect: extentOf(link.aspect),
    opinion: extentOf(link.opinion),
  }));
}

/** Return the tokens on the way through the tree from the opinion to its aspect. */
export function linkPath(card, link) {
  const [aspect, opinion] = [tokenRange(card, link.aspect), tokenRange(card, link.opinion)];
  return dependencyPath(headsOf(card), aspect, opinion);
}
