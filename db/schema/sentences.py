"""The tables of imported files, their sentences and their trees."""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    text,
)

from db.schema.columns import counter, metadata, numbered, owner, required, switch

imports = numbered(
    "imports",
    owner("project_id", "projects", index=True),
    required("file_name", Text),
    required("split", Text),
    Column("credit", Text),
    required("created_at", Float),
    Column("job_id", Integer),
)

# A removed file's rows belong to a hidden project, its holder, until the file is brought back.
removals = Table(
    "removals",
    metadata,
    owner("import_id", "imports", primary_key=True),
    owner("project_id", "projects"),
    owner("holder_id", "projects"),
    # The import itself has changed projects, and some of its rows have yet to follow.
    required("moving", Boolean),
    required("created_at", Float),
)

# A row's other columns, as a JSON object. All the sentences of a review share one.
source_rows = numbered(
    "source_rows", owner("import_id", "imports", index=True), required("cells", Text)
)

sentences = numbered(
    "sentences",
    owner("project_id", "projects", index=True),
    owner("import_id", "imports", index=True),
    required("text", Text),
    required("text_hash", Integer),
    Column("source_id", Text),
    Column("review_id", Text),
    Column("position", Integer),
    Column("row_id", Integer, ForeignKey("source_rows.id")),
    Column("file_tokens", LargeBinary),
    required("split", Text),
    # Two draws, fixed at import: a place in the random order, and a thousandth for overlap.
    required("lot", Integer),
    required("overlap_lot", Integer),
    # The rest is derived from the annotations, by `annotation.current_labels` alone.
    Column("labels", LargeBinary),
    counter("covers"),
    switch("disputed"),
    counter("annotators"),
    counter("revision"),
    CheckConstraint("split IN ('train', 'test')"),
    Index("sentences_by_text", "project_id", "text_hash", "split"),
    Index("sentences_by_state", "project_id", "split", "covers"),
    Index(
        "sentences_by_source",
        "project_id",
        "source_id",
        "text_hash",
        sqlite_where=text("source_id NOTNULL"),
    ),
    Index("sentences_by_row", "row_id", sqlite_where=text("row_id NOTNULL")),
    Index(
        "sentences_by_review",
        "import_id",
        "review_id",
        "position",
        sqlite_where=text("review_id NOTNULL"),
    ),
    Index(
        "test_reviews",
        "project_id",
        "review_id",
        sqlite_where=text("split = 'test' AND review_id NOTNULL"),
    ),
    Index("sentences_open", "project_id", "split", "lot", sqlite_where=text("covers != 3")),
    Index("sentences_disputed", "project_id", "disputed", sqlite_where=text("disputed = 1")),
    Index(
        "sentences_by_annotators",
        "project_id",
        "annotators",
        "overlap_lot",
        sqlite_where=text("annotators > 0"),
    ),
)

parses = Table(
    "parses",
    metadata,
    owner("sentence_id", "sentences", primary_key=True),
    required("revision", Integer, primary_key=True),
    required("tokens", LargeBinary),
)

tallies = Table(
    "tallies",
    metadata,
    owner("import_id", "imports", primary_key=True),
    required("split", Text, primary_key=True),
    required("covers", Integer, primary_key=True),
    required("disputed", Boolean, primary_key=True),
    required("sentences", Integer),
)

_COUNT_IN = """INSERT INTO tallies VALUES (new.import_id, new.split, new.covers, new.disputed, 1)
    ON CONFLICT (import_id, split, covers, disputed) DO UPDATE SET sentences = sentences + 1;"""
_COUNT_OUT = """UPDATE tallies SET sentences = sentences - 1 WHERE import_id = old.import_id
    AND split = old.split AND covers = old.covers AND disputed = old.disputed;"""

TRIGGERS = (
    f"""CREATE TRIGGER sentence_added AFTER INSERT ON sentences BEGIN {_COUNT_IN} END""",
    f"""CREATE TRIGGER sentence_removed AFTER DELETE ON sentences BEGIN {_COUNT_OUT}
        INSERT INTO sentences_fts (sentences_fts, rowid, text) VALUES ('delete', old.id, old.text);
    END""",
    f"""CREATE TRIGGER sentence_relabelled AFTER UPDATE OF covers, disputed ON sentences
    BEGIN {_COUNT_OUT} {_COUNT_IN} END""",
    """CREATE TRIGGER text_is_fixed BEFORE UPDATE OF text, split ON sentences
    BEGIN SELECT RAISE(ABORT, 'a sentence keeps its text and split'); END""",
)
