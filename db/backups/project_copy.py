"""Copying one project out of a backup, of this workspace or another."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Table, exists, insert, select

from db import schema
from db.access import people
from db.backups.renumbering import Renumbering, reserve_ids
from db.engine.bulk import among
from db.engine.database import Connection, Database
from db.texts.imports import index_text
from rncrf.system.progress import Progress

COPIED_AT_ONCE = 1000
_PROJECTS = schema.projects.projects
NOT_COPIED = (
    # Triggers fill it.
    "tallies",
    # These were only true at the time of the backup.
    *("jobs", "deletions", "leases"),
)
WORKED_OUT_AGAIN = ("snapshots",)
"""Tables that hold ids inside a value, and that are rebuilt when they are found empty."""


def ids_are_free(backup: Connection, live: Database, project_ids: Sequence[int]) -> bool:
    """Return whether the rows can keep their ids, as a deleted project's can."""
    for table, owned in [(_PROJECTS, _PROJECTS.c.id.in_(project_ids)), *_contents(project_ids)]:
        if "id" not in table.c:
            continue
        for ids in backup.scalars(select(table.c.id).where(owned)).partitions(COPIED_AT_ONCE):
            with live.read() as connection:
                if connection.scalar(select(exists().where(among(table.c.id, ids)))):
                    return False
    return True


def plan_copy(
    backup: Connection, live: Database, project_ids: Sequence[int], *, keep_ids: bool
) -> Renumbering:
    """Set ids aside for the rows, and find the project's authors among the workspace's people."""
    authors: set[int] = set()
    for table, owned in _contents(project_ids):
        if "person_id" in table.c:
            authors.update(backup.scalars(select(table.c.person_id).where(owned).distinct()))
    with live.write() as connection:
        offsets = reserve_ids(backup, connection, keep_ids=keep_ids)
        # One who is not here comes as a plain name: a backup gives nobody a way to sign in.
        person_ids = {
            one.id: (people.named(connection, one.name) or people.add(connection, one.name)).id
            for one in people.listed(backup)
            if one.id in authors
        }
    return Renumbering(offsets, person_ids)


def copy_rows(
    backup: Connection,
    live: Database,
    project_ids: Sequence[int],
    renumbering: Renumbering,
    progress: Progress,
) -> None:
    """Copy a project and the holders of its removed files, hidden, in short transactions."""
    new_ids = [renumbering.id_in("projects", one) for one in project_ids]
    with live.write() as connection:
        for row in backup.execute(select(_PROJECTS).where(_PROJECTS.c.id.in_(project_ids))):
            (values,) = renumbering.rows(_PROJECTS, [row._asdict()])
            hidden = {"name": f"\n{values['id']}", "deleted": True}
            connection.execute(insert(_PROJECTS).values(values | hidden))
    for table, owned in _contents(project_ids):
        if table.name in WORKED_OUT_AGAIN and not renumbering.keeps_ids:
            continue
        query = select(table).where(owned).order_by(*table.primary_key)
        for chunk in backup.execute(query).partitions(COPIED_AT_ONCE):
            rows = renumbering.rows(table, [row._asdict() for row in chunk])
            with live.write_part() as connection:
                _insert(connection, table, rows, new_ids)
            progress(f"Copying the {table.name.replace('_', ' ')}", None)


def _insert(
    connection: Connection,
    table: Table,
    rows: Sequence[Mapping[str, Any]],
    project_ids: Sequence[int],
) -> None:
    connection.execute(insert(table), rows)
    if table is schema.sentences.sentences:
        for project_id in project_ids:
            index_text(connection, project_id, rows[0]["id"], rows[-1]["id"])


def _contents(project_ids: Sequence[int]) -> Iterator[tuple[Table, ColumnElement[bool]]]:
    """Yield each table that a project owns rows of, and which, after the tables that it refers to.

    A row belongs to the project that it names, or else to that of the row that it cannot outlive.
    """
    owned: dict[Table, ColumnElement[bool]] = {}
    for table in schema.metadata.sorted_tables:
        parents = [
            key
            for column in table.c
            for key in column.foreign_keys
            if key.column.table in owned and not column.nullable
        ]
        if "project_id" in table.c:
            owned[table] = table.c.project_id.in_(project_ids)
        elif parents:
            parent = parents[0].column
            owned[table] = exists().where(parent == parents[0].parent, owned[parent.table])
        if table in owned and table.name not in NOT_COPIED:
            yield table, owned[table]
