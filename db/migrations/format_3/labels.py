"""Format 3 spells out every quad. Until then a link could borrow its polarity from its spans."""

from collections.abc import Sequence
from typing import Any

import orjson

from db.engine.database import Connection, with_sqlite_utils

# In `spans`, or among the given spans that the author kept.
_POLARITY_OF = """coalesce(
    (SELECT polarity FROM spans WHERE annotation_id = link.annotation_id
        AND start = link.{0}_start AND "end" = link.{0}_end),
    (SELECT json_extract(value, '$[3]') FROM annotations, json_each(CAST(basis AS TEXT), '$[0]')
        WHERE annotations.id = link.annotation_id AND kind = 'person'
        AND json_extract(value, '$[0]') = link.{0}_start
        AND json_extract(value, '$[1]') = link.{0}_end))"""

_STATEMENTS = (
    "DROP TRIGGER quads_are_append_only",
    # Only where all of an annotation's quads were plain links, one for each pair.
    f"""UPDATE quads AS link
    SET polarity = coalesce({_POLARITY_OF.format("opinion")}, {_POLARITY_OF.format("aspect")})
    WHERE polarity ISNULL AND annotation_id IN (
        SELECT annotation_id FROM quads GROUP BY annotation_id
        HAVING count(category) = 0
        AND count(DISTINCT aspect_start || ' ' || opinion_start) = count(*))""",
    """CREATE TRIGGER quads_are_append_only BEFORE UPDATE ON quads
    BEGIN SELECT RAISE(ABORT, 'quads are append-only'); END""",
    "UPDATE sentences SET labels = repacked(labels) WHERE labels NOTNULL",
    "UPDATE predictions SET labels = repacked(labels) WHERE labels NOTNULL",
    "UPDATE annotations SET basis = repacked(basis) WHERE basis NOTNULL",
    "ALTER TABLE annotations RENAME COLUMN basis TO started_from",
    "ALTER TABLE annotations RENAME COLUMN basis_covers TO started_from_covers",
    "ALTER TABLE annotations ADD COLUMN precedes_id INTEGER",
)


def upgrade(connection: Connection) -> None:
    with_sqlite_utils(connection).conn.create_function("repacked", 1, _repacked)
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)


def packed(*items: Any) -> bytes | None:
    """Pack spans, quads, parts, disputed spans and disputed quads, as format 3 does."""
    kept = list(items)
    while kept and not kept[-1]:
        kept.pop()
    return orjson.dumps(kept) if kept else None


def _repacked(old: bytes) -> bytes | None:
    spans, links, disputed, *more = orjson.loads(old)
    disputed_quads, quads, parts = more or ([], [], 0)
    stated = [quad[:4] for quad in quads]
    quads += [_as_quad(link, spans) for link in links if link[:4] not in stated]
    return packed(spans, quads, parts, disputed, disputed_quads)


def _as_quad(link: Sequence[Any], spans: Sequence[Sequence[Any]]) -> list[Any]:
    polarity_at = {(span[0], span[1]): span[3] for span in spans}
    aspect, opinion = (link[0], link[1]), (link[2], link[3])
    polarity = link[4] or polarity_at.get(opinion) or polarity_at.get(aspect)
    return [*aspect, *opinion, None, polarity]
