"""The tables of how good a filled dataset is. Nothing in them is a label."""

from sqlalchemy import JSON, Column, Float, Index, Integer, LargeBinary, Table, Text, text

from db.schema.columns import metadata, numbered, owner, required

audits = numbered(
    "audits",
    owner("project_id", "projects", unique=True),
    required("model", Text),
    # What the model fills in, and the parts that the project asked for at the draw.
    required("covers", Integer),
    required("parts", Integer),
    required("asked_parts", Integer),
    required("last_sentence", Integer),
    required("created_at", Float),
)

# Every sentence that the model filled in, with what was known of it then.
frozen = Table(
    "frozen",
    metadata,
    owner("sentence_id", "sentences", primary_key=True),
    owner("audit_id", "audits"),
    required("place", Integer),
    Column("labels", LargeBinary),
    required("known_covers", Integer),
    required("known_parts", Integer),
    # Set in the sample alone, to the newest annotation at the time of its draw.
    Column("last_annotation", Integer),
    Index("frozen_by_place", "audit_id", "place"),
    Index("frozen_sample", "audit_id", "place", sqlite_where=text("last_annotation NOTNULL")),
)

# What the model that made a ranking expects of the dataset, as people work down that ranking.
forecasts = Table(
    "forecasts",
    metadata,
    owner("ranking_id", "rankings", primary_key=True),
    required("forecast", JSON),
    required("last_annotation", Integer),
)
