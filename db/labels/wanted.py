"""The sentences that a researcher has put at the head of the queue."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select

from db.engine.bulk import insert_rows
from db.engine.database import Connection
from db.records import Project
from db.schema.sentences import sentences
from db.schema.summaries import wanted

_STILL_OPEN = (
    select(wanted.c.sentence_id)
    .join(sentences)
    .where(wanted.c.project_id == bindparam("project"), sentences.c.covers != 3)
    .order_by(wanted.c.position)
)


def keys(connection: Connection, project: Project) -> list[int]:
    """Return those that are not labelled yet, first to last."""
    return list(connection.scalars(_STILL_OPEN, {"project": project.id}))


def replace(connection: Connection, project: Project, chosen: Sequence[int]) -> None:
    connection.execute(delete(wanted).where(wanted.c.project_id == project.id))
    rows = [(key, project.id, position) for position, key in enumerate(chosen)]
    insert_rows(connection, wanted, ("sentence_id", "project_id", "position"), rows)
