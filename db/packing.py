"""How labels and tokens lie in a column."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, Final

import orjson

from rncrf.text.labels import ASPECT, BOTH, OPINION, PARTS, Label, Labels, Link, Part, Quad, Span
from rncrf.text.sentences import Token, text_identity

COVERS: Final[tuple[frozenset[Label], ...]] = (
    frozenset(),
    frozenset({ASPECT}),
    frozenset({OPINION}),
    BOTH,
)
"""A `covers` column holds an index into this."""

PART_SETS: Final[tuple[frozenset[Part], ...]] = tuple(
    frozenset(part for bit, part in enumerate(PARTS) if code >> bit & 1)
    for code in range(2 ** len(PARTS))
)
"""A `parts` column holds an index into this."""

HASH_RANGE: Final = 2**63
_UNLABELLED = Labels()


def covers_code(labels: Iterable[Label]) -> int:
    return COVERS.index(frozenset(labels))


def codes_covering(labels: Iterable[Label]) -> list[int]:
    wanted = frozenset(labels)
    return [code for code, covers in enumerate(COVERS) if wanted <= covers]


def stable_hash(*parts: object) -> int:
    """Return a number below `HASH_RANGE` that is the same on every machine."""
    return int.from_bytes(blake2b(orjson.dumps(parts), digest_size=8).digest()) >> 1


def text_hash(text: str) -> int:
    return stable_hash(text_identity(text))


def span_rows(spans: Iterable[Span]) -> list[tuple[Any, ...]]:
    return [(span.start, span.end, span.label, span.polarity, span.confidence) for span in spans]


def spans_from(rows: Iterable[Sequence[Any]]) -> tuple[Span, ...]:
    return tuple([Span(*row) for row in rows])


def quad_rows(quads: Iterable[Quad]) -> list[tuple[Any, ...]]:
    nowhere = (None, None)
    return [
        (*(quad.aspect or nowhere), *(quad.opinion or nowhere), quad.category, quad.polarity)
        for quad in quads
    ]


def quads_from(rows: Iterable[Sequence[Any]]) -> tuple[Quad, ...]:
    return tuple([Quad(_extent(*row[:2]), _extent(*row[2:4]), row[4], row[5]) for row in rows])


def pack_labels(labels: Labels) -> bytes | None:
    """Format 1 had the first three items alone, and plain labels still do."""
    more = labels.disputed_quads or labels.stated_quads or labels.stated_parts
    if not (labels.spans or labels.disputed or more):
        return None
    items: list[Any] = [
        span_rows(labels.spans),
        _link_rows(labels.links),
        span_rows(labels.disputed),
    ]
    if more:
        parts = PART_SETS.index(labels.stated_parts)
        items += [quad_rows(labels.disputed_quads), quad_rows(labels.stated_quads), parts]
    return orjson.dumps(items)


def unpack_labels(packed: bytes | None, covers: int) -> Labels:
    if packed is None:
        return Labels(covers=COVERS[covers]) if covers else _UNLABELLED
    spans, links, disputed, *more = orjson.loads(packed)
    plain = spans_from(spans), COVERS[covers], _links_from(links), spans_from(disputed)
    if not more:
        return Labels(*plain)
    return Labels(*plain, quads_from(more[0]), quads_from(more[1]), PART_SETS[more[2]])


def pack_tokens(tokens: Sequence[Token]) -> bytes:
    return orjson.dumps([tuple(token) for token in tokens])


def unpack_tokens(packed: bytes | None) -> tuple[Token, ...]:
    # Skips NamedTuple's Python-level constructor, which would be most of an export's time.
    return tuple([tuple.__new__(Token, row) for row in orjson.loads(packed)]) if packed else ()


def _link_rows(links: Iterable[Link]) -> list[tuple[Any, ...]]:
    return [(*link.aspect, *link.opinion, link.polarity) for link in links]


def _links_from(rows: Iterable[Sequence[Any]]) -> tuple[Link, ...]:
    return tuple([Link((row[0], row[1]), (row[2], row[3]), row[4]) for row in rows])


def _extent(start: int | None, end: int) -> tuple[int, int] | None:
    return None if start is None else (start, end)
