"""Rankings of the pool. One is written in full before its project points to it."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

import orjson
from sqlalchemy import bindparam, delete, insert, select

from db.engine.bulk import among_keys, insert_rows, json_list
from db.engine.database import Connection
from db.packing import (
    covers_code,
    pack_labels,
    unpack_labels,
)
from db.records import Project, QueueEntry, Ranking
from db.schema.labels import leases
from db.schema.learning import ranked, rankings
from db.schema.sentences import sentences
from rncrf.text.labels import BOTH

_ENTRY = ("sentence_id", "reason", "uncertainty", "labels", "covers", "doubt")
_ENTRIES = select(*(ranked.c[name] for name in _ENTRY)).where(
    ranked.c.ranking_id == bindparam("ranking"), among_keys(ranked.c.sentence_id)
)
_BY_ID = select(*(rankings.c[field.name] for field in fields(Ranking))).where(
    rankings.c.id == bindparam("ranking")
)


def begin(
    connection: Connection,
    project: Project,
    now: float,
    *,
    source_id: int | None,
    candidates: int,
    partial: bool,
) -> int:
    new = insert(rankings).values(
        project_id=project.id,
        parse_revision=project.parse_revision,
        last_parsed=project.last_parsed,
        strategy=project.settings.strategy,
        source_id=source_id,
        candidates=candidates,
        partial=partial,
        created_at=now,
    )
    return int(connection.execute(new.returning(rankings.c.id)).scalar_one())


def add_entries(
    connection: Connection, ranking_id: int, entries: Sequence[tuple[int, QueueEntry]]
) -> None:
    """Store entries, each with its position."""
    rows = [(ranking_id, position, *_row(entry)) for position, entry in entries]
    insert_rows(connection, ranked, ("ranking_id", "position", *_ENTRY), rows)


def set_model(connection: Connection, ranking_id: int, model_id: int | None) -> None:
    connection.execute(
        rankings.update().where(rankings.c.id == ranking_id).values(model_id=model_id)
    )


def outdate(connection: Connection, ranking_id: int | None) -> None:
    """Leave it in use, but have the worker make another."""
    connection.execute(rankings.update().where(rankings.c.id == ranking_id).values(partial=True))


def leased(connection: Connection, project: Project) -> list[int]:
    """Return the open training sentences that browsers hold, which a ranking must not leave out."""
    query = (
        select(leases.c.sentence_id)
        .join(sentences)
        .where(leases.c.project_id == project.id, sentences.c.id + 0 <= project.last_parsed)
        .where(sentences.c.split.concat("") == "train", sentences.c.covers + 0 != covers_code(BOTH))
    )
    return list(connection.scalars(query))


def active(connection: Connection, project: Project) -> Ranking | None:
    row = connection.execute(_BY_ID, {"ranking": project.ranking_id}).first()
    return Ranking(*row) if row else None


def entries(connection: Connection, project: Project, keys: Iterable[int]) -> dict[int, QueueEntry]:
    rows = connection.execute(_ENTRIES, {"ranking": project.ranking_id, "keys": json_list(keys)})
    found = {}
    for key, reason, uncertainty, labels, covers, doubt in rows.all():
        suggested = unpack_labels(labels, covers)
        found[key] = QueueEntry(
            key, reason, uncertainty, suggested, tuple(orjson.loads(doubt or "[]"))
        )
    return found


def abandoned(connection: Connection, project: Project, before: float) -> list[int]:
    """Return the rankings that a process began, and died before it could switch to or remove."""
    query = select(rankings.c.id).where(
        rankings.c.project_id == project.id,
        rankings.c.id != (project.ranking_id or 0),
        rankings.c.created_at < before,
    )
    return list(connection.scalars(query))


def remove(connection: Connection, ranking_id: int) -> None:
    connection.execute(delete(rankings).where(rankings.c.id == ranking_id))


def _row(entry: QueueEntry) -> tuple[Any, ...]:
    suggested = pack_labels(entry.suggested), covers_code(entry.suggested.covers)
    doubt = orjson.dumps(entry.doubt) if entry.doubt else None
    return entry.key, entry.reason, entry.uncertainty, *suggested, doubt
