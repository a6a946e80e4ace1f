"""The tables of people and their sign-ins."""

from sqlalchemy import (
    CheckConstraint,
    Column,
    Float,
    Table,
    Text,
)

from db.schema.columns import metadata, numbered, owner, required, switch

people = numbered(
    "people",
    required("name", Text),
    required("folded_name", Text, unique=True),
    required("role", Text, server_default="annotator"),
    Column("password_hash", Text),
    switch("disabled"),
    CheckConstraint("role IN ('annotator', 'researcher')"),
)

sessions = Table(
    "sessions",
    metadata,
    required("token_hash", Text, primary_key=True),
    owner("person_id", "people", index=True),
    required("created_at", Float),
    required("expires_at", Float),
)

sign_in_failures = numbered(
    "sign_in_failures", required("subject", Text, index=True), required("created_at", Float)
)

setup_links = Table(
    "setup_links",
    metadata,
    required("token_hash", Text, primary_key=True),
    required("expires_at", Float),
)
