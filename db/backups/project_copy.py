"""Copying one project out of a backup of the same workspace, in which its ids are still free."""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, Table, exists, insert, select

from db import projects, schema
from db.access import people
from db.engine.database import Connection, Database
from db.records import Project
from db.texts.imports import index_text
from rncrf.system.progress import Progress

COPIED_AT_ONCE = 1000
_PROJECTS = schema.projects.projects
NOT_COPIED = (
    # Triggers fill it.
    schema.sentences.tallies,
    # These were only true at the time of the backup.
    *(schema.jobs.jobs, schema.jobs.deletions, schema.labels.leases),
)


def copy_project(
    backup: Connection,
    live: Database,
    project: Project,
    holders: Sequence[int],
    name: str,
    progress: Progress,
) -> None:
    """Copy it and its removed files, in short transactions. It stays hidden until the last."""
    ids = [project.id, *holders]
    with live.write() as connection:
        _copy_missing_people(backup, connection)
        for row in backup.execute(select(_PROJECTS).where(_PROJECTS.c.id.in_(ids))):
            hidden = {**row._asdict(), "name": f"\n{row.id}", "deleted": True}
            connection.execute(insert(_PROJECTS).values(hidden))
    for table, owned in _contents(ids):
        query = select(table).where(owned).order_by(*table.primary_key)
        for rows in backup.execute(query).mappings().partitions(COPIED_AT_ONCE):
            with live.write_part() as connection:
                connection.execute(insert(table), [dict(row) for row in rows])
                if table is schema.sentences.sentences:
                    for project_id in ids:
                        index_text(connection, project_id, rows[0]["id"], rows[-1]["id"])
            progress(f"Copying the {table.name.replace('_', ' ')}", None)
    with live.write() as connection:
        projects.reveal(connection, project.id, name)


def _copy_missing_people(backup: Connection, live: Connection) -> None:
    """Bring back the authors who have gone since, as plain names."""
    for person in people.listed(backup):
        if people.get(live, person.id) is None:
            taken = people.named(live, person.name)
            name = f"{person.name} (restored {person.id})" if taken else person.name
            values = {"id": person.id, "name": name, "folded_name": people.folded(name)}
            live.execute(insert(schema.accounts.people).values(values))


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
        if table in owned and table not in NOT_COPIED:
            yield table, owned[table]
