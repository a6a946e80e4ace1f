"""Format 2's new tables in `db.schema.summaries`."""

from db.engine.database import Connection

_STATEMENTS = (
    """CREATE TABLE tagged (
        sentence_id INTEGER NOT NULL,
        tagger TEXT NOT NULL,
        revision INTEGER NOT NULL,
        labels BLOB,
        PRIMARY KEY (sentence_id),
        FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE
    )""",
    """CREATE TABLE snapshots (
        project_id INTEGER NOT NULL,
        facts JSON NOT NULL,
        sentences BLOB NOT NULL,
        mentions BLOB NOT NULL,
        leaders BLOB NOT NULL,
        PRIMARY KEY (project_id),
        FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
    )""",
    """CREATE TABLE grouped_terms (
        project_id INTEGER NOT NULL,
        term TEXT NOT NULL,
        name TEXT NOT NULL,
        PRIMARY KEY (project_id, term),
        FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
    )""",
    """CREATE TABLE wanted (
        sentence_id INTEGER NOT NULL,
        project_id INTEGER NOT NULL,
        position INTEGER NOT NULL,
        PRIMARY KEY (sentence_id),
        FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE
    )""",
    "CREATE INDEX ix_wanted_project_id ON wanted (project_id)",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
