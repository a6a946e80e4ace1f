// What the mouse and the keys can do to the quads under the sentence.

import { ENDS, allowsImplicit, asks, endOf, extentOf, inheriting } from "./quads.js";
import { loneQuad, newQuad, quadContent, sameExtent, touches, withoutRepeats } from "./quads.js";
import { ASPECT, OPINION } from "./spans.js";

const LOCKED_ROW_HINT = "That was given, so it is locked. Unlock it to change it.";

export class Rows {
  constructor(editor) {
    this.editor = editor;
    this.chosenId = null;
    this.pointed = null;
  }

  get all() {
    return this.editor.draft.quads;
  }

  /** The row that was picked by its number or a click, until the cursor or the pointer moves on. */
  get chosen() {
    return this.all.find((quad) => quad.id === this.chosenId);
  }

  /** The rows that a key acts on: the chosen one, the target span's, or the most doubtful. */
  get active() {
    const { target } = this.editor;
    if (this.chosen) return [this.chosen];
    if (target) return this.all.filter((quad) => touches(quad, target));
    const sureness = (quad) =>
      this.lacking(quad)
        ? -1
        : Math.min(1, ...Object.values(quad.suggested).map((one) => one ?? 1));
    return this.all.toSorted((first, second) => sureness(first) - sureness(second)).slice(0, 1);
  }

  /** The active rows, or a new one for a target span that has none. */
  get subjects() {
    const { target } = this.editor;
    return this.active.length || !target ? this.active : [loneQuad(target)];
  }

  /** The part without which a triplet or a quad is not whole, if there is one. */
  lacking(quad, hasCategories = true) {
    const { card } = this.editor;
    if (!allowsImplicit(card)) return null;
    if (!quad.polarity) return "polarity";
    return hasCategories && asks(card, "categories") && !quad.category ? "category" : null;
  }

  choose(quad) {
    this.chosenId = quad?.id ?? null;
  }

  step(by) {
    const { all } = this;
    const from = this.chosen ? all.indexOf(this.chosen) : by > 0 ? -1 : 0;
    this.choose(all.at((from + by) % all.length));
  }

  /** Whether the rows may be changed. If not, say why. */
  allows(quads, part = null) {
    const { editor } = this;
    const isLocked = (quad) =>
      quad.given && !editor.draft.unlocked && (!part || quad.given.includes(part));
    if (!quads.length) editor.say("Mark or point at a span first.");
    else if (quads.some(isLocked)) editor.say(LOCKED_ROW_HINT);
    return quads.length > 0 && !quads.some(isLocked);
  }

  setPolarity(polarity) {
    const quads = this.subjects;
    if (this.allows(quads, "polarity")) this.editor.draft.describe(quads, "polarity", polarity);
  }

  /** The one row whose category is to be picked. */
  get forCategory() {
    const quads = this.subjects;
    return quads.find((quad) => !quad.category) ?? quads[0];
  }

  setCategory(quad, category) {
    if (!this.allows([quad], "category")) return;
    this.editor.draft.describe([quad], "category", category);
    this.choose(quad);
  }

  remove(quad) {
    if (!this.allows([quad])) return;
    const { draft, card } = this.editor;
    if (asks(card, "links") || asks(card, "categories")) draft.relink([quad], []);
    else draft.describe([quad], "polarity", null);
  }

  /** Add a row like the active one, for a second category or to be linked elsewhere. */
  add() {
    const { card, draft, target } = this.editor;
    const [like] = this.active;
    let quad = like
      ? newQuad({ aspect: like.aspect, opinion: like.opinion, polarity: like.polarity })
      : null;
    quad ??= target ? loneQuad(target) : newQuad({});
    if (asks(card, "links") && !allowsImplicit(card)) {
      for (const end of ENDS) quad[end] ??= this.choicesFor(end)[0];
      if (!quad.aspect || !quad.opinion)
        return this.editor.say("Mark an aspect and an opinion first.");
    }
    draft.relink([], [quad]);
    this.choose(quad);
  }

  /** On a span, its other end becomes implicit. On a row, the aspect does, or else the opinion. */
  makeImplicit(ofOpinion) {
    const { draft, target } = this.editor;
    const end = ofOpinion || (!this.chosen && target?.label === ASPECT) ? "opinion" : "aspect";
    const quads = this.subjects.length ? this.subjects : [newQuad({})];
    if (!this.allows(quads, end)) return;
    const changed = withoutRepeats(quads.map((quad) => this.withEnd(quad, end, null)));
    draft.relink(quads, changed);
    this.choose(changed[0]);
  }

  /** Give one row the next span of a label, or after the last an implicit one. */
  cycle(quad, end) {
    if (!this.allows([quad], end)) return;
    const choices = [...this.choicesFor(end), ...(allowsImplicit(this.editor.card) ? [null] : [])];
    const next =
      choices[(choices.findIndex((one) => sameExtent(one, quad[end])) + 1) % choices.length];
    this.editor.draft.relink([quad], [this.withEnd(quad, end, next)]);
    this.choose(quad);
  }

  /** Link the opinion to the next aspect: instead of its present ones, or as well. */
  advanceLink(keeping) {
    const { draft, card, target } = this.editor;
    if (this.chosen && !keeping) return this.cycle(this.chosen, "aspect");
    const opinions = this.choicesFor("opinion");
    const pointed = !this.chosen && target && endOf(target) === "opinion" && extentOf(target);
    const opinion = pointed || this.active[0]?.opinion || (opinions.length === 1 && opinions[0]);
    if (!opinion) return this.editor.say("Point at an opinion to link it.");
    const present = this.all.filter((quad) => sameExtent(quad.opinion, opinion));
    const isLinked = (aspect) => present.some((quad) => sameExtent(quad.aspect, aspect));
    const aspects = this.choicesFor("aspect");
    const following = aspects[aspects.findLastIndex(isLinked) + 1] ?? null;
    const aspect = following ?? (keeping ? aspects.find((one) => !isLinked(one)) : null);
    if (aspect === undefined) return;
    const removed = present.filter((quad) => !keeping || !quad.aspect);
    const kept = draft.state.quads.filter((quad) => !removed.includes(quad));
    const wanted = aspect || allowsImplicit(card);
    draft.relink(removed, wanted ? inheriting({ aspect, opinion }, draft.state.quads, kept) : []);
    this.choose(null);
    this.editor.selection = this.editor.pointed = null;
    this.editor.latest = { start: opinion[0], end: opinion[1], label: OPINION };
  }

  /** Whether suggested quads were changed, or others added to them. */
  get areCorrected() {
    const { draft, card } = this.editor;
    const contents = (state) => String(draft.statedQuads(state).map(quadContent).sort());
    const wereSuggested = card.quads.some((quad) => "link" in quad.suggested);
    return wereSuggested && contents(draft.first) !== contents(draft.state);
  }

  choicesFor(end) {
    return this.editor.draft.spans.filter((span) => endOf(span) === end).map(extentOf);
  }

  withEnd(quad, end, extent) {
    const { link: _confirmed, ...suggested } = quad.suggested;
    return { ...quad, [end]: extent, suggested, fallback: false };
  }
}
