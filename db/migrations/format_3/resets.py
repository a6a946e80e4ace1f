"""Format 3 records why a project's earlier models went out of date."""

from db.engine.database import Connection

_STATEMENTS = (
    "ALTER TABLE projects ADD COLUMN resets JSON NOT NULL DEFAULT '[]'",
    """UPDATE projects
    SET resets = json_array(json_object('cause', 'unrecorded', 'revision', reset_revision))
    WHERE reset_revision > 0""",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
