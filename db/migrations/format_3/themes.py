"""Format 3's common complaints and praise, in `db.schema.summaries`."""

from db.engine.database import Connection

_STATEMENTS = (
    "ALTER TABLE snapshots ADD COLUMN clauses BLOB",
    "ALTER TABLE snapshots ADD COLUMN checks BLOB",
    """CREATE TABLE themes (
        project_id INTEGER NOT NULL,
        number INTEGER NOT NULL,
        sign INTEGER NOT NULL,
        encoder TEXT NOT NULL,
        centre BLOB NOT NULL,
        found_among INTEGER NOT NULL,
        name TEXT,
        hidden BOOLEAN DEFAULT 0 NOT NULL,
        merged_into INTEGER,
        PRIMARY KEY (project_id, number),
        FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
    )""",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
