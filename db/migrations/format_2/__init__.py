"""The step from format 1 to 2. It spells out its own SQL, as `db.schema` moves on."""

from db.engine.database import Connection
from db.migrations.format_2 import jobs, labels, learning, sentences, suggestions, summaries


def upgrade(connection: Connection) -> None:
    for part in (learning, sentences, labels, jobs, suggestions, summaries):
        part.upgrade(connection)
