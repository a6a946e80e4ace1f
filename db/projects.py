"""Queries on projects."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Row, bindparam, delete, insert, select, update

from db.bulk import delete_some
from db.database import Connection
from db.records import Project, ProjectSettings
from db.schema.projects import projects
from db.schema.sentences import sentences
from rncrf.errors import RncrfError

_LIVE = select(projects).where(~projects.c.deleted)
_BY_ID = _LIVE.where(projects.c.id == bindparam("id"))
_LISTED = _LIVE.order_by(projects.c.id)
_CHANGE = update(projects).where(projects.c.id == bindparam("project"))


def get(connection: Connection, project_id: int) -> Project:
    row = connection.execute(_BY_ID, {"id": project_id}).first()
    if row is None:
        raise RncrfError("This project has been deleted.")
    return _project(row)


def named(connection: Connection, name: str) -> Project | None:
    row = connection.execute(_LIVE.where(projects.c.name == name)).first()
    return _project(row) if row else None


def listed(connection: Connection) -> list[Project]:
    return [_project(row) for row in connection.execute(_LISTED)]


def add(connection: Connection, name: str, now: float) -> Project:
    new = insert(projects).values(name=name, settings={}, created_at=now)
    return _project(connection.execute(new.returning(projects)).one())


def change(connection: Connection, project_id: int, **values: Any) -> None:
    if "settings" in values:
        values["settings"] = asdict(values["settings"])
    connection.execute(_CHANGE, {"project": project_id, **values})


def awaiting_purge(connection: Connection) -> list[int]:
    return list(connection.scalars(select(projects.c.id).where(projects.c.deleted)))


def hide(connection: Connection, project_id: int) -> None:
    """Take the project out of sight and free its name. No user's name has a line break."""
    change(connection, project_id, deleted=True, name=f"\n{project_id}")


def purge_some(connection: Connection, project_id: int) -> bool:
    """Remove part of a hidden project, and return whether more is left."""
    if project_id not in awaiting_purge(connection):
        return False
    if delete_some(connection, sentences, sentences.c.project_id == project_id):
        return True
    connection.execute(delete(projects).where(projects.c.id == project_id))
    return False


def _project(row: Row[Any]) -> Project:
    return Project(**{**row._asdict(), "settings": ProjectSettings(**row.settings)})
