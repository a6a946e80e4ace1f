"""The tables of what people and files say about sentences, and who is looking at which."""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    Float,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    text,
)

from db.schema.columns import counter, metadata, numbered, owner, person, required, switch

annotations = numbered(
    "annotations",
    Column("uid", Text),
    owner("project_id", "projects"),
    owner("sentence_id", "sentences", index=True),
    required("kind", Text),
    person(),
    owner("import_id", "imports", nullable=True, index=True),
    required("covers", Integer),
    # What was looked for beyond spans. The parts that the spans and quads hold may be left out.
    counter("parts"),
    Column("started_from", LargeBinary),
    Column("started_from_covers", Integer),
    required("created_at", Float),
    Column("seconds", Float),
    Column("reason", Text),
    Column("model_id", Integer),
    Column("source_id", Integer),
    Column("accepted", Boolean),
    # A decision from an out-of-date screen counts as made before this annotation.
    Column("precedes_id", Integer),
    CheckConstraint("kind IN ('import', 'person', 'adjudication')"),
    CheckConstraint("covers BETWEEN 1 AND 3"),
    CheckConstraint("(kind = 'import') = (person_id IS NULL)"),
    Index("annotations_by_uid", "uid", unique=True, sqlite_where=text("uid NOTNULL")),
    Index("annotations_by_person", "project_id", "person_id", "sentence_id"),
)

spans = numbered(
    "spans",
    owner("annotation_id", "annotations", index=True),
    required("start", Integer),
    required("end", Integer),
    required("label", Text),
    Column("polarity", Text),
    CheckConstraint('0 <= start AND start < "end"'),
    CheckConstraint("label IN ('ASPECT', 'OPINION')"),
    CheckConstraint("polarity IN ('positive', 'negative', 'neutral', 'conflict')"),
)

# A span's own polarity is in `spans`, and can differ from those of its quads.
quads = numbered(
    "quads",
    owner("annotation_id", "annotations", index=True),
    Column("aspect_start", Integer),
    Column("aspect_end", Integer),
    Column("opinion_start", Integer),
    Column("opinion_end", Integer),
    Column("category", Text),
    Column("polarity", Text),
    CheckConstraint("(aspect_start ISNULL) = (aspect_end ISNULL) AND aspect_start < aspect_end"),
    CheckConstraint(
        "(opinion_start ISNULL) = (opinion_end ISNULL) AND opinion_start < opinion_end"
    ),
    CheckConstraint("polarity IN ('positive', 'negative', 'neutral', 'conflict')"),
    Index("quads_by_category", "category", sqlite_where=text("category NOTNULL")),
)

# Sentences whose derived columns await a refresh, once `import_id` is visible.
stale = Table(
    "stale",
    metadata,
    owner("project_id", "projects", primary_key=True),
    required("import_id", Integer, primary_key=True),
    required("sentence_id", Integer, primary_key=True),
)

exclusions = Table(
    "exclusions",
    metadata,
    owner("project_id", "projects", primary_key=True),
    person(primary_key=True),
)

flags = numbered(
    "flags",
    required("uid", Text, unique=True),
    owner("project_id", "projects", index=True),
    owner("sentence_id", "sentences", index=True),
    person(nullable=False),
    required("comment", Text),
    required("created_at", Float),
    switch("resolved"),
)

leases = Table(
    "leases",
    metadata,
    owner("sentence_id", "sentences", primary_key=True),
    person(primary_key=True, index=True),
    required("project_id", Integer),
    required("expires_at", Float),
)

skips = Table(
    "skips",
    metadata,
    owner("sentence_id", "sentences", primary_key=True),
    person(primary_key=True, index=True),
    required("project_id", Integer),
)

# Labelled sentences that cross-validated models disagree with, as of `revision`.
suspects = Table(
    "suspects",
    metadata,
    owner("sentence_id", "sentences", primary_key=True),
    required("project_id", Integer),
    required("revision", Integer),
    required("score", Float),
    required("predicted", LargeBinary),
    Index("suspects_by_score", "project_id", "score"),
)

TRIGGERS = (
    # The author alone may change: an account can claim the labels made under a plain name.
    """CREATE TRIGGER annotations_are_append_only
    BEFORE UPDATE OF uid, sentence_id, kind, covers, parts, created_at, seconds ON annotations
    BEGIN SELECT RAISE(ABORT, 'annotations are append-only'); END""",
    """CREATE TRIGGER spans_are_append_only BEFORE UPDATE ON spans
    BEGIN SELECT RAISE(ABORT, 'spans are append-only'); END""",
    """CREATE TRIGGER quads_are_append_only BEFORE UPDATE ON quads
    BEGIN SELECT RAISE(ABORT, 'quads are append-only'); END""",
)
