"""The one place that decides a sentence's labels from its annotations."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Protocol

from annotation.current_labels.quads import resolve_quads
from annotation.current_labels.spans import resolve_spans
from db import projects
from db.engine.database import Connection, Database
from db.labels import annotations
from db.records import Annotation, Project
from rncrf.text.labels import Labels

REFRESHED_AT_ONCE = 500


class HasDatabase(Protocol):
    """A workspace, which itself needs this package to upgrade its database."""

    database: Database


def resolve(history: Iterable[Annotation]) -> Labels:
    """Return the labels that a history, oldest first, amounts to. `votes` has the rule."""
    counted = [annotation for annotation in history if not annotation.excluded]
    if not counted:
        return Labels()
    if len(counted) == 1 and counted[0].started_from is None and _stands_alone(counted[0].labels):
        return counted[0].labels
    return resolve_quads(counted, resolve_spans(counted))


def imported_labels(history: Iterable[Annotation]) -> Labels:
    """Return what the files alone say."""
    return resolve(annotation for annotation in history if annotation.kind == "import")


def own_labels(history: Iterable[Annotation], person_id: int) -> Labels:
    """Return a person's labels over the imported ones, with nobody else's."""
    return resolve(
        replace(annotation, excluded=False)
        for annotation in history
        if annotation.kind == "import" or annotation.person_id == person_id
    )


def by_person(history: Iterable[Annotation]) -> dict[str, list[Annotation]]:
    """Return, by name, the versions of each person who counts, as if they had marked it all.

    The given spans that they kept are then theirs, as they stood at the time.
    """
    found: dict[str, list[Annotation]] = {}
    for one in sorted(history, key=lambda one: one.author):
        if one.kind == "person" and not one.excluded:
            found.setdefault(one.author, []).append(
                replace(one, labels=one.whole, started_from=None)
            )
    return found


def refresh(connection: Connection, project: Project, keys: Collection[int]) -> None:
    """Store these sentences' current labels. Call it in the transaction that changed them."""
    if not keys:
        return
    project = projects.get(connection, project.id)
    histories = annotations.histories(connection, project, keys)
    revision = projects.count_label_changes(connection, project.id, len(keys))
    states = [(key, resolve(histories[key]), _count_people(histories[key])) for key in keys]
    annotations.store_current(connection, revision, states)


def refresh_stale(workspace: HasDatabase, project_id: int) -> None:
    """Refresh the sentences marked stale, in short transactions. Safe to interrupt and repeat."""
    while True:
        with workspace.database.read() as connection:
            project = projects.get(connection, project_id)
            keys = set(annotations.stale_keys(connection, project, REFRESHED_AT_ONCE))
        if not keys:
            return
        with workspace.database.write_part() as connection:
            refresh(connection, project, keys)
            annotations.clear_stale(connection, project, keys)


def _stands_alone(labels: Labels) -> bool:
    """A person's links can lead to given spans, which are not among theirs."""
    return len(labels.covers) == 2 or not labels.links


def _count_people(history: Iterable[Annotation]) -> int:
    return len({one.person_id for one in history if one.kind == "person" and not one.excluded})
