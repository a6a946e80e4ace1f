"""Format 2's changes to `db.schema.sentences`."""

from db.engine.database import Connection

_STATEMENTS = (
    "ALTER TABLE imports ADD COLUMN job_id INTEGER",
    """CREATE TABLE removals (
        import_id INTEGER NOT NULL PRIMARY KEY REFERENCES imports (id) ON DELETE CASCADE,
        project_id INTEGER NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
        holder_id INTEGER NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
        moving BOOLEAN NOT NULL,
        created_at FLOAT NOT NULL
    )""",
    """CREATE TABLE source_rows (
        id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
        import_id INTEGER NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
        cells TEXT NOT NULL
    )""",
    "CREATE INDEX ix_source_rows_import_id ON source_rows (import_id)",
    # Each run of sentences with equal columns gets one row, with the key of its first sentence.
    """INSERT INTO source_rows
    SELECT id, import_id, CAST(other_columns AS TEXT) FROM sentences
    WHERE other_columns NOTNULL AND NOT EXISTS (
        SELECT 1 FROM sentences AS earlier
        WHERE earlier.id = sentences.id - 1 AND earlier.import_id = sentences.import_id
        AND earlier.other_columns = sentences.other_columns
    )""",
    "ALTER TABLE sentences ADD COLUMN row_id INTEGER REFERENCES source_rows (id)",
    """UPDATE sentences
    SET other_columns = NULL, row_id = (SELECT max(id) FROM source_rows WHERE id <= sentences.id)
    WHERE other_columns NOTNULL""",
    "ALTER TABLE sentences DROP COLUMN other_columns",
    "CREATE INDEX sentences_by_row ON sentences (row_id) WHERE row_id NOTNULL",
    "DROP INDEX sentences_by_text",
    "CREATE INDEX sentences_by_text ON sentences (project_id, text_hash, split)",
    "DROP INDEX sentences_by_source",
    """CREATE INDEX sentences_by_source ON sentences (project_id, source_id, text_hash)
    WHERE source_id NOTNULL""",
    # Format 1 went on from a model that had learnt texts which then became test sentences.
    """UPDATE projects SET label_revision = label_revision + 1, reset_revision = label_revision + 1
    WHERE EXISTS (
        SELECT 1 FROM sentences
        WHERE project_id = projects.id AND split = 'train' AND covers > 0 AND text_hash IN (
            SELECT text_hash FROM sentences JOIN imports ON imports.id = import_id
            WHERE imports.project_id = projects.id AND sentences.split = 'test'
            AND imports.created_at
                > (SELECT min(created_at) FROM models WHERE project_id = projects.id)
        )
    )""",
)


def upgrade(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
