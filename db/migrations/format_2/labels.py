"""Format 2's changes to `db.schema.labels`."""

from db.engine.database import Connection

_COLUMNS = (
    "ALTER TABLE annotations ADD COLUMN source_id INTEGER",
    "ALTER TABLE annotations ADD COLUMN parts INTEGER DEFAULT 0 NOT NULL",
    "ALTER TABLE annotations ADD COLUMN basis BLOB",
    "ALTER TABLE annotations ADD COLUMN basis_covers INTEGER",
)

_LINKS_TO_QUADS = (
    """CREATE TABLE quads (
        id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
        annotation_id INTEGER NOT NULL,
        aspect_start INTEGER,
        aspect_end INTEGER,
        opinion_start INTEGER,
        opinion_end INTEGER,
        category TEXT,
        polarity TEXT,
        CHECK ((aspect_start ISNULL) = (aspect_end ISNULL) AND aspect_start < aspect_end),
        CHECK ((opinion_start ISNULL) = (opinion_end ISNULL) AND opinion_start < opinion_end),
        CHECK (polarity IN ('positive', 'negative', 'neutral', 'conflict')),
        FOREIGN KEY(annotation_id) REFERENCES annotations (id) ON DELETE CASCADE
    )""",
    "CREATE INDEX ix_quads_annotation_id ON quads (annotation_id)",
    "CREATE INDEX quads_by_category ON quads (category) WHERE category NOTNULL",
    """CREATE TRIGGER quads_are_append_only BEFORE UPDATE ON quads
    BEGIN SELECT RAISE(ABORT, 'quads are append-only'); END""",
    # Format 1 did not check the polarity of a link that a browser sent.
    """INSERT INTO quads
        (annotation_id, aspect_start, aspect_end, opinion_start, opinion_end, polarity)
    SELECT annotations.id, json_extract(value, '$[0]'), json_extract(value, '$[1]'),
        json_extract(value, '$[2]'), json_extract(value, '$[3]'),
        CASE WHEN json_extract(value, '$[4]') IN ('positive', 'negative', 'neutral', 'conflict')
            THEN json_extract(value, '$[4]') END
    FROM annotations, json_each(CAST(links AS TEXT)) WHERE links NOTNULL
    ORDER BY annotations.id, key""",
)

# An annotation replaced the links and polarities that its author was shown, so having none of
# them was a decision. Links went with the opinions.
_WAS_SHOWN = """shown.sentence_id = mine.sentence_id AND (
    shown.id < mine.id AND (mine.kind = 'adjudication' OR shown.person_id IS mine.person_id)
    OR shown.kind = 'import' AND (shown.id < mine.id OR mine.kind = 'adjudication'))"""
_LOOKED_FOR = (
    f"""UPDATE annotations AS mine SET parts = 1 WHERE covers & 2 AND links ISNULL
    AND EXISTS (SELECT 1 FROM annotations shown WHERE {_WAS_SHOWN} AND shown.links NOTNULL)""",
    f"""UPDATE annotations AS mine SET parts = parts | 2
    WHERE NOT EXISTS (SELECT 1 FROM spans WHERE annotation_id = mine.id AND polarity NOTNULL)
    AND NOT EXISTS (SELECT 1 FROM quads WHERE annotation_id = mine.id AND polarity NOTNULL)
    AND EXISTS (SELECT 1 FROM annotations shown WHERE {_WAS_SHOWN} AND EXISTS (
        SELECT 1 FROM spans WHERE annotation_id = shown.id AND polarity NOTNULL
        AND mine.covers & iif(label = 'ASPECT', 1, 2)))""",
)

# Who kept the given spans matters only where another person changed them while labelling.
_GIVEN = """SELECT max(id) FROM annotations WHERE sentence_id = mine.sentence_id
    AND kind = 'import' AND id < mine.id AND covers = 3 - mine.covers"""
_KEPT = f"""UPDATE annotations AS mine SET basis_covers = 3 - covers, basis = (
    SELECT CAST(json_array(json_group_array(json_array(start, "end", label, polarity)),
        json_array(), json_array()) AS BLOB)
    FROM spans WHERE annotation_id = ({_GIVEN}))
WHERE kind = 'person' AND import_id ISNULL AND covers != 3 AND reason IS NOT 'edit'
AND ({_GIVEN}) NOTNULL AND EXISTS (
    SELECT 1 FROM annotations other WHERE other.sentence_id = mine.sentence_id
    AND other.kind = 'person' AND other.person_id != mine.person_id
    AND other.covers & (3 - mine.covers) AND other.reason IS NOT 'edit')"""

# The sentences whose labels the new rule may decide otherwise.
_STALE = """INSERT OR IGNORE INTO stale (project_id, import_id, sentence_id)
SELECT project_id, 0, sentence_id FROM annotations GROUP BY sentence_id
HAVING max(kind = 'adjudication') OR count(DISTINCT person_id) > 1 OR count(*) > 1 AND max(
    links NOTNULL
    OR EXISTS (SELECT 1 FROM spans WHERE annotation_id = annotations.id AND polarity NOTNULL))"""

_WITHOUT_LINKS = (
    "DROP TRIGGER annotations_are_append_only",
    "ALTER TABLE annotations DROP COLUMN links",
    """CREATE TRIGGER annotations_are_append_only
    BEFORE UPDATE OF uid, sentence_id, kind, covers, parts, created_at, seconds ON annotations
    BEGIN SELECT RAISE(ABORT, 'annotations are append-only'); END""",
)


def upgrade(connection: Connection) -> None:
    for statement in (*_COLUMNS, *_LINKS_TO_QUADS, *_LOOKED_FOR, _KEPT, _STALE, *_WITHOUT_LINKS):
        connection.exec_driver_sql(statement)
