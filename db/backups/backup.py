"""Consistent copies of a database that is in use."""

import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import cast

from sqlalchemy import delete

from db.engine.database import BUSY_SECONDS, Connection, DamagedError, StorageError, storage_errors
from db.schema.accounts import sessions, setup_links
from db.schema.jobs import jobs
from db.schema.labels import leases
from rncrf.system.atomic import written_whole
from rncrf.system.privacy import make_private

SPARE_BYTES = 2**24
_SEQUENCES = "SELECT name, seq FROM sqlite_sequence"


def copy_database(source: Path, target: Path, *, checked: bool = True) -> None:
    """Write a snapshot as one file, whole or not at all. If `checked`, only a sound one."""
    require_room(target.parent, [source])
    try:
        with (
            written_whole(target) as partial,
            storage_errors(target),
            closing(sqlite3.connect(source)) as live,
            closing(sqlite3.connect(partial)) as copy,
        ):
            live.backup(copy)
            make_private(partial)
            copy.execute("PRAGMA journal_mode = DELETE")
            if checked and (found := _faults(copy)):
                raise DamagedError(found[0])
    except DamagedError as error:
        raise DamagedError(
            f"{source} is damaged, so it was not backed up, and the earlier backups were kept. "
            "Export your recent labels. Then `rncrf restore FILE` brings back a file from the "
            "backups folder."
        ) from error


def require_room(folder: Path, files: Iterable[Path]) -> None:
    """Filling the disk with copies, even for a moment, would make other people's saves fail."""
    needed = SPARE_BYTES
    for path in files:
        with suppress(FileNotFoundError):
            needed += path.stat().st_size
    if shutil.disk_usage(folder).free < needed:
        raise StorageError(
            "The disk is too full for a backup. Free some space, or name a file on another disk "
            "with `rncrf backup FILE`."
        )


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
    return _faults(cast(sqlite3.Connection, connection.connection.dbapi_connection))


def _faults(database: sqlite3.Connection) -> list[str]:
    found = [text for (text,) in database.execute("PRAGMA integrity_check") if text != "ok"]
    return found + [f"orphan in {row[0]}" for row in database.execute("PRAGMA foreign_key_check")]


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
