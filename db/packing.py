"""How labels and tokens lie in a column."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, Final

import orjson

from rncrf.text.labels import (
    ASPECT,
    BOTH,
    OPINION,
    PARTS,
    Label,
    Labels,
    Part,
    Quad,
    QuadConfidence,
    Span,
)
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
_EMPTY_ITEMS: Final[tuple[Any, ...]] = ((), (), 0, (), ())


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


def _span_rows(spans: Iterable[Span]) -> list[tuple[Any, ...]]:
    return [(span.start, span.end, span.label, span.polarity, span.confidence) for span in spans]


def _spans_from(rows: Iterable[Sequence[Any]]) -> tuple[Span, ...]:
    return tuple([Span(*row) for row in rows])


def quad_rows(quads: Iterable[Quad]) -> list[tuple[Any, ...]]:
    nowhere = (None, None)
    return [
        (*(quad.aspect or nowhere), *(quad.opinion or nowhere), quad.category, quad.polarity)
        for quad in quads
    ]


def quads_from(rows: Iterable[Sequence[Any]]) -> tuple[Quad, ...]:
    return tuple([_quad_from(row) for row in rows])


def pack_labels(labels: Labels) -> bytes | None:
    """Return everything but `covers`, which has a column of its own so that SQL can read it."""
    items: list[Any] = [
        _span_rows(labels.spans),
        [_with_confidence(quad) for quad in labels.quads],
        PART_SETS.index(labels.parts),
        _span_rows(labels.disputed),
        quad_rows(labels.disputed_quads),
    ]
    while items and not items[-1]:
        items.pop()
    return orjson.dumps(items) if items else None


def unpack_labels(packed: bytes | None, covers: int) -> Labels:
    if packed is None:
        return Labels(covers=COVERS[covers]) if covers else _UNLABELLED
    items = orjson.loads(packed)
    if len(items) == 1:
        return Labels(_spans_from(items[0]), COVERS[covers])
    items += _EMPTY_ITEMS[len(items) :]
    spans, quads, parts, disputed, disputed_quads = items
    return Labels(
        _spans_from(spans),
        COVERS[covers],
        quads_from(quads),
        PART_SETS[parts],
        _spans_from(disputed),
        quads_from(disputed_quads),
    )


def pack_tokens(tokens: Sequence[Token]) -> bytes:
    return orjson.dumps([tuple(token) for token in tokens])


def unpack_tokens(packed: bytes | None) -> tuple[Token, ...]:
    # Skips NamedTuple's Python-level constructor, which would be most of an export's time.
    return tuple([tuple.__new__(Token, row) for row in orjson.loads(packed)]) if packed else ()


def _with_confidence(quad: Quad) -> tuple[Any, ...]:
    return *quad_rows([quad])[0], *(quad.confidence or ())


def _quad_from(row: Sequence[Any]) -> Quad:
    confidence = QuadConfidence(*row[6:]) if row[6:] else None
    return Quad(_extent(*row[:2]), _extent(*row[2:4]), row[4], row[5], confidence)


def _extent(start: int | None, end: int) -> tuple[int, int] | None:
    return None if start is None else (start, end)
