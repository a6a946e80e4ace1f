"""Choosing among a file's spans where they overlap, since ours may not."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Final

from rncrf.formats.files.report import Report
from rncrf.text.labels import ASPECT, Identity, Span, combined, in_text_order

OVERLAPPING: Final = "Overlapping spans were left out (an aspect wins, then the longer span)"
MIXED_POLARITIES: Final = "Spans listed with several polarities were given one"


def without_overlaps(spans: Sequence[Span], place: str, report: Report) -> tuple[Span, ...]:
    """Merge copies of a span. Of two that overlap, keep the aspect, the longer, the earlier."""
    if _are_apart(spans):
        return tuple(spans)
    # A span is often listed once for each of its links.
    first_copies = {(s.start, s.end, s.label, s.polarity): s for s in reversed(spans)}
    distinct = in_text_order(first_copies.values())
    if _are_apart(distinct):
        return distinct
    copies: dict[Identity, list[Span]] = {}
    for span in sorted(distinct, key=_precedence):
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


def _are_apart(spans: Sequence[Span]) -> bool:
    """Whether each span ends before the next one starts."""
    return all(first.end <= second.start for first, second in pairwise(spans))


def _precedence(span: Span) -> tuple[bool, int]:
    return span.label != ASPECT, -(span.end - span.start)
