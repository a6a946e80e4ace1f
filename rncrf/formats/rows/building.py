"""Building valid `Labels` from what a file says, and reporting whatever had to change.

1. Terms that came with no offsets are found in the text.
2. Each raw span gets its label and its true offsets, and overlaps are settled.
3. Links, categories and quads are put on the spans that are left.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.limits import SPANS_IN_A_ROW
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions, quoted
from rncrf.formats.rows.anchoring import anchor, from_browser
from rncrf.formats.rows.label_names import meaning_of, polarity_of
from rncrf.formats.rows.overlaps import without_overlaps
from rncrf.formats.rows.placing import placed
from rncrf.formats.rows.raw import RawLabels, RawLink, RawQuad, RawSpan, Row
from rncrf.text.labels import (
    ASPECT,
    BOTH,
    LONGEST_CATEGORY,
    OPINION,
    Extent,
    Identity,
    Label,
    Labels,
    Quad,
    Span,
    check_labels,
    end_identities,
    lone_end,
)

LOOSE_LINKS: Final = "Relations that do not join an opinion to an aspect were left out"
LOOSE_QUADS: Final = "Quads were left out with one of their spans"

# The same offsets come again and again, and looking a span up is quicker than making it.
_cached_span: Final = lru_cache(maxsize=1 << 14)(Span)

_Outcome = tuple[RawSpan, Span, str | None]
"""A raw span, the span that it became, and any category that came with it."""
_RawKey = tuple[int, int, str, str | None]
"""A raw span's start, end, name and term: what a quad refers to it by."""


def to_labels(
    row: Row,
    raw: RawLabels,
    covers: frozenset[Label],
    options: ReadOptions,
    report: Report,
    *,
    browser: bool = False,
) -> Labels:
    """`browser` says that the offsets may be counted as JavaScript counts."""
    if (count := max(len(raw.spans), len(raw.quads))) > SPANS_IN_A_ROW:
        raise RncrfError(f"the text has {count:,} spans, over the limit of {SPANS_IN_A_ROW:,}")
    builder = _Builder(row.text, row.place, covers, options, report)
    if raw.quads:
        raw = builder.with_terms_found(raw)
    outcomes = builder.read_spans(raw.spans, browser=browser)
    spans = without_overlaps([span for _, span, _ in outcomes], row.place, report)
    if not covers:
        return Labels(spans, covers)

    if len(spans) < len(outcomes):
        kept = {span.identity for span in spans}
        outcomes = [outcome for outcome in outcomes if outcome[1].identity in kept]
    # A file that was labelled for one end only has not looked for links.
    parts = frozenset(raw.parts) if covers == BOTH else frozenset(raw.parts) - {"links"}
    links = builder.read_links(raw.links, outcomes, spans) if raw.links else []
    quads = _quads_for_categories(links, outcomes)
    if raw.quads:
        quads += builder.read_quads(raw.quads, outcomes, has_links="links" in parts)
    if quads and links:
        # A quad says more than the bare link between the same ends.
        stated = {quad.ends for quad in quads}
        links = [link for link in links if link.ends not in stated]
    return Labels(spans, covers, (*quads, *links), parts)


@dataclass(slots=True)
class _Builder:
    """What every step needs to know about one row."""

    text: str
    place: str
    covers: frozenset[Label]
    options: ReadOptions
    report: Report

    def with_terms_found(self, raw: RawLabels) -> RawLabels:
        """Give the quads' terms offsets, and list all their ends among the spans."""
        quads, ends = placed(self.text, raw.quads, self.place, self.report)
        listed = {span.identity for span in raw.spans}
        unlisted = [end for end in ends if end.identity not in listed]
        return raw._replace(spans=[*raw.spans, *unlisted], quads=quads)

    def read_spans(self, raws: Sequence[RawSpan], *, browser: bool) -> list[_Outcome]:
        """Return the spans of the labels that are to be read. They may still overlap."""
        text, options = self.text, self.options
        recounted = from_browser(text, raws, self.place, self.report) if browser else raws
        outcomes: list[_Outcome] = []
        for raw, in_characters in zip(raws, recounted, strict=True):
            meaning = meaning_of(raw.name, options)
            if meaning is None:
                self.report.warn(f"Spans labelled {quoted(raw.name)} were left out, as asked")
                continue
            is_covered = meaning.label in self.covers
            if not is_covered and options.covers is not None:
                continue
            start, end = anchor(text, in_characters, self.place, self.report)
            polarity = polarity_of(raw.polarity, options) if raw.polarity else None
            span = _cached_span(
                start, end, meaning.label, polarity or meaning.polarity, raw.confidence
            )
            # The full check words the fault, but is too slow to run on every span.
            if not (is_covered and 0 <= start < end <= len(text)) or text[start].isspace():
                check_labels(text, Labels((span,), self.covers))
            category = raw.category or meaning.category
            outcomes.append((raw, span, category and _checked_category(category)))
        return outcomes

    def read_links(
        self, raws: Iterable[RawLink], outcomes: Iterable[_Outcome], spans: Iterable[Span]
    ) -> list[Quad]:
        """Return a quad for each link. One with no polarity takes its opinion's or its aspect's."""
        moved = {(raw[:2], span.label): (span.start, span.end) for raw, span, _ in outcomes}
        polarity_at = {span.extent: span.polarity for span in spans if span.polarity}
        links: dict[tuple[Extent, Extent], Quad] = {}
        for one, other, name in raws:
            aspect, opinion = moved.get((one, ASPECT)), moved.get((other, OPINION))
            if not (aspect and opinion):
                aspect, opinion = moved.get((other, ASPECT)), moved.get((one, OPINION))
            if not (aspect and opinion):
                self.report.warn(LOOSE_LINKS, self.place)
                continue
            polarity = polarity_of(name, self.options)
            polarity = polarity or polarity_at.get(opinion) or polarity_at.get(aspect)
            links.setdefault((aspect, opinion), Quad(aspect, opinion, None, polarity))
        return list(links.values())

    def read_quads(
        self, raws: Iterable[RawQuad], outcomes: Sequence[_Outcome], *, has_links: bool
    ) -> list[Quad]:
        """Return the quads that say more than that their spans exist."""
        became: dict[_RawKey, Span] = {}
        for raw_span, span, _ in outcomes:
            start, end, name = raw_span.identity
            became[start, end, name, raw_span.term] = became[start, end, name, None] = span
        quads = []
        for raw in raws:
            quad = self._quad(raw, became)
            if quad is None:
                self.report.warn(LOOSE_QUADS, self.place)
            elif quad.category or quad.polarity or (has_links and any(quad.ends)):
                quads.append(quad)
        return quads

    def _quad(self, raw: RawQuad, became: Mapping[_RawKey, Span]) -> Quad | None:
        """Return the quad on its ends' final spans, or None if one of them was left out."""
        ends: dict[Label, Extent] = {}
        for end in (raw.aspect, raw.opinion):
            if not isinstance(end, RawSpan):
                continue
            meaning = meaning_of(end.name, self.options)
            if meaning and meaning.label not in self.covers:
                continue  # The quad keeps its other end.
            span = became.get((*end.identity, end.term)) or became.get((*end.identity, None))
            if span is None:
                return None
            ends[span.label] = span.extent
        category = raw.category and _checked_category(raw.category)
        polarity = polarity_of(raw.polarity, self.options)
        return Quad(ends.get(ASPECT), ends.get(OPINION), category or None, polarity, raw.confidence)


def _checked_category(name: str) -> str:
    if len(name := name.strip()) > LONGEST_CATEGORY:
        raise RncrfError(
            f"the category {quoted(name)} is over the limit of {LONGEST_CATEGORY} characters"
        )
    return name


def _quads_for_categories(links: Iterable[Quad], outcomes: Iterable[_Outcome]) -> list[Quad]:
    """Give a span's category to each of its links, or else to a quad of its own."""
    categorised = [(span, category) for _, span, category in outcomes if category]
    if not categorised:
        return []
    links_of: dict[Identity, list[Quad]] = {}
    for link in links:
        for end in end_identities(link.ends):
            links_of.setdefault(end, []).append(link)
    quads = []
    for span, category in categorised:
        alone = Quad(*lone_end(span.identity), None, span.polarity)
        quads += [replace(quad, category=category) for quad in links_of.get(span.identity, [alone])]
    return quads
