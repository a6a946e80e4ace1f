"""Consistent copies of a database that is in use."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import delete

from db.database import BUSY_SECONDS, Connection, StorageError, storage_errors
from db.schema.accounts import sessions, setup_links
from db.schema.jobs import jobs
from db.schema.labels import leases
from rncrf.atomic import written_whole

_SPARE_BYTES = 2**24
_SEQUENCES = "SELECT name, seq FROM sqlite_sequence"


def copy_database(source: Path, target: Path) -> None:
    """Write a snapshot as one file, whole or not at all."""
    # Filling the disk, even for a moment, would make other people's saves fail.
    if shutil.disk_usage(target.parent).free < source.stat().st_size + _SPARE_BYTES:
        raise StorageError("The disk is too full for a backup. Free some space, and try again.")
    with (
        written_whole(target) as partial,
        storage_errors(target),
        closing(sqlite3.connect(source)) as live,
        closing(sqlite3.connect(partial)) as copy,
    ):
        live.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def overwrite_database(source: Path, target: Path) -> None:
    """Replace a live database's contents in one transaction; its users see the new ones."""
    with (
        storage_errors(target),
        closing(sqlite3.connect(source)) as copy,
        closing(sqlite3.connect(target, timeout=BUSY_SECONDS)) as live,
    ):
        copy.backup(live)


def faults(connection: Connection) -> list[str]:
    """Return what SQLite's own checks find wrong."""
    found = list(connection.exec_driver_sql("PRAGMA integrity_check").scalars())
    orphans = connection.exec_driver_sql("PRAGMA foreign_key_check")
    return [text for text in found if text != "ok"] + [f"orphan in {row[0]}" for row in orphans]


def last_ids(connection: Connection) -> list[tuple[str, int]]:
    return [(name, last) for name, last in connection.exec_driver_sql(_SEQUENCES)]


def prepare_to_go_live(connection: Connection, used_ids: Sequence[tuple[str, int]]) -> None:
    """Drop what was only true at the time of the backup, and never reuse an id given out since.

    A browser's unsent label must not land on another sentence, nor a revoked session revive.
    """
    for table in (jobs, leases, sessions, setup_links):
        connection.execute(delete(table))
    never_reuse(connection, used_ids)


def never_reuse(connection: Connection, used_ids: Sequence[tuple[str, int]]) -> None:
    highest = dict(last_ids(connection))
    for name, last in used_ids:
        highest[name] = max(last, highest.get(name, 0))
    connection.exec_driver_sql("DELETE FROM sqlite_sequence")
    for row in highest.items():
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", row)
