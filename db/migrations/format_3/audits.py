"""Format 3 has audits, and rankings forecast the finished dataset."""

from db.engine.database import Connection

_STATEMENTS = (
    """CREATE TABLE audits (
        id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
        project_id INTEGER NOT NULL,
        model TEXT NOT NULL,
        covers INTEGER NOT NULL,
        parts INTEGER NOT NULL,
        asked_parts INTEGER NOT NULL,
        last_sentence INTEGER NOT NULL,
        created_at FLOAT NOT NULL,
        UNIQUE (project_id),
        FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
    )""",
    """CREATE TABLE frozen (
        sentence_id INTEGER NOT NULL PRIMARY KEY,
        audit_id INTEGER NOT NULL,
        place INTEGER NOT NULL,
        labels BLOB,
        known_covers INTEGER NOT NULL,
        known_parts INTEGER NOT NULL,
        last_annotation INTEGER,
        FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE,
        FOREIGN KEY(audit_id) REFERENCES audits (id) ON DELETE CASCADE
    )""",
    "CREATE INDEX frozen_by_place ON frozen (audit_id, place)",
    "CREATE INDEX frozen_sample ON frozen (audit_id, place) WHERE last_annotation NOTNULL",
    """CREATE TABLE forecasts (
        ranking_id INTEGER NOT NULL PRIMARY KEY,
        forecast JSON NOT NULL,
        last_annotation INTEGER NOT NULL,
        FOREIGN KEY(ranking_id) REFERENCES rankings (id) ON DELETE CASCADE
    )""",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
