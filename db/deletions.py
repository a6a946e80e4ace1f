"""Hidden projects: which await a backup, which hold a removed file, and which can be purged."""

from dataclasses import asdict, dataclass

from sqlalchemy import delete, insert, select

from db import projects
from db.engine.database import Connection
from db.schema.jobs import deletions
from db.schema.sentences import removals


@dataclass(frozen=True, slots=True)
class Deletion:
    """A deleted project that is not backed up yet. `backup` names the file that it will get."""

    project_id: int
    name: str
    backup: str


def begin(connection: Connection, deletion: Deletion) -> None:
    projects.hide(connection, deletion.project_id)
    connection.execute(insert(deletions).values(asdict(deletion)))


def pending(connection: Connection) -> dict[int, Deletion]:
    return {row.project_id: Deletion(*row) for row in connection.execute(select(deletions))}


def end(connection: Connection, project_id: int) -> None:
    connection.execute(delete(deletions).where(deletions.c.project_id == project_id))


def hide_if_empty(connection: Connection, project_id: int) -> bool:
    """Hide a project that has no file, not even a removed one, and return whether it did."""
    empty = {project.id for project in projects.listed(connection) if not project.last_sentence}
    if project_id not in empty or holders(connection, project_id):
        return False
    projects.hide(connection, project_id)
    return True


def holders(connection: Connection, project_id: int) -> list[int]:
    """Return the hidden projects that hold this one's removed files."""
    query = select(removals.c.holder_id).where(removals.c.project_id == project_id)
    return list(connection.scalars(query))


def unwanted(connection: Connection) -> list[int]:
    """Return the hidden projects, except those that hold a removed file."""
    held = set(connection.scalars(select(removals.c.holder_id)))
    return [hidden for hidden in projects.awaiting_purge(connection) if hidden not in held]
