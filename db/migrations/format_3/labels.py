"""Format 3's changes to `db.schema.labels`."""

from db.engine.database import Connection

_STATEMENTS: tuple[str, ...] = ()


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
