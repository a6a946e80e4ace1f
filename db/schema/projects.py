"""The tables of the workspace and its projects."""

from sqlalchemy import (
    JSON,
    Column,
    Float,
    Integer,
    Table,
    Text,
)

from db.schema.columns import counter, metadata, numbered, required, switch

workspace = Table("workspace", metadata, required("uid", Text, primary_key=True))

# Hashes by which a file that was imported is known again, so that no output replaces it.
files_read = Table("files_read", metadata, required("mark", Integer, primary_key=True))

projects = numbered(
    "projects",
    required("name", Text, unique=True),
    required("settings", JSON),
    required("created_at", Float),
    switch("deleted"),
    Column("parser", Text),
    # The parser is not the one wanted, but the best that was there.
    switch("parser_is_fallback"),
    counter("parse_revision"),
    # Watermarks. An import writes beyond them, and one update makes all of it visible.
    counter("last_import"),
    counter("last_sentence"),
    counter("last_parsed"),
    # How far a re-parse that is not finished has got.
    Column("next_parser", Text),
    counter("last_reparsed"),
    # Counts changes to sentences' labels. The other two are values that it once had.
    counter("label_revision"),
    counter("attempted_revision"),
    counter("reset_revision"),
    # Why models from before some revision are out of date, until that is undone.
    required("resets", JSON, server_default="[]"),
    Column("model_id", Integer),
    Column("ranking_id", Integer),
)
