"""Format 3 knows more copies of a text, the reviews of test sentences, and imported files."""

from db.engine.database import Connection, with_sqlite_utils
from db.packing import text_hash

_STATEMENTS = (
    "CREATE TABLE files_read (mark INTEGER NOT NULL PRIMARY KEY)",
    """CREATE INDEX test_reviews ON sentences (project_id, review_id)
    WHERE split = 'test' AND review_id NOTNULL""",
    # A model may have learnt what now counts as test material, so the next one starts afresh.
    """UPDATE projects SET label_revision = label_revision + 1, reset_revision = label_revision + 1
    WHERE model_id NOTNULL AND EXISTS (
        SELECT 1 FROM sentences AS learnt
        WHERE project_id = projects.id AND split = 'train' AND covers > 0 AND text_hash NOT IN (
            SELECT text_hash FROM sentences WHERE project_id = projects.id AND split = 'test'
        ) AND (
            hash_of(text) IN (
                SELECT hash_of(text) FROM sentences
                WHERE project_id = projects.id AND split = 'test'
            ) OR review_id IN (
                SELECT review_id FROM sentences WHERE project_id = projects.id AND split = 'test'
            )
        )
    )""",
    "UPDATE sentences SET text_hash = hash_of(text)",
)


def upgrade(connection: Connection) -> None:
    with_sqlite_utils(connection).register_function(text_hash, deterministic=True, name="hash_of")
    for statement in _STATEMENTS:
        connection.exec_driver_sql(statement)
