"""Format 2's changes to `db.schema.jobs`."""

from db.engine.database import Connection

_STATEMENTS = (
    "ALTER TABLE jobs RENAME TO old_jobs",
    """CREATE TABLE jobs (
        id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
        project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
        kind TEXT NOT NULL,
        arguments JSON NOT NULL,
        state TEXT DEFAULT 'queued' NOT NULL,
        stage TEXT DEFAULT '' NOT NULL,
        progress FLOAT,
        heartbeat FLOAT,
        error TEXT,
        result JSON,
        attempts INTEGER DEFAULT 0 NOT NULL,
        cancel_requested BOOLEAN DEFAULT 0 NOT NULL,
        created_at FLOAT NOT NULL,
        finished_at FLOAT,
        CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled'))
    )""",
    "INSERT INTO jobs SELECT * FROM old_jobs",
    "DROP TABLE old_jobs",
    "CREATE INDEX ix_jobs_state ON jobs (state)",
    "CREATE INDEX jobs_by_kind ON jobs (project_id, kind)",
    """CREATE TABLE deletions (
        project_id INTEGER NOT NULL PRIMARY KEY REFERENCES projects (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        backup TEXT NOT NULL
    )""",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
