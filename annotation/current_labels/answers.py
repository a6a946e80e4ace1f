"""What one version of a sentence answers when asked about a quad's link, category or polarity.

Every question is about some `Ends`: an aspect and an opinion, either of which may be missing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from annotation.current_labels.votes import NO_ANSWER, NoAnswer
from rncrf.text.labels import (
    ASPECT,
    BOTH,
    OPINION,
    Ends,
    Identity,
    Labels,
    Part,
    Polarity,
    Quad,
    Span,
    end_identities,
)

Categories = frozenset[str]
Polarities = frozenset[Polarity]


def has_both(ends: Ends) -> bool:
    return all(ends)


def has_neither(ends: Ends) -> bool:
    return not any(ends)


class Answers:
    """One version's quads, moved onto the spans that were decided.

    Where someone else has redrawn a span, what this version said of it holds for the new one.
    """

    def __init__(self, labels: Labels, decided: Sequence[Span]) -> None:
        self._labels = labels
        self._decided = {span.identity for span in decided}
        own = {span.identity for span in labels.spans}
        self._drawn_by_others = [span for span in decided if span.identity not in own]
        self._span_polarities = {
            moved: span.polarity for span in labels.spans if (moved := self._moved(span.identity))
        }
        self._quads: dict[Ends, list[Quad]] = defaultdict(list)
        for quad in self._all_moved(labels.quads):
            self._quads[quad.ends].append(quad)
        self.disputed_ends = {quad.ends for quad in self._all_moved(labels.disputed_quads)}

    @property
    def all_ends(self) -> Collection[Ends]:
        return self._quads.keys()

    def quads_at(self, ends: Ends) -> list[Quad]:
        return self._quads.get(ends, [])

    def has_quad(self, ends: Ends) -> bool | NoAnswer:
        """Say whether these ends belong together. A missing one is then implicit."""
        if not self._looked_for("links", ends):
            return NO_ANSWER
        return bool(self.quads_at(ends))

    def categories(
        self, ends: Ends, linked: Collection[Ends], polarities: Collection[Polarity]
    ) -> Categories | NoAnswer:
        """`linked` has the ends that somebody linked, and `polarities` those voted for these."""
        if not self._looked_for("categories", ends):
            return NO_ANSWER
        quads = self.quads_at(ends)
        if not quads and ends in linked:
            # A category follows its span into a link that somebody else made.
            following = self._quads_sharing_a_span(ends, leaving_out=linked)
            quads = [quad for quad in following if quad.polarity in polarities] or following
        if not quads and "links" in self._labels.parts:
            return NO_ANSWER  # This version has no such quad to give a category to.
        return frozenset(quad.category for quad in quads if quad.category)

    def polarities(
        self, ends: Ends, is_linked: bool, category: str | None, from_one_label: bool
    ) -> Polarities | NoAnswer:
        """Give the polarities of the quads with this category, or else of all at these ends.

        A version without links speaks of a link through its spans' polarities. One that covers
        a single label does so only with `from_one_label`, as its author never saw the other end.
        """
        if not self._looked_for("polarities", ends):
            return NO_ANSWER
        quads, knows_links = self.quads_at(ends), "links" in self._labels.parts
        if knows_links and is_linked and not quads:
            return NO_ANSWER  # Outvoted: it has no such quad.
        if knows_links and quads and not is_linked:
            return frozenset()  # Outvoted: its quad went, and the polarity with it.
        if not quads and has_neither(ends):
            return frozenset()
        if not quads and not has_both(ends):
            return self.span_polarity(ends)
        if not quads and not knows_links and (from_one_label or self._labels.covers == BOTH):
            aspect, opinion = ends
            quads = self.quads_at((None, opinion)) or self.quads_at((aspect, None))
        if not quads:
            return NO_ANSWER
        in_category = [quad for quad in quads if category and quad.category == category]
        return frozenset(quad.polarity for quad in in_category or quads if quad.polarity)

    def span_polarity(self, ends: Ends) -> Polarities | NoAnswer:
        """Give the own polarity of the one span at these ends."""
        if not self._looked_for("polarities", ends):
            return NO_ANSWER
        (span,) = end_identities(ends)
        polarity = self._span_polarities[span]
        return frozenset([polarity] if polarity else [])

    def _looked_for(self, part: Part, ends: Ends) -> bool:
        """Return whether its author was asked for the part, and had these spans before them."""
        if part not in self._labels.parts:
            return False
        for span in end_identities(ends):
            _, _, label = span
            # A link can lead to a span of a label that its author was given.
            was_given = has_both(ends) and label not in self._labels.covers
            if span not in self._span_polarities and not was_given:
                return False
        return True

    def _quads_sharing_a_span(self, ends: Ends, leaving_out: Collection[Ends]) -> list[Quad]:
        """Return the quads with the same aspect, or with the same opinion and no aspect."""
        aspect, opinion = ends
        return [
            quad
            for other, quads in self._quads.items()
            if other not in leaving_out
            if other[0] == aspect or (opinion and other == (None, opinion))
            for quad in quads
        ]

    def _all_moved(self, quads: Iterable[Quad]) -> Iterator[Quad]:
        """Leaves out those that lose an end."""
        for quad in quads:
            moved = [self._moved(span) for span in end_identities(quad.ends)]
            if all(moved):
                extents = {label: (start, end) for start, end, label in filter(None, moved)}
                yield replace(quad, aspect=extents.get(ASPECT), opinion=extents.get(OPINION))

    def _moved(self, identity: Identity) -> Identity | None:
        """Return the decided span that is this one, or that took most of its place."""
        if identity in self._decided:
            return identity
        start, end, label = identity
        shared_length = {
            span.identity: min(end, span.end) - max(start, span.start)
            for span in self._drawn_by_others
            if span.label == label and span.overlaps(Span(*identity))
        }
        return max(shared_length, key=shared_length.__getitem__, default=None)
