"""What the tools that label whole documents share: a row for each line, and spans' attributes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from rncrf.errors import Remedy
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.roles import usual_role
from rncrf.formats.rows.fields import plain_name
from rncrf.formats.rows.label_names import IGNORE, known_polarity
from rncrf.formats.rows.raw import ANYONE, Mark, RawLabels, RawLink, Row
from rncrf.text.labels import Extent


def document_rows(text: str, marks: Sequence[Mark], ties: Sequence[RawLink]) -> Iterator[Row]:
    """Yield each line with its labels. Lines that a span or relation crosses stay together."""
    lines = [match.span() for match in re.finditer(r"[^\r\n]+", text)] or [(0, 0)]
    starts = [start for start, _ in lines]

    def line_of(offset: int) -> int:
        return max(bisect_right(starts, offset) - 1, 0)

    reach = list(range(len(lines)))
    whole = [(*tie.one, *tie.other) for tie in ties if (0, 0) not in tie[:2]]
    for offsets in (*(mark[:2] for mark in marks), *whole):
        first = line_of(min(offsets))
        reach[first] = max(reach[first], line_of(max(offsets) - 1))
    reach = list(accumulate(reach, max))
    found: dict[int, tuple[list[Mark], list[RawLink]]] = {}
    for mark in marks:
        found.setdefault(line_of(mark.start), ([], []))[0].append(mark)
    for tie in ties:
        found.setdefault(line_of(max(tie.one[0], tie.other[0])), ([], []))[1].append(tie)

    first, number = 0, 1
    for last in (index for index, end in enumerate(reach) if index == end):
        start = starts[first]
        number += text.count("\n", starts[first - 1] if first else 0, start)
        own = [found[index] for index in range(first, last + 1) if index in found]
        annotation = RawLabels(
            [m._replace(start=m.start - start, end=m.end - start) for some, _ in own for m in some],
            [
                RawLink(_shifted(tie.one, start), _shifted(tie.other, start), tie.polarity)
                for _, some in own
                for tie in some
            ],
        )
        words = text[start : lines[last][1]]
        if words.strip():
            yield Row(f"line {number} of the text", words, None, {ANYONE: annotation})
        number += text.count("\n", start, starts[last])
        first = last + 1


def _shifted(extent: Extent, start: int) -> Extent:
    return extent[0] - start, extent[1] - start


def with_detail(mark: Mark, name: str, value: str, place: str, source: InputFile) -> Mark:
    """Return the mark with an attribute that is its polarity or category. Count any other."""
    role = source.options.fields.get(name) or usual_role(plain_name(name))
    if role == "category":
        return mark._replace(category=value)
    if role == "polarity" or (role != IGNORE and known_polarity(value)):
        return mark._replace(polarity=value)
    advice = f"Read it with --field {quoted(name + '=category')} or =polarity"
    what = f"Spans have the attribute {quoted(name)}, which was left out"
    source.report.warn(what, place, role != IGNORE, Remedy("fields", advice, (name,)))
    return mark
