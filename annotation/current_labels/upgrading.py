"""The part of the step to format 3 that needs the rule for labels, which `db` cannot import."""

from dataclasses import replace

from annotation.current_labels import resolve
from db import projects
from db.engine.database import Connection
from db.labels import annotations


def complete_old_fixes(connection: Connection) -> None:
    """Format 1 did not record what an edit started from. It was whatever counted before it."""
    for project in projects.listed(connection):
        keys = annotations.with_old_fixes(connection, project)
        for history in annotations.histories(connection, project, keys).values():
            for place, one in enumerate(history):
                if one.kind == "adjudication" and one.reason == "edit" and not one.is_fix:
                    before = resolve(history[:place])
                    annotations.store_started_from(connection, one.id, before)
                    history[place] = replace(one, started_from=before)
