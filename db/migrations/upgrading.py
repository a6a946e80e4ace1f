"""Creating the database, and bringing an older one up to date."""

import sqlite3
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import insert, select

from db import schema
from db.backups.backup import last_ids, never_reuse
from db.engine.database import Connection, Database, storage_errors, with_sqlite_utils
from db.migrations import format_2, format_3
from rncrf.errors import RncrfError

APPLICATION_ID = int.from_bytes(b"RCRF")

STEPS: list[Callable[[Connection], None]] = [format_2.upgrade, format_3.upgrade]
"""`STEPS[n - 1]` takes version n to n + 1. A released step never changes."""
_MERGED_INTO = {"tagged": "predictions"}
"""Tables that a step has moved into others, with which their rows are counted."""


def current_version() -> int:
    return len(STEPS) + 1


def stored_version(path: Path) -> int:
    """Return the file's version, or 0 if it is empty. A file that is refused is not written to."""
    if not path.exists():
        return 0
    with storage_errors(path), closing(sqlite3.connect(path)) as connection:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if tables and application != APPLICATION_ID:
        raise RncrfError(f"{path} is another program's database. It was left untouched.")
    if version > current_version():
        raise RncrfError(
            f"{path} was written by a newer RNCRF Annotator (format {version}; this one reads up "
            f"to {current_version()}). Upgrade to open it. It was left untouched."
        )
    return int(version)


def open_database(
    path: Path,
    before_migration: Callable[[], object],
    complete_old_fixes: Callable[[Connection], None],
) -> Database:
    """Open the file, creating or migrating it in one transaction if need be.

    `complete_old_fixes` ends the step to format 3. It uses today's queries, so it runs last.
    """
    version = stored_version(path)
    database = Database(path)
    if version == current_version():
        return database
    if version:
        before_migration()
    with database.alter() as connection:
        # Another process may have got here first.
        version = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
        if version:
            last = [complete_old_fixes] if version < 3 else []
            _migrate(connection, [*STEPS[version - 1 :], *last], path)
        else:
            _create(connection)
        connection.exec_driver_sql(f"PRAGMA user_version = {current_version()}")
    return database


def workspace_uid(connection: Connection) -> str:
    return str(connection.scalar(select(schema.projects.workspace.c.uid)))


def _migrate(
    connection: Connection, steps: Sequence[Callable[[Connection], None]], path: Path
) -> None:
    """Run the steps, and raise if a table lost rows or a row lost what it refers to."""
    rows, orphans, used_ids = _row_counts(connection), _orphans(connection), last_ids(connection)
    for step in steps:
        step(connection)
    harm = [
        f"{table} would lose {count:,} of its rows"
        for table, count in (rows - _row_counts(connection)).items()
    ] + [
        f"{count:,} of the rows in {table} would refer to nothing"
        for table, count in (_orphans(connection) - orphans).items()
    ]
    if harm:
        raise RncrfError(
            f"{path} cannot be upgraded: {'; '.join(harm)}. It was left as it was, and the "
            "earlier version of RNCRF Annotator still opens it."
        )
    # A rebuilt table forgets the ids of its deleted rows.
    never_reuse(connection, used_ids)


def _row_counts(connection: Connection) -> Counter[str]:
    """Leaves out the search index, which is derived."""
    tables = with_sqlite_utils(connection).tables
    own = [table for table in tables if not table.name.startswith(("sqlite_", "sentences_fts"))]
    counts: Counter[str] = Counter()
    for table in own:
        counts[_MERGED_INTO.get(table.name, table.name)] += table.count
    return counts


def _orphans(connection: Connection) -> Counter[str]:
    return Counter(connection.exec_driver_sql("PRAGMA foreign_key_check").scalars())


def _create(connection: Connection) -> None:
    schema.metadata.create_all(connection)
    with_sqlite_utils(connection).table("sentences").enable_fts(["text"], tokenize="porter")
    for trigger in schema.TRIGGERS:
        connection.exec_driver_sql(trigger)
    connection.execute(insert(schema.projects.workspace).values(uid=uuid.uuid4().hex))
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
