"""The step from format 2 to 3. It spells out its own SQL, as `db.schema` moves on."""

from db.engine.database import Connection
from db.migrations.format_3 import (
    audits,
    identity,
    labels,
    names,
    predictions,
    resets,
    settings,
    themes,
)


def upgrade(connection: Connection) -> None:
    identity.upgrade(connection)
    labels.upgrade(connection)
    settings.upgrade(connection)
    themes.upgrade(connection)
    audits.upgrade(connection)
    resets.upgrade(connection)
    names.upgrade(connection)
    predictions.upgrade(connection)
