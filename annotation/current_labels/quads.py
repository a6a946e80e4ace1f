"""Which quads a history amounts to, once its spans are decided.

There are three rounds of votes: which ends are linked, then each quad's categories, then each
category's polarity. `answers` says how a version votes, and `votes` whose answers count.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from annotation.current_labels.answers import Answers, Categories, Polarities, has_both, has_neither
from annotation.current_labels.votes import NoAnswer, Value, Voter, values_that_count
from db.records import Annotation
from rncrf.text.labels import (
    Ends,
    Labels,
    Part,
    Quad,
    Span,
    combined,
    end_identities,
    in_quad_order,
    lone_end,
)


def resolve_quads(history: Sequence[Annotation], decided: Labels) -> Labels:
    """Return `decided` with links, categories and polarities, each from whoever looked for it."""
    if not (decided.covers and any(one.whole.parts for one in history)):
        return decided
    election = _Election(history, decided.spans)
    quads = election.decide_quads()
    spans = [election.with_own_polarity(span) for span in decided.spans]
    labels = Labels.from_quads(quads, spans, decided.covers, _parts_looked_for(history))
    disputed_quads = in_quad_order(election.disputed)
    return replace(labels, disputed=decided.disputed, disputed_quads=disputed_quads)


def _parts_looked_for(history: Sequence[Annotation]) -> set[Part]:
    """A fix does not answer for a part that it found labelled."""
    parts: set[Part] = set()
    for one in history:
        found = one.started_from.parts if one.is_fix and one.started_from else frozenset()
        parts |= one.whole.parts - found
    return parts


class _Election:
    """The votes on one sentence's quads. It gathers every side of whatever is disputed."""

    def __init__(self, history: Sequence[Annotation], spans: Sequence[Span]) -> None:
        self.disputed: list[Quad] = []
        self._voters = [
            Voter(
                one.kind,
                one.person_id,
                Answers(one.whole, spans),
                Answers(one.started_from, spans) if one.is_fix and one.started_from else None,
            )
            for one in history
        ]
        candidates = {ends for voter in self._voters for ends in voter.version.all_ends}
        candidates.update(lone_end(span.identity) for span in spans)
        self._link_votes = {ends: self._vote_on_link(ends) for ends in candidates}
        self._linked = {ends for ends, votes in self._link_votes.items() if True in votes}
        self._spans_in_a_link = {
            span for ends in self._linked if has_both(ends) for span in end_identities(ends)
        }

    def decide_quads(self) -> list[Quad]:
        quads: list[Quad] = []
        for ends, votes in self._link_votes.items():
            if len(votes) > 1:
                self.disputed.append(Quad(*ends))
            elif ends in self._linked:
                quads += self._described(ends, self._decide_categories(ends))
            else:
                quads += self._unlinked_quads(ends, was_voted_down=bool(votes))
        return quads

    def with_own_polarity(self, span: Span) -> Span:
        """A span in no link needs no vote here: it takes the polarity of its own quad."""
        if span.identity not in self._spans_in_a_link:
            return span
        ends = lone_end(span.identity)
        votes = self._vote(ends, lambda version: version.span_polarity(ends))
        return replace(span, polarity=combined(self._agreed_polarities(Quad(*ends), votes)))

    def _unlinked_quads(self, ends: Ends, was_voted_down: bool) -> list[Quad]:
        """A span in no link can have a polarity, and a category if nobody looked for links."""
        if has_both(ends) or (has_neither(ends) and was_voted_down):
            return []
        if self._spans_in_a_link.intersection(end_identities(ends)):
            return []
        categories = frozenset() if was_voted_down else self._decide_categories(ends)
        quads = self._described(ends, categories)
        return [quad for quad in quads if quad.category or quad.polarity]

    def _described(self, ends: Ends, categories: Categories) -> list[Quad]:
        """Return a quad for each category, and for each polarity that it has."""
        quads = []
        for quad in [Quad(*ends, category) for category in categories] or [Quad(*ends)]:
            polarities = self._decide_polarities(quad)
            quads += [replace(quad, polarity=polarity) for polarity in polarities] or [quad]
        return quads

    def _decide_categories(self, ends: Ends) -> Categories:
        polarities = {one for vote in self._vote_on_polarities(Quad(*ends)) for one in vote}
        votes = self._vote(ends, lambda version: version.categories(ends, self._linked, polarities))
        if len(votes) > 1:
            self.disputed += [Quad(*ends, category) for vote in votes for category in vote]
        return votes[0] if len(votes) == 1 else frozenset()

    def _decide_polarities(self, quad: Quad) -> Polarities:
        votes = self._vote_on_polarities(quad)
        votes = votes or self._vote_on_polarities(quad, from_one_label=True)
        agreed = self._agreed_polarities(quad, votes)
        return self._narrowed_to_category(quad, agreed) if quad.category else agreed

    def _narrowed_to_category(self, quad: Quad, agreed: Polarities) -> Polarities:
        """Someone who saw no categories can only sum up the polarities that differ by category."""
        signed = {
            (one.category, one.polarity)
            for voter in self._voters
            for one in voter.version.quads_at(quad.ends)
            if one.category and one.polarity
        }
        of_all = frozenset(polarity for _, polarity in signed)
        of_this = frozenset(polarity for category, polarity in signed if category == quad.category)
        is_summed_up = len(of_all) > 1 and agreed in (of_all, frozenset(["conflict"]))
        return of_this if is_summed_up and len(of_this) == 1 else agreed

    def _agreed_polarities(self, quad: Quad, votes: Sequence[Polarities]) -> Polarities:
        if len(votes) > 1:
            self.disputed += [replace(quad, polarity=one) for vote in votes for one in vote]
        return votes[0] if len(votes) == 1 else frozenset()

    def _vote_on_link(self, ends: Ends) -> list[bool]:
        return self._vote(ends, lambda version: version.has_quad(ends))

    def _vote_on_polarities(self, quad: Quad, from_one_label: bool = False) -> list[Polarities]:
        ends, is_linked = quad.ends, quad.ends in self._linked
        return self._vote(
            ends, lambda version: version.polarities(ends, is_linked, quad.category, from_one_label)
        )

    def _vote(self, ends: Ends, ask: Callable[[Answers], Value | NoAnswer]) -> list[Value]:
        # A fix also decides whatever was in dispute where it started.
        return values_that_count(self._voters, ask, lambda _, start: ends in start.disputed_ends)
