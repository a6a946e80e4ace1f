"""Columns that format 3 only renames."""

from db.engine.database import Connection

_STATEMENTS = (
    "ALTER TABLE projects RENAME COLUMN parser_stand_in TO parser_is_fallback",
    "ALTER TABLE models RENAME COLUMN stand_in TO is_fallback",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
