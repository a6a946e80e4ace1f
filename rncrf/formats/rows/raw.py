"""What a format's reader hands on: the file's own words, before any rule is applied."""

import re
from collections import OrderedDict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Final, NamedTuple

from rncrf.errors import RncrfError
from rncrf.formats.files.limits import SPANS_IN_A_ROW
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import quoted
from rncrf.text.labels import ASPECT, LABELS, Extent, Part, QuadConfidence
from rncrf.text.sentences import Token

ANYONE: Final = ""
"""The annotator, in a format that names none."""
CATEGORIES: Final = "categories"
"""The column that keeps a SemEval sentence's categories, as `food=positive; price=negative`."""
UNPLACED: Final = -1
MOST_OCCURRENCES: Final = 12
"""How many places in its text are considered for a term with no offsets."""
DISCONTINUOUS: Final = "Spans in several pieces were left out, with their links"
_WORD: Final = re.compile(r"\S+")
_HELD_FOR_REPEATS: Final = 50_000
_token: Final = lru_cache(maxsize=1 << 14)(Token)
_PLACEHOLDER_ID: Final = re.compile(r"unnamed-\d+")


class TermError(RncrfError):
    """A term that is neither at its offsets nor anywhere else in its text."""


class RawSpan(NamedTuple):
    """A span as the file gives it. `term` is what the file says that the offsets spell.

    A term with no offsets starts and ends at `UNPLACED`.
    """

    start: int
    end: int
    name: str
    polarity: str | None = None
    confidence: float | None = None
    term: str | None = None
    category: str | None = None

    @property
    def identity(self) -> tuple[int, int, str]:
        return self[:3]


class RawLink(NamedTuple):
    """A relation between two spans, in either direction."""

    one: Extent
    other: Extent
    polarity: str | None = None


class RawQuad(NamedTuple):
    """A quad as the file gives it. An end is a span, a term with no offsets, or missing."""

    aspect: RawSpan | str | None = None
    opinion: RawSpan | str | None = None
    category: str | None = None
    polarity: str | None = None
    confidence: QuadConfidence | None = None


class RawLabels(NamedTuple):
    """One person's spans. Without `covers`, it covers the labels that the whole file uses."""

    spans: Sequence[RawSpan]
    links: Sequence[RawLink] = ()
    covers: Sequence[str] | None = None
    predicted: bool = False
    quads: Sequence[RawQuad] = ()
    parts: Collection[Part] = ()

    def names(self) -> set[str]:
        """Return the label names in use."""
        names = {span.name for span in self.spans}
        for quads in self.quads:
            for end, label in zip(quads[:2], LABELS, strict=True):
                if end:
                    names.add(end.name if isinstance(end, RawSpan) else label)
            if not any(quads[:2]):
                names.add(ASPECT)  # An implicit one.
        return names

    def joined(self, other: "RawLabels") -> "RawLabels":
        # A term that is listed again may mean its next occurrence, but only so many times.
        more = [quads for quads in other.quads if self.quads.count(quads) < MOST_OCCURRENCES]
        return other._replace(
            spans=list(dict.fromkeys([*self.spans, *other.spans])),
            links=[*self.links, *other.links],
            quads=[*self.quads, *more],
            parts={*self.parts, *other.parts},
        )


@dataclass(slots=True)
class Row:
    """A sentence or a whole review. It is unlabelled while `annotations` is empty."""

    place: str
    text: str
    id: str | None = None
    annotations: Mapping[str, RawLabels] = field(default_factory=dict)
    tokens: tuple[Token, ...] = ()
    review_id: str | None = None
    position: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    is_sentence: bool = False
    """Whether it must stay whole, in a format that otherwise holds reviews."""
    fault: RncrfError | None = None
    """Why its labels could not be read, where the rows after it still can be."""


def id_or_placeholder(id: str | None, number: int) -> str:
    """Return an id for a format that needs one. `own_id` undoes this."""
    return f"unnamed-{number}" if id is None else id


def own_id(id: str | None) -> str | None:
    return None if not id or _PLACEHOLDER_ID.fullmatch(id) else id


def spaced(words: Iterable[str]) -> tuple[str, tuple[Token, ...]]:
    """Return the text and tokens of a format that gives words alone."""
    words = list(words)
    tokens = []
    start = 0
    for word in words:
        tokens.append(_token(start, start + len(word)))
        start += len(word) + 1
    return " ".join(words), tuple(tokens)


def between_spaces(text: str) -> tuple[Token, ...]:
    return tuple([Token(*match.span()) for match in _WORD.finditer(text)])


def over_tokens(tokens: Sequence[Token], first: int, last: int, name: str) -> RawSpan:
    """Return the span from one token to another, both included."""
    if not 0 <= first <= last < len(tokens):
        raise RncrfError(
            f"the words {first} to {last} are not in a sentence of {len(tokens)} words"
        )
    return RawSpan(tokens[first].start, tokens[last].end, name)


def joined_pieces(row: Row, pieces: Sequence[RawSpan], report: Report) -> RawSpan | None:
    """Return one span for pieces that only space keeps apart. Count and name any others."""
    if any(row.text[first.end : second.start].strip() for first, second in pairwise(pieces)):
        words = " … ".join(row.text[piece.start : piece.end] for piece in pieces)
        report.warn(DISCONTINUOUS, f"{quoted(words)} in {row.place}")
        return None
    return pieces[0]._replace(end=max(piece.end for piece in pieces), term=None)


def without_repeats(
    rows: Iterable[Row], *, by_id: bool = False, by_columns: bool = False
) -> Iterator[Row]:
    """Make one row of those that repeat a text for each of its aspects, even if shuffled."""
    held: OrderedDict[Hashable, Row] = OrderedDict()
    for row in rows:
        key: Hashable = row.place
        if row.annotations:
            predicted = row.annotations[ANYONE].predicted
            review = (row.review_id, row.position, *row.columns.items()) if by_columns else None
            key = row.text, by_id and row.id, predicted, review
        first = held.setdefault(key, row)
        if first is not row:
            first.fault = first.fault or row.fault
            old = first.annotations[ANYONE]
            if len(old.spans) + len(old.quads) > SPANS_IN_A_ROW:
                yield first  # It is over the limit, and will be refused.
            first.annotations = {ANYONE: old.joined(row.annotations[ANYONE])}
        if len(held) > _HELD_FOR_REPEATS:
            yield held.popitem(last=False)[1]
    yield from held.values()
