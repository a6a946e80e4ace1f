"""Copying one project out of a backup of the same workspace, in which its ids are still free."""

from typing import Any

from sqlalchemy import Select, Table, insert, select

from db import people, projects, schema
from db.database import Connection, Database
from db.imports import index_text
from db.records import Project

COPIED_AT_ONCE = 1000


def copy_project(backup: Connection, live: Database, project: Project, name: str) -> None:
    """Copy in short transactions. The project stays hidden until the last."""
    with live.write() as connection:
        _copy_missing_people(backup, connection)
        row = backup.execute(
            select(schema.projects.projects).where(schema.projects.projects.c.id == project.id)
        )
        hidden = {**row.one()._asdict(), "name": f"\n{project.id}", "deleted": True}
        connection.execute(insert(schema.projects.projects).values(hidden))
    for table, query in _contents(project):
        for rows in backup.execute(query).mappings().partitions(COPIED_AT_ONCE):
            with live.write_part() as connection:
                connection.execute(insert(table), [dict(row) for row in rows])
                if table is schema.sentences.sentences:
                    index_text(connection, project.id, rows[0]["id"], rows[-1]["id"])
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


def _contents(project: Project) -> list[tuple[Table, Select[Any]]]:
    """Return the project's rows, each table after those that it refers to."""

    def own(table: Table) -> tuple[Table, Select[Any]]:
        query = select(table).where(table.c.project_id == project.id)
        return table, query.order_by(*table.primary_key)

    def through(table: Table, owner: Table) -> tuple[Table, Select[Any]]:
        return table, select(table).join(owner).where(owner.c.project_id == project.id)

    return [
        own(schema.sentences.imports),
        own(schema.sentences.sentences),
        through(schema.sentences.parses, schema.sentences.sentences),
        own(schema.labels.annotations),
        through(schema.labels.spans, schema.labels.annotations),
        own(schema.learning.rankings),
        through(schema.learning.ranked, schema.learning.rankings),
        *map(
            own,
            (
                schema.labels.stale,
                schema.labels.exclusions,
                schema.labels.flags,
                schema.labels.skips,
            ),
        ),
        *map(own, (schema.learning.models, schema.labels.suspects)),
    ]
