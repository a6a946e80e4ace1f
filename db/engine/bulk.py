"""Statements over many rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Table, bindparam, column, delete, func, literal_column, select

from db.engine.database import Connection

DELETED_AT_ONCE = 100


def among(field: ColumnElement[Any], values: Iterable[int | str]) -> ColumnElement[bool]:
    """`field IN values` as one parameter, so that no list is too long for SQLite."""
    return _in_json(field, json_list(values))


def among_keys(field: ColumnElement[Any]) -> ColumnElement[bool]:
    """`among` for a statement that is built once, and run with `keys=json_list(...)`.

    Building one takes longer than running it, which matters for those that every label runs.
    """
    return _in_json(field, bindparam("keys"))


def json_list(values: Iterable[int | str]) -> str:
    return orjson.dumps(list(values)).decode()


def _in_json(field: ColumnElement[Any], listed: object) -> ColumnElement[bool]:
    return field.in_(select(column("value")).select_from(func.json_each(listed)))


def insert_rows(
    connection: Connection, table: Table, names: Sequence[str], rows: Sequence[tuple[Any, ...]]
) -> None:
    """Insert plain tuples, which holds the write lock for far less time than dictionaries do."""
    if rows:
        fields = ", ".join(f'"{table.c[name].name}"' for name in names)
        marks = ", ".join("?" * len(names))
        connection.exec_driver_sql(
            f"INSERT INTO {table.name} ({fields}) VALUES ({marks})", list(rows)
        )


def next_ids(connection: Connection, table: Table, count: int) -> range:
    """Return the ids that the next rows of a write transaction are to take."""
    query = "SELECT seq FROM sqlite_sequence WHERE name = ?"
    first = (connection.exec_driver_sql(query, (table.name,)).scalar() or 0) + 1
    return range(first, first + count)


def delete_some(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> bool:
    """Delete a short transaction's worth of rows, and return whether there were any."""
    rowid = literal_column("rowid", table.primary_key.columns[0].type)
    some = select(rowid).select_from(table).where(*conditions).limit(DELETED_AT_ONCE)
    return connection.execute(delete(table).where(rowid.in_(some.correlate(None)))).rowcount > 0
