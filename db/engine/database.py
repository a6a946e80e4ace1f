"""Connections and transactions."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from db.engine.sqlite_support import usable_sqlite
from rncrf.errors import RncrfError

if TYPE_CHECKING:
    import sqlite_utils

__all__ = [
    "Connection",
    "DamagedError",
    "Database",
    "RestoredError",
    "StorageError",
    "storage_errors",
    "with_sqlite_utils",
]

BUSY_SECONDS = 30
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space, and try again",
    sqlite3.SQLITE_IOERR: "the disk refused a read or write. Check that it has free space",
    sqlite3.SQLITE_BUSY: f"another program has held it for {BUSY_SECONDS} s. Close that program",
    sqlite3.SQLITE_READONLY: "it is read-only. Check the folder's permissions",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check the folder's permissions",
}


class StorageError(RncrfError):
    """The disk or the database failed. The request was sound, and can be made again."""


class DamagedError(StorageError):
    """The file is not a sound SQLite database."""


class RestoredError(RncrfError):
    """What was read before the restore no longer goes with what is there."""


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Put the failures that a user can mend into plain words."""
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        original = error.orig if isinstance(error, DBAPIError) else error
        code = getattr(original, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedError(
                f"{path} is damaged. `rncrf restore FILE` brings back a file from the backups "
                "folder."
            ) from error
        if code in _CAUSES:
            raise StorageError(f"Cannot use {path}: {_CAUSES[code]}.") from error
        raise


class Database:
    """One SQLite file, shared by threads and processes."""

    def __init__(self, path: Path) -> None:
        usable_sqlite()
        self.path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        # Threads queue here: SQLite's own waiting is by sleeps that grow to 100 ms.
        self._writing = threading.Lock()
        self._thread = threading.local()

    @contextmanager
    def unreplaced(self) -> Iterator[None]:
        """For a task of many transactions: after a restore, this thread's next one raises."""
        with self.read() as connection:
            outer, self._thread.cookie = self._cookie_in_force, _schema_cookie(connection)
        try:
            yield
        finally:
            self._thread.cookie = outer

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A consistent snapshot, which never waits for a writer."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. Keep it short, and never nest it."""
        with self._writing, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def write_part(self) -> Iterator[Connection]:
        """One of many transactions in a row. It then pauses for as long as it took.

        Other processes only poll for the lock, and would never find it free between two.
        """
        with self.write() as connection:
            started = time.monotonic()
            yield connection
        time.sleep(time.monotonic() - started)

    def repeat(self, step: Callable[..., bool], *arguments: int) -> None:
        """Call `step(connection, *arguments)`, each time in a `write_part`, until it is false."""
        more = True
        while more:
            with self.write_part() as connection:
                more = step(connection, *arguments)

    @contextmanager
    def alter(self) -> Iterator[Connection]:
        """A write with foreign keys off. With them on, dropping a table empties its children."""
        with self._writing, storage_errors(self.path), self._engine.begin() as connection:
            # Closed afterwards, so that no later transaction gets it from the pool.
            connection.detach()
            for statement in ("PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE"):
                connection.connection.cursor().execute(statement)
            yield connection

    def empty_log(self) -> None:
        """The write-ahead log holds pages as they were before a deletion."""
        with self._writing, self._transaction("PRAGMA wal_checkpoint(TRUNCATE)"):
            pass

    def close(self) -> None:
        self._engine.dispose()

    @property
    def _cookie_in_force(self) -> int | None:
        return getattr(self._thread, "cookie", None)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with storage_errors(self.path), self._engine.begin() as connection:
            connection.connection.cursor().execute(begin)
            cookie = self._cookie_in_force
            if cookie is not None and cookie != _schema_cookie(connection):
                raise RestoredError("A backup was restored while this was running. Run it again.")
            yield connection


def with_sqlite_utils(connection: Connection) -> "sqlite_utils.Database":
    """Join the open transaction; a connection of its own would wait for it."""
    import sqlite_utils  # It imports pandas, which would double every command's start-up.

    driver = cast(sqlite3.Connection, connection.connection.dbapi_connection)
    return sqlite_utils.Database(driver, execute_plugins=False, recursive_triggers=False)


def _schema_cookie(connection: Connection) -> int:
    """SQLite raises this number when a backup is written over the database."""
    return int(connection.exec_driver_sql("PRAGMA schema_version").scalar_one())


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in (
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        "secure_delete = ON",
        "journal_size_limit = 67108864",
    ):
        connection.execute(f"PRAGMA {pragma}")
