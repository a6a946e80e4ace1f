"""From a file's marks to labels that keep the data rules."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.base.anchoring import anchor, from_browser
from rncrf.formats.base.fields import plain_name
from rncrf.formats.base.limits import SPANS_IN_A_ROW
from rncrf.formats.base.report import Report
from rncrf.formats.base.rows import RawLabels, RawLink, Row
from rncrf.formats.base.source import InputFile, ReadOptions, quoted
from rncrf.spans import (
    ASPECT,
    OPINION,
    POLARITIES,
    Extent,
    Label,
    Labels,
    Link,
    Polarity,
    Span,
    check_labels,
    in_text_order,
)

OVERLAPPING: Final = "Overlapping spans were left out (an aspect wins, then the longer span)"
MIXED_POLARITIES: Final = "Spans listed with several polarities were given one"
LOOSE_LINKS: Final = "Relations that do not join an opinion to an aspect were left out"

_IGNORE: Final = "ignore"
_USUAL_NAMES: Final[dict[str, Label]] = {
    **dict.fromkeys(("aspect", "aspects", "aspectterm", "asp", "a", "target"), ASPECT),
    **dict.fromkeys(("opinion", "opinions", "opinionterm", "opn", "opi", "op", "o"), OPINION),
}
_POLARITY_NAMES: Final[dict[str, Polarity]] = {
    **{polarity: polarity for polarity in POLARITIES},
    **{polarity[:3]: polarity for polarity in POLARITIES},
}


@lru_cache(maxsize=256)
def usual_label(name: str) -> Label | None:
    """Return the label that a name such as `ASP` or `opinion_term` stands for without a mapping."""
    return _USUAL_NAMES.get(plain_name(name))


def known_polarity(name: str | None) -> Polarity | None:
    return _POLARITY_NAMES.get(name.strip().lower()) if name else None


def label_of(name: str, options: ReadOptions) -> Label | None:
    """Return the label for one of the file's names, or None where the user leaves it out."""
    if name in options.label_names:
        target = options.label_names[name]
        return None if not target or target.lower() == _IGNORE else named_label(target)
    if label := usual_label(name):
        return label
    raise RncrfError(
        f"the label {quoted(name)} is neither ASPECT nor OPINION. Say what it is with "
        f"--label {quoted(name + '=ASPECT')}, =OPINION or ={_IGNORE}"
    )


def named_label(name: str) -> Label:
    if label := usual_label(name):
        return label
    raise RncrfError(f"{quoted(name)} is not a label: use ASPECT or OPINION")


def to_labels(
    row: Row, annotation: RawLabels, covers: frozenset[Label], source: InputFile, *, browser: bool
) -> Labels:
    """Return the annotation as valid labels, reporting whatever had to change."""
    text, place, options, report = row.text, row.place, source.options, source.report
    given = annotation.marks
    if len(given) > SPANS_IN_A_ROW:
        raise RncrfError(f"the text has {len(given):,} spans, over the limit of {SPANS_IN_A_ROW:,}")
    marks = from_browser(text, given, place, report) if browser else given
    placed: list[tuple[Extent, Span]] = []
    for original, mark in zip(given, marks, strict=True):
        label = label_of(mark.name, options)
        if label is None:
            report.warn(f"Spans labelled {quoted(mark.name)} were left out, as asked")
        elif options.covers is None or label in covers:
            start, end = anchor(text, mark, place, report)
            span = Span(start, end, label, _polarity(mark.polarity), mark.confidence)
            if label not in covers or not 0 <= start < end <= len(text) or text[start].isspace():
                check_labels(text, Labels((span,), covers))
            placed.append(((original.start, original.end), span))
    spans = without_overlaps([span for _, span in placed], place, report)
    links = _links(annotation.ties, placed, spans, place, report) if annotation.ties else ()
    return Labels(spans, covers, links)


def without_overlaps(spans: Sequence[Span], place: str, report: Report) -> tuple[Span, ...]:
    """Merge copies of a span. Of two that overlap, keep the aspect, the longer, the earlier."""
    if all(first.end <= second.start for first, second in pairwise(spans)):
        return tuple(spans)
    ordered = in_text_order(spans)
    if all(first.end <= second.start for first, second in pairwise(ordered)):
        return ordered
    copies: dict[tuple[int, int, Label], list[Span]] = {}
    for span in sorted(ordered, key=lambda span: (span.label != ASPECT, span.start - span.end)):
        copies.setdefault(span.identity, []).append(span)
    kept: list[Span] = []
    for same in copies.values():
        if any(same[0].overlaps(other) for other in kept):
            report.warn(OVERLAPPING, place)
            continue
        polarities = {span.polarity for span in same if span.polarity}
        report.warn(MIXED_POLARITIES, place, len(polarities) > 1)
        kept.append(replace(same[0], polarity=_combined(polarities)))
    return in_text_order(kept)


def _combined(polarities: Collection[Polarity]) -> Polarity | None:
    strong = [polarity for polarity in polarities if polarity != "neutral"]
    return "conflict" if len(strong) > 1 else next(iter(strong or polarities), None)


def _polarity(name: str | None) -> Polarity | None:
    polarity = known_polarity(name)
    if polarity is None and name and name.strip():
        raise RncrfError(f"the polarity {quoted(name)} is not one of {', '.join(POLARITIES)}")
    return polarity


def _links(
    ties: Iterable[RawLink],
    placed: Iterable[tuple[Extent, Span]],
    spans: Iterable[Span],
    place: str,
    report: Report,
) -> tuple[Link, ...]:
    kept = {span.identity for span in spans}
    moved = {(given, span.label): span.extent for given, span in placed if span.identity in kept}
    links: dict[tuple[Extent, Extent], Link] = {}
    for tie in ties:
        for aspect_end, opinion_end in ((tie.one, tie.other), (tie.other, tie.one)):
            aspect, opinion = moved.get((aspect_end, ASPECT)), moved.get((opinion_end, OPINION))
            if aspect and opinion:
                links.setdefault((aspect, opinion), Link(aspect, opinion, _polarity(tie.polarity)))
                break
        else:
            report.warn(LOOSE_LINKS, place)
    return tuple(links[ends] for ends in sorted(links))
