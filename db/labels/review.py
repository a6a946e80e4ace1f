"""The labelled sentences that are waiting for a second look."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, exists, func, select

from db.engine.bulk import insert_rows
from db.engine.database import Connection
from db.packing import pack_labels, unpack_labels
from db.records import Project
from db.schema.labels import annotations, suspects
from db.schema.sentences import sentences
from rncrf.text.labels import Labels

REASON = "review"


@dataclass(frozen=True, slots=True)
class Suspect:
    """What the models made of a sentence whose labels were at `revision`."""

    key: int
    revision: int
    score: float
    proposal: Labels


def replace_all(connection: Connection, project: Project, found: Sequence[Suspect]) -> None:
    connection.execute(delete(suspects).where(suspects.c.project_id == project.id))
    insert_rows(
        connection,
        suspects,
        ("sentence_id", "project_id", "revision", "score", "predicted"),
        [
            (one.key, project.id, one.revision, one.score, pack_labels(one.proposal) or b"")
            for one in found
        ],
    )


def worst(connection: Connection, project: Project, limit: int) -> list[Suspect]:
    query = (
        select(suspects, sentences.c.covers)
        .join(sentences)
        .where(*_waiting(project))
        .order_by(suspects.c.score.desc(), suspects.c.sentence_id)
        .limit(limit)
    )
    return [
        Suspect(
            row.sentence_id,
            row.revision,
            row.score,
            unpack_labels(row.predicted or None, row.covers),
        )
        for row in connection.execute(query)
    ]


def count_waiting(connection: Connection, project: Project, least_score: float = 0.0) -> int:
    query = select(func.count()).select_from(suspects.join(sentences)).where(*_waiting(project))
    return connection.execute(query.where(suspects.c.score >= least_score)).scalar_one()


def has_suspects(connection: Connection, project: Project) -> bool:
    return bool(connection.scalar(select(exists().where(suspects.c.project_id == project.id))))


def reviewed(connection: Connection, project: Project) -> set[int]:
    """Return the keys of the sentences that somebody has kept or fixed in a review."""
    query = select(annotations.c.sentence_id).where(
        annotations.c.project_id == project.id, annotations.c.reason == REASON
    )
    return set(connection.scalars(query))


def last_decided(connection: Connection, project: Project, limit: int) -> list[int]:
    """Return the sentences of the last check that were dealt with last, the latest first."""
    query = (
        select(suspects.c.sentence_id)
        .join(sentences)
        .where(suspects.c.project_id == project.id, suspects.c.revision != sentences.c.revision)
        .order_by(sentences.c.revision.desc())
    )
    return list(connection.scalars(query.limit(limit)))


def _waiting(project: Project) -> tuple[ColumnElement[bool], ...]:
    # Any later save, in a review or elsewhere, moves the sentence's revision on.
    return suspects.c.project_id == project.id, suspects.c.revision == sentences.c.revision
