"""Format 2's new tables in `db.schema.suggestions`."""

from db.engine.database import Connection

_STATEMENTS = (
    """CREATE TABLE sources (
        id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
        project_id INTEGER NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        digest TEXT,
        CHECK (kind IN ('base', 'file', 'llm')),
        UNIQUE (project_id, kind, name),
        FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
    )""",
    """CREATE TABLE predictions (
        source_id INTEGER NOT NULL,
        sentence_id INTEGER NOT NULL,
        labels BLOB,
        covers INTEGER DEFAULT 0 NOT NULL,
        dropped INTEGER DEFAULT 0 NOT NULL,
        PRIMARY KEY (source_id, sentence_id),
        FOREIGN KEY(source_id) REFERENCES sources (id) ON DELETE CASCADE,
        FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE
    )""",
    "CREATE INDEX ix_predictions_sentence_id ON predictions (sentence_id)",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
