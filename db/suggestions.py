"""Sources of suggestions other than the project's model, and what they predicted."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import bindparam, insert, select

from db.database import Connection
from db.records import Project
from db.schema.suggestions import sources

SourceKind = Literal["base", "file", "llm"]


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    kind: SourceKind
    name: str


_SOURCES = select(sources.c.id, sources.c.kind, sources.c.name).order_by(sources.c.id)
_BY_ID = _SOURCES.where(sources.c.id == bindparam("source"))


def source_named(connection: Connection, project: Project, kind: SourceKind, name: str) -> int:
    """Return the source's id, adding it if it is new. Needs a write transaction."""
    values = {"project_id": project.id, "kind": kind, "name": name}
    found = connection.scalar(select(sources.c.id).filter_by(**values))
    new = insert(sources).values(values).returning(sources.c.id)
    return int(found or connection.execute(new).scalar_one())


def source(connection: Connection, source_id: int | None) -> Source | None:
    row = connection.execute(_BY_ID, {"source": source_id}).first()
    return Source(*row) if row else None


def listed(connection: Connection, project: Project) -> list[Source]:
    own = _SOURCES.where(sources.c.project_id == project.id)
    return [Source(*row) for row in connection.execute(own)]
