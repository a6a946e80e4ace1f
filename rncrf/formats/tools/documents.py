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
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawLink, RawSpan, Row
from rncrf.text.labels import Extent


def document_rows(text: str, spans: Sequence[RawSpan], links: Sequence[RawLink]) -> Iterator[Row]:
    """Yield each line with its labels. Lines that a span or relation crosses stay together."""
    lines = [match.span() for match in re.finditer(r"[^\r\n]+", text)] or [(0, 0)]
    starts = [start for start, _ in lines]

    def line_of(offset: int) -> int:
        return max(bisect_right(starts, offset) - 1, 0)

    reach = list(range(len(lines)))
    whole = [(*link.one, *link.other) for link in links if (0, 0) not in link[:2]]
    for offsets in (*(span[:2] for span in spans), *whole):
        first = line_of(min(offsets))
        reach[first] = max(reach[first], line_of(max(offsets) - 1))
    reach = list(accumulate(reach, max))
    found: dict[int, tuple[list[RawSpan], list[RawLink]]] = {}
    for span in spans:
        found.setdefault(line_of(span.start), ([], []))[0].append(span)
    for link in links:
        found.setdefault(line_of(max(link.one[0], link.other[0])), ([], []))[1].append(link)

    first, number = 0, 1
    for last in (index for index, end in enumerate(reach) if index == end):
        start = starts[first]
        number += text.count("\n", starts[first - 1] if first else 0, start)
        own = [found[index] for index in range(first, last + 1) if index in found]
        annotation = RawLabels(
            [m._replace(start=m.start - start, end=m.end - start) for some, _ in own for m in some],
            [
                RawLink(_shifted(link.one, start), _shifted(link.other, start), link.polarity)
                for _, some in own
                for link in some
            ],
        )
        words = text[start : lines[last][1]]
        if words.strip():
            yield Row(f"line {number} of the text", words, None, {ANYONE: annotation})
        number += text.count("\n", start, starts[last])
        first = last + 1


def _shifted(extent: Extent, start: int) -> Extent:
    return extent[0] - start, extent[1] - start


def with_detail(span: RawSpan, name: str, value: str, place: str, source: InputFile) -> RawSpan:
    """Return the span with an attribute that is its polarity or category. Count any other."""
    role = source.options.fields.get(name) or usual_role(plain_name(name))
    if role == "category":
        return span._replace(category=value)
    if role == "polarity" or (role != IGNORE and known_polarity(value)):
        return span._replace(polarity=value)
    advice = f"Read it with --field {quoted(name + '=category')} or =polarity"
    what = f"Spans have the attribute {quoted(name)}, which was left out"
    source.report.warn(what, place, role != IGNORE, Remedy("fields", advice, (name,)))
    return span
