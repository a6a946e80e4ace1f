"""Format 2's changes to projects, models and rankings."""

from db.engine.database import Connection

_STATEMENTS = (
    "ALTER TABLE projects ADD COLUMN parser_stand_in BOOLEAN DEFAULT 0 NOT NULL",
    "UPDATE projects SET parser_stand_in = parser_notice NOTNULL",
    "ALTER TABLE projects DROP COLUMN parser_notice",
    "ALTER TABLE models ADD COLUMN stand_in BOOLEAN DEFAULT 0 NOT NULL",
    "UPDATE models SET stand_in = notice NOTNULL",
    "ALTER TABLE models DROP COLUMN notice",
    "ALTER TABLE rankings ADD COLUMN source_id INTEGER",
    "ALTER TABLE rankings ADD COLUMN candidates INTEGER DEFAULT 0 NOT NULL",
    "ALTER TABLE rankings ADD COLUMN partial BOOLEAN DEFAULT 0 NOT NULL",
    "ALTER TABLE models ADD COLUMN base TEXT",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
