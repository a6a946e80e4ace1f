"""From a file's marks to labels that keep the data rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.limits import SPANS_IN_A_ROW
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions, quoted
from rncrf.formats.rows.anchoring import anchor, from_browser
from rncrf.formats.rows.label_names import meaning_of, polarity_of
from rncrf.formats.rows.placing import placed
from rncrf.formats.rows.raw import Mark, RawLabels, RawLink, Row, Said
from rncrf.text.labels import (
    ASPECT,
    BOTH,
    LONGEST_CATEGORY,
    OPINION,
    Extent,
    Identity,
    Label,
    Labels,
    Link,
    Quad,
    Span,
    check_labels,
    combined,
    end_identities,
    in_quad_order,
    in_text_order,
    lone_end,
)

OVERLAPPING: Final = "Overlapping spans were left out (an aspect wins, then the longer span)"
MIXED_POLARITIES: Final = "Spans listed with several polarities were given one"
LOOSE_LINKS: Final = "Relations that do not join an opinion to an aspect were left out"
LOOSE_QUADS: Final = "Quads were left out with one of their spans"

# The same offsets come again and again, and looking a span up is quicker than making it.
_span: Final = lru_cache(maxsize=1 << 14)(Span)


def to_labels(
    row: Row,
    annotation: RawLabels,
    covers: frozenset[Label],
    options: ReadOptions,
    report: Report,
    *,
    browser: bool = False,
) -> Labels:
    """Return the annotation as valid labels, reporting whatever had to change."""
    text, place = row.text, row.place
    if (count := max(len(annotation.marks), len(annotation.said))) > SPANS_IN_A_ROW:
        raise RncrfError(f"the text has {count:,} spans, over the limit of {SPANS_IN_A_ROW:,}")
    given, said = annotation.marks, annotation.said
    if said:
        said, ends = placed(text, said, place, report)
        listed = {mark[:3] for mark in given}
        given = [*given, *(end for end in ends if end[:3] not in listed)]
    marks = from_browser(text, given, place, report) if browser else given
    found: list[tuple[Mark, Span]] = []
    categorised: list[tuple[Span, str]] = []
    for original, mark in zip(given, marks, strict=True):
        meaning = meaning_of(mark.name, options)
        if meaning is None:
            report.warn(f"Spans labelled {quoted(mark.name)} were left out, as asked")
        elif options.covers is None or meaning.label in covers:
            label = meaning.label
            start, end = anchor(text, mark, place, report)
            polarity = polarity_of(mark.polarity, options) if mark.polarity else None
            span = _span(start, end, label, polarity or meaning.polarity, mark.confidence)
            if label not in covers or not 0 <= start < end <= len(text) or text[start].isspace():
                check_labels(text, Labels((span,), covers))
            found.append((original, span))
            if (named := mark.category or meaning.category) and (category := _category(named)):
                categorised.append((span, category))
    spans = without_overlaps([span for _, span in found], place, report)
    if not covers or not (annotation.ties or said or categorised or annotation.parts):
        return Labels(spans, covers)
    if len(spans) < len(found):
        kept = {span.identity for span in spans}
        found = [(mark, span) for mark, span in found if span.identity in kept]
    links = _links(annotation.ties, found, place, options, report) if annotation.ties else ()
    labels = Labels(spans, covers).with_links(links)
    parts = [part for part in annotation.parts if part != "links" or covers == BOTH]
    if not (said or categorised):
        return labels.having_looked_for(parts)
    moved = {(*mark[:3], mark.term): span for mark, span in found}
    moved |= {(*mark[:3], None): span for mark, span in found}
    quads = _quads_of_marks(labels, categorised)
    for one in said:
        quad = _quad(one, moved, covers, options)
        if quad is None:
            report.warn(LOOSE_QUADS, place)
        elif quad.category or quad.polarity or (any(quad.ends) and "links" in parts):
            quads.append(quad)
    return _with_quads(labels, quads).having_looked_for(parts)


def _category(name: str | None) -> str | None:
    if name and len(name := name.strip()) > LONGEST_CATEGORY:
        raise RncrfError(
            f"the category {quoted(name)} is over the limit of {LONGEST_CATEGORY} characters"
        )
    return name or None


def _quad(
    said: Said,
    moved: Mapping[tuple[int, int, str, str | None], Span],
    covers: frozenset[Label],
    options: ReadOptions,
) -> Quad | None:
    """Return the quad on its ends' final spans, or None if one of them was left out."""
    ends: dict[Label, Extent] = {}
    for end in said[:2]:
        if isinstance(end, Mark):
            meaning = meaning_of(end.name, options)
            if meaning and meaning.label not in covers:
                continue
            span = moved.get((*end[:3], end.term)) or moved.get((*end[:3], None))
            if span is None:
                return None
            ends[span.label] = span.extent
    polarity = polarity_of(said.polarity, options)
    return Quad(
        ends.get(ASPECT), ends.get(OPINION), _category(said.category), polarity, said.confidence
    )


def _quads_of_marks(labels: Labels, categorised: Iterable[tuple[Span, str]]) -> list[Quad]:
    """Give a span's category to its links, or else to a quad of its own."""
    quads: list[Quad] = []
    if categorised:
        kept = {span.identity for span in labels.spans}
        linked: dict[Identity, list[Quad]] = {}
        for quad in labels.quads:
            for end in end_identities(quad.ends) if all(quad.ends) else ():
                linked.setdefault(end, []).append(quad)
        for span, category in categorised:
            alone = [Quad(*lone_end(span.identity), None, span.polarity)] * (span.identity in kept)
            quads += [replace(quad, category=category) for quad in linked.get(span.identity, alone)]
    return quads


def _with_quads(labels: Labels, quads: Sequence[Quad]) -> Labels:
    """Add quads, in place of what the spans and links alone say of their ends."""
    if not quads:
        return labels
    shown = labels.quads
    if shown == in_quad_order(quads) and not any(quad.confidence for quad in quads):
        return labels
    told = {quad.ends for quad in quads}
    told.update(lone_end(end) for quad in quads for end in end_identities(quad.ends))
    others = [quad for quad in shown if quad.ends not in told]
    return Labels.from_quads([*quads, *others], labels.spans, labels.covers)


def without_overlaps(spans: Sequence[Span], place: str, report: Report) -> tuple[Span, ...]:
    """Merge copies of a span. Of two that overlap, keep the aspect, the longer, the earlier."""
    if all(first.end <= second.start for first, second in pairwise(spans)):
        return tuple(spans)
    # A span is often listed once for each of its links.
    ordered = in_text_order(
        {(s.start, s.end, s.label, s.polarity): s for s in spans[::-1]}.values()
    )
    if all(first.end <= second.start for first, second in pairwise(ordered)):
        return ordered
    copies: dict[Identity, list[Span]] = {}
    for span in sorted(ordered, key=lambda span: (span.label != ASPECT, span.start - span.end)):
        copies.setdefault(span.identity, []).append(span)
    kept: list[Span] = []
    for same in copies.values():
        if any(same[0].overlaps(other) for other in kept):
            report.warn(OVERLAPPING, place)
            continue
        polarities = {span.polarity for span in same if span.polarity}
        report.warn(MIXED_POLARITIES, place, len(polarities) > 1)
        kept.append(replace(same[0], polarity=combined(polarities)))
    return in_text_order(kept)


def _links(
    ties: Iterable[RawLink],
    found: Iterable[tuple[Mark, Span]],
    place: str,
    options: ReadOptions,
    report: Report,
) -> tuple[Link, ...]:
    moved = {(mark[:2], span.label): span.extent for mark, span in found}
    links: dict[tuple[Extent, Extent], Link] = {}
    for tie in ties:
        for aspect_end, opinion_end in ((tie.one, tie.other), (tie.other, tie.one)):
            aspect, opinion = moved.get((aspect_end, ASPECT)), moved.get((opinion_end, OPINION))
            if aspect and opinion:
                polarity = polarity_of(tie.polarity, options)
                links.setdefault((aspect, opinion), Link(aspect, opinion, polarity))
                break
        else:
            report.warn(LOOSE_LINKS, place)
    return tuple(links[ends] for ends in sorted(links))
