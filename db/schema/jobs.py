"""The tables of work that awaits the worker."""

from sqlalchemy import (
    JSON,
    CheckConstraint,
    Column,
    Float,
    Index,
    Table,
    Text,
)

from db.schema.columns import counter, metadata, numbered, owner, required, switch

jobs = numbered(
    "jobs",
    # None for a job of the whole workspace, or one that outlived its project.
    owner("project_id", "projects", nullable=True),
    required("kind", Text),
    required("arguments", JSON),
    required("state", Text, server_default="queued", index=True),
    required("stage", Text, server_default=""),
    Column("progress", Float),
    # When the job itself last reported progress.
    Column("heartbeat", Float),
    Column("error", Text),
    Column("result", JSON),
    counter("attempts"),
    switch("cancel_requested"),
    required("created_at", Float),
    Column("finished_at", Float),
    CheckConstraint("state IN ('queued', 'running', 'done', 'failed', 'cancelled')"),
    Index("jobs_by_kind", "project_id", "kind"),
)

# Deleted projects that are not backed up yet, and so must not be purged.
deletions = Table(
    "deletions",
    metadata,
    owner("project_id", "projects", primary_key=True),
    required("name", Text),
    required("backup", Text),
)
