"""The table of background jobs."""

from sqlalchemy import (
    JSON,
    CheckConstraint,
    Column,
    Float,
    Index,
    Text,
)

from db.schema.columns import counter, numbered, owner, required, switch

jobs = numbered(
    "jobs",
    owner("project_id", "projects"),
    required("kind", Text),
    required("arguments", JSON),
    required("state", Text, server_default="queued", index=True),
    required("stage", Text, server_default=""),
    Column("progress", Float),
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
