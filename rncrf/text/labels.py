"""Spans of text, and what is known about a sentence's labels."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import attrgetter
from typing import Final, Literal, NamedTuple, get_args

from rncrf.errors import RncrfError

Label = Literal["ASPECT", "OPINION"]
Polarity = Literal["positive", "negative", "neutral", "conflict"]
Part = Literal["links", "polarities", "categories"]
"""What can be looked for beyond spans."""
Extent = tuple[int, int]
"""A start and an end."""
Ends = tuple[Extent | None, Extent | None]
"""A quad's aspect and opinion."""
Identity = tuple[int, int, Label]
"""What must be equal for two spans to count as the same term."""

ASPECT: Final = "ASPECT"
OPINION: Final = "OPINION"
LABELS: Final[tuple[Label, ...]] = get_args(Label)
BOTH: Final[frozenset[Label]] = frozenset(LABELS)
POLARITIES: Final[tuple[Polarity, ...]] = get_args(Polarity)
PARTS: Final[tuple[Part, ...]] = get_args(Part)
LONGEST_CATEGORY: Final = 200

_TEXT_ORDER: Final = attrgetter("start", "end", "label")


@dataclass(frozen=True, slots=True)
class Span:
    """A term, as half-open code-point offsets. Only a predicted span has a confidence."""

    start: int
    end: int
    label: Label
    polarity: Polarity | None = None
    confidence: float | None = None

    @property
    def extent(self) -> Extent:
        return self.start, self.end

    @property
    def identity(self) -> Identity:
        return self.start, self.end, self.label

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Link:
    """An opinion and the aspect it is about: a view of the quads that have both."""

    aspect: Extent
    opinion: Extent
    polarity: Polarity | None = None


class QuadConfidence(NamedTuple):
    """A model's probability for each part of a quad that it predicted."""

    link: float | None = None
    polarity: float | None = None
    category: float | None = None


@dataclass(frozen=True, slots=True)
class Quad:
    """What was said about what.

    Where links were looked for, a missing end is implicit. Elsewhere it is only unknown, though
    a quad with neither end still has an implicit aspect.
    """

    aspect: Extent | None
    opinion: Extent | None
    category: str | None = None
    polarity: Polarity | None = None
    confidence: QuadConfidence | None = field(default=None, compare=False)

    @property
    def ends(self) -> Ends:
        return self.aspect, self.opinion

    @property
    def is_link(self) -> bool:
        return bool(self.aspect and self.opinion)


@dataclass(frozen=True, slots=True)
class Labels:
    """A sentence's spans and quads, whether a person marked them or a model predicted them.

    A label outside `covers`, or a part outside `parts`, was not looked for, which is not the same
    as finding none. `disputed` and `disputed_quads` hold what people disagree on: what lies
    under those spans is unknown, and so is whatever `quads` leaves open at those quads' ends.

    Labels are put into one form as they are made, so that equal labels compare equal:

    - Spans and quads are in text order.
    - A span that is a quad's only end has that quad's polarity.
    - A span that has a polarity and is in no quad gets a quad of its own.
    - `parts` includes every part that the spans and quads hold.

    So only a linked span can have a polarity that no quad shows.
    """

    spans: tuple[Span, ...] = ()
    covers: frozenset[Label] = frozenset()
    quads: tuple[Quad, ...] = ()
    parts: frozenset[Part] = frozenset()
    disputed: tuple[Span, ...] = ()
    disputed_quads: tuple[Quad, ...] = ()

    def __post_init__(self) -> None:
        spans = in_text_order(self.spans)
        if self.quads or any(span.polarity for span in spans):
            spans = _with_polarities_of_lone_quads(spans, self.quads)
            quads = in_quad_order([*self.quads, *_quads_for_signed_spans(spans, self.quads)])
            object.__setattr__(self, "quads", quads)
            object.__setattr__(self, "parts", _parts_held(spans, quads).union(self.parts))
        object.__setattr__(self, "spans", spans)

    @classmethod
    def from_quads(
        cls,
        quads: Iterable[Quad],
        spans: Iterable[Span] = (),
        covers: Iterable[Label] = BOTH,
        parts: Iterable[Part] = (),
    ) -> "Labels":
        """Return labels with exactly these quads. Their ends are added to `spans` if missing."""
        quads = tuple(quads)
        ends = spans_in(quads)
        marked = {end: Span(*end) for end in ends}
        for span in spans:
            would_add_a_quad = span.polarity and span.identity not in ends
            marked[span.identity] = replace(span, polarity=None) if would_add_a_quad else span
        return cls(tuple(marked.values()), frozenset(covers), quads, frozenset(parts))

    @property
    def links(self) -> tuple[Link, ...]:
        """One link for each linked pair, whatever the number of its categories."""
        if not self.quads:
            return ()
        polarities = defaultdict(list)
        for quad in self.quads:
            if quad.aspect and quad.opinion:
                polarities[quad.aspect, quad.opinion].append(quad.polarity)
        return tuple(Link(*pair, combined(each)) for pair, each in polarities.items())

    @property
    def categories(self) -> set[str]:
        return {quad.category for quad in self.quads if quad.category}

    @property
    def in_dispute(self) -> bool:
        return bool(self.disputed or self.disputed_quads)

    def of(self, label: Label) -> tuple[Span, ...]:
        return tuple(span for span in self.spans if span.label == label)

    def having_looked_for(self, parts: Iterable[Part]) -> "Labels":
        """Return these labels with more parts looked for, even if none of them was found."""
        more = self.parts.union(parts)
        return self if more == self.parts else replace(self, parts=more)

    def with_spans(self, spans: Iterable[Span]) -> "Labels":
        """Return these labels with other spans, and without the quads of those that went."""
        spans = tuple(spans)
        gone = {span.identity for span in self.spans} - {span.identity for span in spans}
        quads = tuple(quad for quad in self.quads if gone.isdisjoint(end_identities(quad.ends)))
        return replace(self, spans=spans, quads=quads)

    def with_links(self, links: Iterable[Link]) -> "Labels":
        """Add a quad for each link. One with no polarity takes its opinion's, or its aspect's."""
        polarity_at = {span.extent: span.polarity for span in self.spans}
        added = [
            Quad(
                link.aspect,
                link.opinion,
                polarity=link.polarity
                or polarity_at.get(link.opinion)
                or polarity_at.get(link.aspect),
            )
            for link in links
        ]
        if not added:
            return self
        # A quad that only carried a span's polarity gives way to that span's link.
        giving_way = {lone_end(end) for end in spans_in(added)}
        kept = [quad for quad in self.quads if quad.category or quad.ends not in giving_way]
        return replace(self, quads=(*kept, *added))

    def with_categories(self, new_name: Callable[[str], str | None]) -> "Labels":
        """Return these labels with each category renamed, or cleared where it has no new name."""
        if all(new_name(category) == category for category in self.categories):
            return self
        quads = [
            replace(quad, category=new_name(quad.category)) if quad.category else quad
            for quad in self.quads
        ]
        return replace(self, quads=tuple(quads))

    def only(self, labels: Iterable[Label]) -> "Labels":
        """Return these labels as if the others had never been looked for.

        A link's category and polarity stay with the end that is left.
        """
        covers = self.covers.intersection(labels)
        if covers == BOTH:
            return self
        if not covers:
            return Labels()
        spans = tuple(span for span in self.spans if span.label in covers)
        own_polarity = {lone_end(span.identity) for span in spans if span.polarity}
        quads = []
        for quad in self.quads:
            if ASPECT in covers:
                left = replace(quad, opinion=None)
            elif quad.opinion:
                left = replace(quad, aspect=None)
            else:
                continue
            is_overruled = quad.is_link and left.ends in own_polarity
            has_lost_its_span = any(quad.ends) and not any(left.ends)
            if quad.category or (quad.polarity and not is_overruled and not has_lost_its_span):
                quads.append(left)
        # A part that only the other label's spans held goes with them.
        found_nowhere = self.parts - _parts_held(self.spans, self.quads)
        return Labels(
            spans,
            covers,
            tuple(quads),
            found_nowhere - {"links"},
            disputed=tuple(span for span in self.disputed if span.label in covers),
            disputed_quads=tuple(
                quad
                for quad in self.disputed_quads
                if all(label in covers for _, _, label in end_identities(quad.ends))
            ),
        )

    def only_parts(self, parts: Iterable[Part]) -> "Labels":
        """Return these labels as if the other parts had never been looked for."""
        kept = self.parts.intersection(parts)
        if kept == self.parts:
            return self
        spans = self.spans
        if "polarities" not in kept:
            spans = tuple(replace(span, polarity=None) for span in spans)
        if kept <= {"polarities"}:
            # Nothing is left but the spans' own polarities, which make their own quads.
            labels = Labels(spans, self.covers, parts=kept)
        else:
            quads = [with_only_parts(quad, kept) for quad in self.quads]
            if "links" not in kept:
                quads = [quad for quad in quads if quad.category or quad.polarity]
            labels = Labels.from_quads(quads, spans, self.covers, kept)
        return replace(labels, disputed=self.disputed, disputed_quads=self.disputed_quads)


def in_text_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple(sorted(spans, key=_TEXT_ORDER))


def in_quad_order(quads: Iterable[Quad]) -> tuple[Quad, ...]:
    """Sort by aspect and then by opinion, with missing ends last, and drop repeats."""

    def place(quad: Quad) -> tuple[object, ...]:
        aspect = (quad.aspect is None, quad.aspect)
        opinion = (quad.opinion is None, quad.opinion)
        return aspect, opinion, quad.category or "", quad.polarity or ""

    return tuple(sorted(dict.fromkeys(quads), key=place))


def end_identities(ends: Ends) -> list[Identity]:
    """Return the identities of the spans at the ends that are not missing."""
    return [(*end, label) for end, label in zip(ends, LABELS, strict=True) if end]


def spans_in(quads: Iterable[Quad]) -> set[Identity]:
    """Return the identities of the spans at these quads' ends."""
    return {end for quad in quads for end in end_identities(quad.ends)}


def lone_end(identity: Identity) -> Ends:
    """Return the ends of a quad that has this span and no other."""
    start, end, label = identity
    return ((start, end), None) if label == ASPECT else (None, (start, end))


def with_only_parts(quad: Quad, parts: Collection[Part]) -> Quad:
    """Clear the other parts. Without links, a quad stays with its aspect."""
    if "links" not in parts and quad.aspect:
        quad = replace(quad, opinion=None)
    if "categories" not in parts:
        quad = replace(quad, category=None)
    if "polarities" not in parts:
        quad = replace(quad, polarity=None)
    return quad


def combined(polarities: Iterable[Polarity | None]) -> Polarity | None:
    """Return one polarity for several: neutral gives way, and opposites conflict."""
    given = {polarity for polarity in polarities if polarity}
    strong = given - {"neutral"}
    return "conflict" if len(strong) > 1 else next(iter(strong or given), None)


def check_labels(text: str, labels: Labels) -> None:
    """Raise unless the spans fit the text and each other. The caller adds the place."""
    for span in labels.spans:
        where = f"the span {span.start}-{span.end}"
        if span.label not in LABELS:
            raise RncrfError(f'{where} has the label "{span.label}", not ASPECT or OPINION')
        if span.label not in labels.covers:
            raise RncrfError(f'{where} is an {span.label}, which "covers" leaves out')
        _check_polarity(span.polarity, where)
        if not 0 <= span.start < span.end <= len(text):
            raise RncrfError(f"{where} does not fit a text of {len(text)} characters")
        if text[span.start : span.end].isspace():
            raise RncrfError(f"{where} covers only white space")
    for first, second in pairwise(labels.spans):
        if first.overlaps(second):
            raise RncrfError(
                f"the spans {first.start}-{first.end} and {second.start}-{second.end} overlap"
            )
    if labels.quads:
        _check_quads(labels)


def _check_quads(labels: Labels) -> None:
    unmarked = spans_in(labels.quads) - {span.identity for span in labels.spans}
    for start, end, label in sorted(unmarked):
        raise RncrfError(f"a quad has the {label.lower()} {start}-{end}, which is not marked")
    for quad in labels.quads:
        where = f"the quad of {quad.aspect or 'no aspect'} and {quad.opinion or 'no opinion'}"
        _check_polarity(quad.polarity, where)
        if quad.category is not None and not 0 < len(quad.category.strip()) <= LONGEST_CATEGORY:
            raise RncrfError(f"{where} needs a category of 1 to {LONGEST_CATEGORY} characters")


def _check_polarity(polarity: str | None, where: str) -> None:
    if polarity is not None and polarity not in POLARITIES:
        known = ", ".join(POLARITIES)
        raise RncrfError(f'{where} has the polarity "{polarity}", not one of {known}')


def _with_polarities_of_lone_quads(
    spans: tuple[Span, ...], quads: Iterable[Quad]
) -> tuple[Span, ...]:
    polarities = defaultdict(list)
    for quad in quads:
        if not quad.is_link:
            polarities[quad.ends].append(quad.polarity)
    if not polarities:
        return spans
    signed = []
    for span in spans:
        of_quads = polarities.get(lone_end(span.identity))
        polarity = combined(of_quads) if of_quads else span.polarity
        signed.append(span if polarity == span.polarity else replace(span, polarity=polarity))
    return tuple(signed)


def _quads_for_signed_spans(spans: Iterable[Span], quads: Iterable[Quad]) -> list[Quad]:
    signed = [span for span in spans if span.polarity]
    in_a_quad = spans_in(quads) if signed else ()
    return [
        Quad(*lone_end(span.identity), polarity=span.polarity)
        for span in signed
        if span.identity not in in_a_quad
    ]


def _parts_held(spans: Iterable[Span], quads: Iterable[Quad]) -> frozenset[Part]:
    held: set[Part] = {"polarities" for span in spans if span.polarity}
    for quad in quads:
        if quad.is_link:
            held.add("links")
        if quad.polarity:
            held.add("polarities")
        if quad.category:
            held.add("categories")
    return frozenset(held)
