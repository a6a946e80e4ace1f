"""Which quads a history amounts to, once its spans are decided."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from annotation.current_labels.votes import Value, Voice, standing_values
from db.records import Annotation
from rncrf.text.labels import (
    BOTH,
    Ends,
    Identity,
    Labels,
    Polarity,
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
    spans = decided.spans
    tally = _Tally(history, spans)
    links = {ends: tally.vote(ends, _View.is_linked) for ends in tally.candidates}
    pairs = {ends for ends, values in links.items() if True in values}
    linked = {end for ends in pairs if None not in ends for end in end_identities(ends)}
    quads: list[Quad] = []
    for ends, values in links.items():
        if len(values) > 1:
            tally.disputed.append(Quad(*ends))
        elif ends in pairs:
            quads += tally.quads_at(ends, pairs, categorised=True)
        elif None in ends and (any(ends) or not values) and linked.isdisjoint(end_identities(ends)):
            # A span can have a polarity with no link, and a category if nobody looked for links.
            found = tally.quads_at(ends, pairs, categorised=not values)
            quads += [quad for quad in found if quad.category or quad.polarity]
    signed = [
        replace(span, polarity=tally.own_polarity(span)) if span.identity in linked else span
        for span in spans
    ]
    parts = {
        part
        for one in history
        for part in one.whole.parts
        if not (one.is_fix and one.started_from and part in one.started_from.parts)
    }
    labels = Labels.from_quads(quads, signed, decided.covers, parts)
    return replace(labels, disputed=decided.disputed, disputed_quads=in_quad_order(tally.disputed))


class _View:
    """One version's quads, moved onto the decided spans. Its answers are `None` for "no view"."""

    def __init__(self, labels: Labels, spans: Sequence[Span]) -> None:
        self._covers, self._parts = labels.covers, labels.parts
        self._spans, self._own = spans, {span.identity for span in labels.spans}
        self._decided = {span.identity for span in spans}
        self._polarities = {
            moved: span.polarity for span in labels.spans if (moved := self._moved(span.identity))
        }
        self.by_ends: dict[Ends, list[Quad]] = {}
        for quad in self._all_moved(labels.quads):
            self.by_ends.setdefault(quad.ends, []).append(quad)
        self.disputed = {quad.ends for quad in self._all_moved(labels.disputed_quads)}

    def is_linked(self, ends: Ends) -> bool | None:
        return bool(self._at(ends)) if "links" in self._parts and self._sees(ends) else None

    def categories(
        self, ends: Ends, pairs: Collection[Ends], polarities: Collection[Polarity]
    ) -> frozenset[str] | None:
        """`pairs` are the ends that stand, and `polarities` what is known of these."""
        if "categories" not in self._parts or not self._sees(ends):
            return None
        quads = self._at(ends)
        if not quads and ends in pairs:
            # A category follows its span into a pair that somebody else made.
            loose = [
                quad
                for others in self.by_ends.keys() - pairs
                if others[0] == ends[0] or (ends[1] and others == (None, ends[1]))
                for quad in self.by_ends[others]
            ]
            quads = [quad for quad in loose if quad.polarity in polarities] or loose
        if not quads and "links" in self._parts:
            return None
        return frozenset(quad.category for quad in quads if quad.category)

    def polarities(
        self, ends: Ends, is_pair: bool, category: str | None = None, loosely: bool = False
    ) -> frozenset[Polarity] | None:
        """A version without links speaks of a pair through its spans, if it had both in view."""
        if "polarities" not in self._parts or not self._sees(ends):
            return None
        quads = self._at(ends)
        if "links" in self._parts and is_pair != bool(quads):
            # It was outvoted on whether there is such a quad.
            return None if is_pair else frozenset()
        if not quads and None in ends:
            return self.own_polarity(ends) if any(ends) else frozenset()
        if not quads and "links" not in self._parts and (loosely or self._covers == BOTH):
            quads = self._at((None, ends[1])) or self._at((ends[0], None))
        quads = [quad for quad in quads if category and quad.category == category] or quads
        return frozenset(quad.polarity for quad in quads if quad.polarity) if quads else None

    def own_polarity(self, ends: Ends) -> frozenset[Polarity] | None:
        if "polarities" not in self._parts or not self._sees(ends):
            return None
        polarity = self._polarities[end_identities(ends)[0]]
        return frozenset([polarity] if polarity else [])

    def _at(self, ends: Ends) -> list[Quad]:
        return self.by_ends.get(ends, [])

    def _sees(self, ends: Ends) -> bool:
        """A link can lead to a span of a label that its author was given."""
        return all(
            end in self._polarities or (None not in ends and end[2] not in self._covers)
            for end in end_identities(ends)
        )

    def _all_moved(self, quads: Sequence[Quad]) -> Iterator[Quad]:
        for quad in quads:
            ends = end_identities(quad.ends)
            moved = {end[2]: found[:2] for end in ends if (found := self._moved(end))}
            if len(moved) == len(ends):
                yield replace(quad, aspect=moved.get("ASPECT"), opinion=moved.get("OPINION"))

    def _moved(self, identity: Identity) -> Identity | None:
        """Return the decided span that is this one, or that took its place."""
        if identity in self._decided:
            return identity
        start, end, label = identity
        shared = {
            span.identity: min(end, span.end) - max(start, span.start)
            for span in self._spans
            if span.label == label and span.identity not in self._own
        }
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and shared[best] > 0 else None


class _Tally:
    """The votes on one sentence's quads. It gathers the versions of whatever is disputed."""

    def __init__(self, history: Sequence[Annotation], spans: Sequence[Span]) -> None:
        self._voices = [
            Voice(
                one.kind,
                one.person_id,
                _View(one.whole, spans),
                _View(one.started_from, spans) if one.is_fix and one.started_from else None,
            )
            for one in history
        ]
        self.candidates = {ends for voice in self._voices for ends in voice.said.by_ends}
        self.candidates.update(lone_end(span.identity) for span in spans)
        self.disputed: list[Quad] = []

    def vote(self, ends: Ends, stance: Callable[[_View, Ends], Value | None]) -> list[Value]:
        return standing_values(
            self._voices,
            lambda view: stance(view, ends),
            lambda _, started_from: ends in started_from.disputed,
        )

    def quads_at(self, ends: Ends, pairs: Collection[Ends], *, categorised: bool) -> list[Quad]:
        categories: frozenset[str] = frozenset()
        stance = partial(_View.polarities, is_pair=ends in pairs)
        if categorised:
            known = {one for value in self.vote(ends, stance) for one in value}
            values = self.vote(ends, partial(_View.categories, pairs=pairs, polarities=known))
            if len(values) > 1:
                self.disputed += [Quad(*ends, one) for value in values for one in value]
            elif values:
                categories = values[0]
        return [
            Quad(*ends, category, polarity)
            for category in categories or [None]
            for polarity in self._polarities(ends, category, stance) or [None]
        ]

    def own_polarity(self, span: Span) -> Polarity | None:
        ends = lone_end(span.identity)
        return combined(self._agreed(ends, None, self.vote(ends, _View.own_polarity)))

    def _polarities(
        self, ends: Ends, category: str | None, stance: Callable[..., frozenset[Polarity] | None]
    ) -> frozenset[Polarity]:
        stance = partial(stance, category=category)
        values = self.vote(ends, stance) or self.vote(ends, partial(stance, loosely=True))
        agreed = self._agreed(ends, category, values)
        # Someone who saw no categories can only sum up the polarities that differ by category.
        finer = [
            quad
            for voice in self._voices
            for quad in voice.said.by_ends.get(ends, ())
            if category and quad.category
        ]
        each = {quad.polarity for quad in finer if quad.polarity}
        if len(each) > 1 and (agreed == each or agreed == {"conflict"}):
            theirs = {quad.polarity for quad in finer if quad.category == category}
            return frozenset(each & theirs) if len(each & theirs) == 1 else agreed
        return agreed

    def _agreed(
        self, ends: Ends, category: str | None, values: Sequence[frozenset[Polarity]]
    ) -> frozenset[Polarity]:
        if len(values) > 1:
            self.disputed += [Quad(*ends, category, one) for value in values for one in value]
        return values[0] if len(values) == 1 else frozenset()
