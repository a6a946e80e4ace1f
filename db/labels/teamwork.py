"""Whether a project has several people's work. Every visit asks, so nothing is counted."""

from sqlalchemy import exists, func, select

from db.engine.database import Connection
from db.records import Project
from db.schema.labels import annotations


def has_several_authors(connection: Connection, project: Project) -> bool:
    ours, author = annotations.c.project_id == project.id, annotations.c.person_id
    first = connection.scalar(select(func.min(author)).where(ours))
    return first is not None and bool(
        connection.scalar(select(exists().where(ours, author > first)))
    )
