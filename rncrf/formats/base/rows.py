"""What a format's reader hands on: the file's own words, before any rule is applied."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from rncrf.sentences import Token
from rncrf.spans import Extent

ANYONE: Final = ""
"""The annotator, in a format that names none."""
_STAND_IN_ID: Final = re.compile(r"unnamed-\d+")


class Mark(NamedTuple):
    """A span as the file gives it. `term` is what the file says that the offsets spell."""

    start: int
    end: int
    name: str
    polarity: str | None = None
    confidence: float | None = None
    term: str | None = None


class RawLink(NamedTuple):
    """A relation between two marks, in either direction."""

    one: Extent
    other: Extent
    polarity: str | None = None


class RawLabels(NamedTuple):
    """One person's marks. Without `covers`, it covers the labels that the whole file uses."""

    marks: Sequence[Mark]
    ties: Sequence[RawLink] = ()
    covers: Sequence[str] | None = None
    predicted: bool = False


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


def id_or_stand_in(id: str | None, number: int) -> str:
    """Return an id for a format that needs one. `own_id` undoes this."""
    return f"unnamed-{number}" if id is None else id


def own_id(id: str | None) -> str | None:
    return None if not id or _STAND_IN_ID.fullmatch(id) else id


def spaced(words: Iterable[str]) -> tuple[str, tuple[Token, ...]]:
    """Return the text and tokens of a format that gives words alone."""
    words = list(words)
    tokens = []
    start = 0
    for word in words:
        tokens.append(Token(start, start + len(word)))
        start += len(word) + 1
    return " ".join(words), tuple(tokens)
