"""Format 3 packs every prediction as it packs labels."""

import orjson

from db.engine.database import Connection, with_sqlite_utils
from db.migrations.format_3.labels import packed

_LINKS = 1

_STATEMENTS = (
    "ALTER TABLE ranked RENAME COLUMN hints TO doubt",
    "ALTER TABLE ranked ADD COLUMN labels BLOB",
    "ALTER TABLE ranked ADD COLUMN covers INTEGER DEFAULT 0 NOT NULL",
    """UPDATE ranked SET labels = suggested_in(doubt), covers = 3, doubt = doubt_in(doubt)
    WHERE doubt NOTNULL""",
    "UPDATE suspects SET predicted = proposal_in(predicted)",
)

_TAGGED_JOINS_PREDICTIONS = (
    """CREATE TABLE new_sources (
        id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
        project_id INTEGER NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        digest TEXT,
        CHECK (kind IN ('base', 'file', 'llm', 'summary')),
        UNIQUE (project_id, kind, name),
        FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
    )""",
    # Its ids go on from the old table's, which annotations may name even if their rows are gone.
    """INSERT INTO sqlite_sequence (name, seq)
    SELECT 'new_sources', seq FROM sqlite_sequence WHERE name = 'sources' """,
    "INSERT INTO new_sources SELECT id, project_id, kind, name, digest FROM sources",
    "DROP TABLE sources",
    "ALTER TABLE new_sources RENAME TO sources",
    "ALTER TABLE predictions ADD COLUMN revision INTEGER",
    """INSERT INTO sources (project_id, kind, name)
    SELECT DISTINCT project_id, 'summary', tagger
    FROM tagged JOIN sentences ON sentences.id = sentence_id""",
    """INSERT INTO predictions (source_id, sentence_id, labels, covers, revision)
    SELECT sources.id, sentence_id, prediction_in(tagged.labels), 3, tagged.revision
    FROM tagged JOIN sentences ON sentences.id = sentence_id
    JOIN sources ON sources.project_id = sentences.project_id
        AND kind = 'summary' AND name = tagger""",
    "DROP TABLE tagged",
)


def upgrade(connection: Connection) -> None:
    sqlite = with_sqlite_utils(connection).conn
    sqlite.create_function("suggested_in", 1, _suggested_in)
    sqlite.create_function("doubt_in", 1, lambda hints: orjson.dumps(orjson.loads(hints)[1]))
    sqlite.create_function("proposal_in", 1, _proposal_in)
    sqlite.create_function("prediction_in", 1, _prediction_in)
    for statement in (*_STATEMENTS, *_TAGGED_JOINS_PREDICTIONS):
        connection.exec_driver_sql(statement)


def _suggested_in(hints: bytes) -> bytes | None:
    spans, _doubt, *quads = orjson.loads(hints)
    return packed(spans, [[*quad, *confidence] for *quad, confidence in quads])


def _prediction_in(tagged: bytes | None) -> bytes | None:
    """Only the confidence of a quad's least sure part was kept. It goes to the link."""
    spans, quads, confidences = orjson.loads(tagged or b"[[], [], []]")
    return packed(spans, [[*quad, least] for quad, least in zip(quads, confidences, strict=True)])


def _proposal_in(predicted: bytes) -> bytes:
    """A proposal has parts only where the model doubts the quads."""
    stored = orjson.loads(predicted)
    if isinstance(stored, list):
        spans = [[start, end, label, None, sure] for start, end, label, _polarity, sure in stored]
        return packed(spans) or b""
    quads = stored["quads"]
    ends = [end for quad in quads for end in (quad[:2], quad[2:4])]
    spans = [span if span[:2] in ends else [*span[:3], None, span[4]] for span in stored["spans"]]
    is_described = any(quad[4] or quad[5] for quad in quads)
    return packed(spans, quads, 0 if is_described else _LINKS) or b""
