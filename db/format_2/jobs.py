"""Format 2's changes to `db.schema.jobs`."""

from db.database import Connection


def upgrade(connection: Connection) -> None:
    """Nothing has changed."""
