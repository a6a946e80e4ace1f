"""The tables. A change here needs a step in `db.migrations.upgrading`."""

from db.schema import (
    accounts,
    audits,
    jobs,
    labels,
    learning,
    projects,
    sentences,
    suggestions,
    summaries,
)
from db.schema.columns import metadata

__all__ = [
    "TRIGGERS",
    "accounts",
    "audits",
    "jobs",
    "labels",
    "learning",
    "metadata",
    "projects",
    "sentences",
    "suggestions",
    "summaries",
]

TRIGGERS = (*sentences.TRIGGERS, *labels.TRIGGERS)
