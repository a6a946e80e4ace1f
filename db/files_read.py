"""The marks by which a file that was imported is known again."""

from collections.abc import Collection

from sqlalchemy import delete, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from db.engine.database import Connection
from db.schema.projects import files_read
from db.schema.sentences import imports


def add(connection: Connection, marks: Collection[int]) -> None:
    rows = [{"mark": mark} for mark in marks]
    connection.execute(insert(files_read).on_conflict_do_nothing(), rows)


def forget(connection: Connection, mark: int) -> None:
    connection.execute(delete(files_read).where(files_read.c.mark == mark))


def has_any(connection: Connection, marks: Collection[int]) -> bool:
    return bool(connection.scalar(select(exists().where(files_read.c.mark.in_(marks)))))


def last_imported(connection: Connection, file_name: str) -> float | None:
    """Return when any project last imported a file of this name."""
    latest = select(func.max(imports.c.created_at)).where(imports.c.file_name == file_name)
    found: float | None = connection.scalar(latest)
    return found
