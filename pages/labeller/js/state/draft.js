// The spans and quads of one sentence while it is edited, with undo.

import { guessPolarity } from "./guessing.js";
import { asks, endOf, extentOf, followSpans, newQuad, quadContent } from "./quads.js";
import { touches, visibleQuads, withoutRepeats } from "./quads.js";
import { overlap } from "./spans.js";

export class Draft {
  constructor(card) {
    this.card = card;
    this.unlocked = false;
    this.past = [];
    this.future = [];
    this.state = this.stateFrom(card);
  }

  get spans() {
    return this.state.spans;
  }

  /** The rows on screen. */
  get quads() {
    return visibleQuads(this.state.quads);
  }

  /** The quads that say something. Without links, a bare one is only a place for a polarity. */
  statedQuads(state = this.state) {
    const says = (quad) => asks(this.card, "links") || quad.polarity || quad.category;
    return withoutRepeats(visibleQuads(state.quads).filter(says));
  }

  /** What would be saved, in a form that can be compared. */
  contentOf(state) {
    const spans = state.spans.map((span) => [span.start, span.end, span.label]);
    return JSON.stringify([spans, this.statedQuads(state).map(quadContent).sort()]);
  }

  get content() {
    return this.contentOf(this.state);
  }

  get first() {
    return this.past[0] ?? this.state;
  }

  spanAt(word) {
    return this.spans.find((span) => overlap(span, word));
  }

  isLocked(span) {
    return span?.origin === "given" && !this.unlocked;
  }

  /** Mark an extent, in place of the spans under it. Moving a span's edges keeps its quads. */
  mark({ start, end }, label) {
    const extent = { start, end };
    const moved = this.spans.filter((span) => overlap(span, extent) && span.label === label);
    const open = moved.every((span) => span.open);
    const marked = {
      start,
      end,
      label,
      polarity: moved[0]?.polarity ?? null,
      origin: "marked",
      open,
    };
    const follow = (quad) =>
      moved.some((span) => touches(quad, span))
        ? { ...quad, [endOf(marked)]: extentOf(marked) }
        : quad;
    const spans = [...this.spans.filter((span) => !overlap(span, extent)), marked];
    this.setSpans(spans, withoutRepeats(this.state.quads.map(follow)));
    return marked;
  }

  remove(spans, quads = []) {
    const others = (all, gone) => all.filter((one) => !gone.includes(one));
    this.setSpans(others(this.spans, spans), others(this.state.quads, quads));
  }

  /** Set the "polarity" or the "category" of some quads, adding any that are new. */
  describe(quads, part, value) {
    const described = (quad) => {
      const { [part]: _confirmed, ...suggested } = quad.suggested;
      return { ...quad, [part]: value, suggested };
    };
    // A span's own polarity would otherwise contradict its quads.
    const yields = (span) =>
      part === "polarity" && !this.isLocked(span) && quads.some((quad) => touches(quad, span));
    this.commit({
      spans: this.spans.map((span) => (yields(span) ? { ...span, polarity: null } : span)),
      quads: [...new Set([...this.state.quads, ...quads])].map((quad) =>
        quads.includes(quad) ? described(quad) : quad,
      ),
    });
  }

  /** Put quads in the place of others. From then on, links are proposed only for new spans. */
  relink(removed, added) {
    const kept = this.state.quads.filter((quad) => !removed.includes(quad));
    const at = this.state.quads.findIndex((quad) => removed.includes(quad));
    this.commit({
      spans: this.spans.map((span) => ({ ...span, open: false })),
      quads: this.withGuesses(kept.toSpliced(at < 0 ? kept.length : at, 0, ...added)),
    });
  }

  /** Suggest a polarity for each new quad that has none. */
  withGuesses(quads) {
    const isOld = (quad) => this.state.quads.some(({ id }) => id === quad.id);
    return quads.map((quad) => {
      const polarity = !quad.polarity && !isOld(quad) && guessPolarity(this.card, quad, quads);
      if (!polarity) return quad;
      return { ...quad, polarity, suggested: { ...quad.suggested, polarity: null } };
    });
  }

  /** What has been saved is a suggestion no longer. */
  accept() {
    const accepted = (span) => (span.origin === "suggested" ? { ...span, origin: "marked" } : span);
    this.state = {
      spans: this.spans.map(accepted),
      quads: this.state.quads.map((quad) => ({ ...quad, suggested: {} })),
    };
  }

  adopt(version) {
    this.commit(this.stateFrom(version));
  }

  matches(version) {
    return this.contentOf(this.stateFrom(version)) === this.content;
  }

  undo() {
    if (this.past.length) this.future.push(this.state);
    this.state = this.past.pop() ?? this.state;
  }

  redo() {
    if (this.future.length) this.past.push(this.state);
    this.state = this.future.pop() ?? this.state;
  }

  /** Where links were looked for, none is proposed: "no link" is a decision too. */
  stateFrom(marks) {
    const spans = marks.spans.map((span) => ({ ...span, open: !marks.linked }));
    const quads = marks.quads.map(newQuad);
    const isDecided = marks.linked && asks(this.card, "links");
    return { spans, quads: isDecided ? quads : followSpans(this.card, quads, spans) };
  }

  setSpans(unordered, quads) {
    const spans = unordered.toSorted((first, second) => first.start - second.start);
    this.commit({ spans, quads: this.withGuesses(followSpans(this.card, quads, spans)) });
  }

  commit(state) {
    this.past.push(this.state);
    this.future = [];
    this.state = state;
  }
}
