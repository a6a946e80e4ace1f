"""Format 2's changes to `db.schema.labels`."""

from db.database import Connection


def upgrade(connection: Connection) -> None:
    connection.exec_driver_sql("ALTER TABLE annotations ADD COLUMN source_id INTEGER")
