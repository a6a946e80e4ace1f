"""The tables of models and their rankings."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from db.schema.columns import counter, metadata, numbered, owner, required, switch

models = numbered(
    "models",
    owner("project_id", "projects"),
    required("version", Integer),
    Column("folder", Text),
    required("preset", Text),
    # The preset is `offline` only because the encoder was missing.
    switch("is_fallback"),
    Column("base", Text),
    required("label_revision", Integer),
    required("parse_revision", Integer),
    required("sentences", Integer),
    required("tokens", Integer),
    required("ready", Integer),
    required("warm", Boolean),
    required("seconds", Float),
    required("figures", JSON),
    switch("pinned"),
    required("created_at", Float),
    UniqueConstraint("project_id", "version"),
)

rankings = numbered(
    "rankings",
    owner("project_id", "projects", index=True),
    Column("model_id", Integer),
    required("parse_revision", Integer),
    required("last_parsed", Integer),
    Column("strategy", Text),
    Column("source_id", Integer),
    counter("candidates"),
    switch("partial"),
    required("created_at", Float),
)

ranked = Table(
    "ranked",
    metadata,
    owner("ranking_id", "rankings", primary_key=True),
    required("position", Integer, primary_key=True),
    required("sentence_id", Integer),
    required("reason", Text),
    Column("uncertainty", Float),
    Column("labels", LargeBinary),
    counter("covers"),
    Column("doubt", LargeBinary),
    Index("ranked_by_sentence", "ranking_id", "sentence_id"),
)
