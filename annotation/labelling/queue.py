"""Handing out sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

from annotation.accounts.roles import require_annotator, require_researcher
from annotation.labelling.tasks import Task, queued_tasks
from annotation.learning.outlook import Outlook, read_outlook
from annotation.workspace import Workspace
from db import projects
from db.labels import annotations, audits, queue, team, wanted
from db.learning import rankings
from db.records import Counts, Person, Project, QueueEntry, Split, StoredSentence
from db.texts import sentences

LEASE_SECONDS = 600
# A browser may already be showing a prefetched sentence that a new ranking has dropped.
GRACE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Standing:
    """How far the project and one person have got."""

    counts: Counts
    mine: int
    skipped: int
    excluded: bool
    """Whether the person's work does not count in this project."""
    outlook: Outlook


def next_tasks(
    workspace: Workspace, project_id: int, person: Person, count: int, keep: Sequence[int] = ()
) -> list[Task]:
    """Lease and return the person's next sentences; asking again renews the leases.

    The keys in `keep` (what is on screen) stay first while they are open. The rest follows the
    latest ranking, so it may change between calls.
    """
    require_annotator(workspace, person)
    with workspace.database.write() as connection:
        now = workspace.clock()
        project = projects.get(connection, project_id)
        free = queue.FreeSentences(connection, project, person.id, now)
        to_audit = audits.free_for(connection, project, person.id, now)
        still_free = {*to_audit, *(free.still_free(keep) if keep else ())}
        chosen = dict.fromkeys(key for key in keep if key in still_free)
        for source in (
            lambda _count: to_audit,
            lambda _count: free.still_free(wanted.keys(connection, project)),
            free.awaiting_another_annotator,
            partial(_next_to_learn_from, free, project, keep),
        ):
            if len(chosen) < count:
                chosen |= dict.fromkeys(source(count))
        keys = list(chosen)[:count]
        queue.hold(connection, project, person.id, keys, now + LEASE_SECONDS, now + GRACE_SECONDS)
    with workspace.database.read() as connection:
        return queued_tasks(connection, projects.get(connection, project_id), person.id, keys)


def _next_to_learn_from(
    free: queue.FreeSentences, project: Project, in_hand: Sequence[int], count: int
) -> list[int]:
    keys = free.in_ranking(count)
    for split in get_args(Split):
        if len(set(keys)) < count:
            keys += free.at_random(split, count)
    if project.settings.whole_reviews:
        return free.by_review([*free.last_saved(), *in_hand, *keys], count)
    return keys


def skip(
    workspace: Workspace, project_id: int, person: Person, key: int, text: str | None = None
) -> None:
    """Pass the sentence on to others, if it is still the one with that text. Safe to repeat."""
    require_annotator(workspace, person)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        stored = sentences.by_keys(connection, project, [key]).get(key)
        if stored and text in (None, stored.sentence.text):
            queue.skip(connection, project, person.id, key)
            queue.release(connection, person.id, key)


def bring_back_skipped(workspace: Workspace, project_id: int, person: Person) -> None:
    require_annotator(workspace, person)
    with workspace.database.write() as connection:
        queue.unskip(connection, projects.get(connection, project_id), person.id)


def standing(workspace: Workspace, project_id: int, person: Person) -> Standing:
    require_annotator(workspace, person)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        return Standing(
            counts=sentences.counts(connection, project),
            mine=annotations.count_labelled_by(connection, project, person.id),
            skipped=queue.count_skipped(connection, project, person.id),
            excluded=person.id in team.excluded_people(connection, project),
            outlook=read_outlook(connection, project),
        )


def head(
    workspace: Workspace, project_id: int, actor: Person | None, count: int
) -> list[tuple[StoredSentence, QueueEntry]]:
    """Return the training sentences at the head of the queue, taking no lease."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        to_audit = audits.sample(connection, project).unlabelled
        keys = [*dict.fromkeys([*to_audit, *queue.ranked_head(connection, project, count)])]
        if len(keys) < count:
            keys += queue.open_at_random(connection, project, "train", count)
        keys = list(dict.fromkeys(keys))[:count]
        found = sentences.by_keys(connection, project, keys)
        entries = rankings.entries(connection, project, keys)
    entries |= {key: QueueEntry(key, "audit") for key in to_audit}
    return [(found[key], entries.get(key, QueueEntry(key, "random"))) for key in keys]
