"""What we need of the SQLite that this Python was built with."""

import sqlite3
from contextlib import closing
from functools import cache
from typing import Final

from rncrf.errors import UnavailableError

OLDEST: Final = (3, 35)
"""The first with RETURNING and DROP COLUMN."""
_EXTENSIONS: Final = {
    "FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text)",
    "JSON": "SELECT value FROM json_each('[]')",
}


@cache
def usable_sqlite() -> str:
    """Return SQLite's version, or raise if it cannot hold a workspace."""
    if sqlite3.sqlite_version_info < OLDEST:
        raise _unusable(f"is older than {OLDEST[0]}.{OLDEST[1]}")
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, statement in _EXTENSIONS.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError as error:
                raise _unusable(f"was built without {name}") from error
    return sqlite3.sqlite_version


def _unusable(reason: str) -> UnavailableError:
    return UnavailableError(
        f"This Python's SQLite, {sqlite3.sqlite_version}, {reason}. "
        "Install rncrf into a Python from python.org, uv or conda-forge."
    )
