"""Spans of text, and what is known about a sentence's labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Final, Literal, NamedTuple, get_args

from rncrf.errors import RncrfError

Label = Literal["ASPECT", "OPINION"]
Polarity = Literal["positive", "negative", "neutral", "conflict"]
Part = Literal["links", "polarities", "categories"]
"""What can be looked for beyond spans."""
Extent = tuple[int, int]
Ends = tuple[Extent | None, Extent | None]
Identity = tuple[int, int, Label]

ASPECT: Final = "ASPECT"
OPINION: Final = "OPINION"
LABELS: Final[tuple[Label, ...]] = get_args(Label)
BOTH: Final[frozenset[Label]] = frozenset(LABELS)
POLARITIES: Final[tuple[Polarity, ...]] = get_args(Polarity)
PARTS: Final[tuple[Part, ...]] = get_args(Part)
LONGEST_CATEGORY: Final = 200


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
        """What must be equal for two spans to count as the same term."""
        return self.start, self.end, self.label

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Link:
    """An opinion and the aspect it is about."""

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


@dataclass(frozen=True, slots=True)
class Labels:
    """A sentence's spans, in text order and without overlaps, and its quads.

    A label outside `covers`, or a part outside `parts`, was not looked for, which is not the same
    as finding none. `disputed` and `disputed_quads` hold what people disagree on: what lies
    under those spans is unknown, and so is whatever `quads` leaves open at those quads' ends.

    Build quads with `from_quads` and read them with `quads`. The two `stated_` fields hold only
    what spans and links cannot express, so plain spans cost nothing more.
    """

    spans: tuple[Span, ...] = ()
    covers: frozenset[Label] = frozenset()
    links: tuple[Link, ...] = ()
    disputed: tuple[Span, ...] = ()
    disputed_quads: tuple[Quad, ...] = ()
    stated_quads: tuple[Quad, ...] = ()
    stated_parts: frozenset[Part] = frozenset()

    @classmethod
    def from_quads(
        cls,
        quads: Iterable[Quad],
        spans: Iterable[Span] = (),
        covers: Iterable[Label] = BOTH,
        parts: Iterable[Part] = (),
    ) -> "Labels":
        """Return labels with exactly these quads. Their ends are added to `spans` if missing.

        A quad with both ends shows as a link, and one with a single end as that span's polarity.
        `parts` names what was looked for; whatever the quads hold is added to it.
        """
        quads = in_quad_order(quads)
        marked = {span.identity: span for span in spans}
        alone: dict[Identity, list[Polarity | None]] = {}
        linked: set[Identity] = set()
        for quad in quads:
            ends = end_identities(quad.ends)
            if len(ends) == 1:
                alone.setdefault(ends[0], []).append(quad.polarity)
            else:
                linked.update(ends)
            for end in ends:
                if end not in marked:
                    marked[end] = Span(*end)
        for identity, span in marked.items():
            # A linked span may have a polarity of its own beside that of its links.
            if identity in alone or (span.polarity and identity not in linked):
                marked[identity] = replace(span, polarity=combined(alone.get(identity, ())))
        labels = cls(in_text_order(marked.values()), frozenset(covers), links_of(quads))
        if labels.quads != quads or any(quad.confidence for quad in quads):
            labels = replace(labels, stated_quads=quads)
        return labels.having_looked_for(parts)

    @property
    def quads(self) -> tuple[Quad, ...]:
        """Every quad, in order. A link is one, and so is an unlinked span with a polarity.

        Spans and links have the last word, so changing those with `replace` changes the quads.
        """
        spans = {span.identity: span.polarity for span in self.spans}
        if not (self.links or self.stated_quads or any(spans.values())):
            return ()
        stated: dict[Ends, list[Quad]] = {}
        for quad in self.stated_quads:
            stated.setdefault(quad.ends, []).append(quad)
        shown: dict[Ends, Polarity | None] = {}
        linked: set[Identity] = set()
        for link in self.links:
            ends: Ends = link.aspect, link.opinion
            aspect, opinion = end_identities(ends)
            linked.update((aspect, opinion))
            inherited = None if ends in stated else spans.get(opinion) or spans.get(aspect)
            shown[ends] = link.polarity or inherited
        for identity, polarity in spans.items():
            if lone_end(identity) in stated or (polarity and identity not in linked):
                shown[lone_end(identity)] = polarity
        quads = [
            Quad(*ends, None, polarity) for ends, polarity in shown.items() if ends not in stated
        ]
        for ends, same in stated.items():
            if ends in shown:
                kept = shown[ends] == combined(quad.polarity for quad in same)
                quads += same if kept else [replace(quad, polarity=shown[ends]) for quad in same]
            elif None in ends and all(end[2] not in self.covers for end in end_identities(ends)):
                quads += same
        return in_quad_order(quads)

    @property
    def parts(self) -> frozenset[Part]:
        """Which of links, polarities and categories were looked for."""
        parts = set(self.stated_parts)
        if self.links:
            parts.add("links")
        signed: tuple[Span | Link | Quad, ...] = (*self.spans, *self.links, *self.stated_quads)
        if any(one.polarity for one in signed):
            parts.add("polarities")
        if any(quad.category for quad in self.stated_quads):
            parts.add("categories")
        return frozenset(parts)

    @property
    def in_dispute(self) -> bool:
        return bool(self.disputed or self.disputed_quads)

    def of(self, label: Label) -> tuple[Span, ...]:
        return tuple(span for span in self.spans if span.label == label)

    def having_looked_for(self, parts: Iterable[Part]) -> "Labels":
        """Return these labels with more parts looked for, even if none of them was found."""
        more = frozenset(parts)
        more = more and more - self.parts
        return replace(self, stated_parts=self.stated_parts | more) if more else self

    def only(self, labels: Iterable[Label]) -> "Labels":
        """Return these labels as if the others had never been looked for."""
        kept = self.covers.intersection(labels)
        if kept == BOTH:
            return self
        if not kept:
            return Labels()
        spans = tuple(span for span in self.spans if span.label in kept)
        disputed = tuple(span for span in self.disputed if span.label in kept)
        if not (self.stated_quads or self.stated_parts or self.disputed_quads):
            return Labels(spans, kept, (), disputed)
        quads = [
            replace(quad, opinion=None) if ASPECT in kept else replace(quad, aspect=None)
            for quad in (self.quads if self.stated_quads else Labels(spans, kept).quads)
            if (quad.category or quad.polarity) and (quad.opinion or ASPECT in kept)
        ]
        return replace(
            Labels.from_quads(quads, spans, kept, self.stated_parts - {"links"}),
            disputed=disputed,
            disputed_quads=tuple(
                quad
                for quad in self.disputed_quads
                if all(end[2] in kept for end in end_identities(quad.ends))
            ),
        )

    def only_parts(self, parts: Iterable[Part]) -> "Labels":
        """Return these labels as if the other parts had never been looked for."""
        kept = self.parts.intersection(parts)
        if kept == self.parts:
            return self
        signed = "polarities" in kept
        spans = self.spans if signed else [replace(span, polarity=None) for span in self.spans]
        quads = [
            Quad(
                quad.aspect,
                quad.opinion if "links" in kept or not quad.aspect else None,
                quad.category if "categories" in kept else None,
                quad.polarity if signed else None,
            )
            for quad in self.quads
        ]
        if "links" not in kept and "categories" not in kept:
            labels = Labels(tuple(spans), self.covers).having_looked_for(kept)
        else:
            told = (quad for quad in quads if "links" in kept or quad.category or quad.polarity)
            labels = Labels.from_quads(told, spans, self.covers, kept)
        return replace(labels, disputed=self.disputed, disputed_quads=self.disputed_quads)


def in_text_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple(sorted(spans, key=lambda span: span.identity))


def in_quad_order(quads: Iterable[Quad]) -> tuple[Quad, ...]:
    """Sort by aspect and then by opinion, with missing ends last, and drop repeats."""

    def place(quad: Quad) -> tuple[object, ...]:
        ends = ((not end, end or ()) for end in quad.ends)
        return *ends, quad.category or "", quad.polarity or ""

    return tuple(sorted(set(quads), key=place))


def end_identities(ends: Ends) -> list[Identity]:
    """Return the identities of the spans at the ends that are not missing."""
    return [(*end, label) for end, label in zip(ends, LABELS, strict=True) if end]


def lone_end(identity: Identity) -> Ends:
    """Return the ends of a quad that has this span and no other."""
    return (identity[:2], None) if identity[2] == ASPECT else (None, identity[:2])


def links_of(quads: Iterable[Quad]) -> tuple[Link, ...]:
    """Return one link for each pair of ends, whatever the number of its categories."""
    pairs: dict[tuple[Extent, Extent], list[Polarity | None]] = {}
    for quad in quads:
        if quad.aspect and quad.opinion:
            pairs.setdefault((quad.aspect, quad.opinion), []).append(quad.polarity)
    return tuple(Link(*ends, combined(polarities)) for ends, polarities in pairs.items())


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
    for first, second in pairwise(in_text_order(labels.spans)):
        if first.overlaps(second):
            raise RncrfError(
                f"the spans {first.start}-{first.end} and {second.start}-{second.end} overlap"
            )
    for link in labels.links:
        if not joins(link, labels.spans):
            raise RncrfError(
                f"the link from {link.opinion} to {link.aspect} does not join an opinion "
                "to an aspect"
            )
        _check_polarity(link.polarity, f"the link from {link.opinion} to {link.aspect}")
    for quad in labels.stated_quads:
        where = f"the quad of {quad.aspect or 'no aspect'} and {quad.opinion or 'no opinion'}"
        _check_polarity(quad.polarity, where)
        if quad.category is not None and not 0 < len(quad.category.strip()) <= LONGEST_CATEGORY:
            raise RncrfError(f"{where} needs a category of 1 to {LONGEST_CATEGORY} characters")


def joins(link: Link, spans: Iterable[Span]) -> bool:
    """Return whether both ends of the link are among the spans."""
    ends = {(*link.aspect, ASPECT), (*link.opinion, OPINION)}
    return ends <= {span.identity for span in spans}


def _check_polarity(polarity: str | None, where: str) -> None:
    if polarity is not None and polarity not in POLARITIES:
        known = ", ".join(POLARITIES)
        raise RncrfError(f'{where} has the polarity "{polarity}", not one of {known}')
