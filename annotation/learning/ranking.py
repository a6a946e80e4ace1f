"""Putting a project's open sentences in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from annotation.project_state import fits_trees
from annotation.workspace import Workspace
from db import models, projects, queue, rankings, sentences
from db.database import Connection
from db.packing import stable_hash
from db.records import Project, QueueEntry
from rncrf.active.ranking import COLD_START_CANDIDATES, MAXIMUM_CANDIDATES, Pick, rank
from rncrf.active.strategies import DEFAULT_STRATEGY, token_doubt
from rncrf.progress import Progress, silent
from rncrf.spans import Label

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

RANKED = 5000
"""Beyond this many, the queue goes on in random order until the next ranking."""
TEST_EVERY = 10
"""While test sentences lack labels, one place in this many goes to them."""
ROTATED_SHARE = 0.1
"""The part of a large pool's candidates that each new model sees for the first time."""
WRITTEN_AT_ONCE = 1000


def write_ranking(
    workspace: Workspace,
    project: Project,
    model: Model | None,
    ready: frozenset[Label],
    turn: int,
    progress: Progress = silent,
) -> int:
    """Store a ranking that is not in use yet, and return its id. `turn` rotates a large pool."""
    limit = MAXIMUM_CANDIDATES if model and ready else COLD_START_CANDIDATES
    with workspace.database.read() as connection:
        size = sentences.counts(connection, project, "train").sentences
        start = (turn * ROTATED_SHARE * limit / max(size, 1)) % 1
        keys = queue.open_at_random(connection, project, "train", limit, start)
        pool = list(sentences.by_keys(connection, project, keys).values())
        tests = queue.open_at_random(connection, project, "test", RANKED // TEST_EVERY)
    picks = rank(
        [stored.sentence for stored in pool],
        model,
        ready,
        strategy=project.settings.strategy or DEFAULT_STRATEGY,
        count=RANKED,
        seed=stable_hash(turn, project.label_revision),
        progress=progress,
    )
    entries = enumerate(_with_tests([_entry(pool[pick.index].key, pick) for pick in picks], tests))
    with workspace.database.write() as connection:
        ranking_id = rankings.begin(connection, project, workspace.clock())
    while chunk := list(islice(entries, WRITTEN_AT_ONCE)):
        with workspace.database.write() as connection:
            rankings.add_entries(connection, ranking_id, chunk)
    return ranking_id


def switch_ranking(
    connection: Connection, project: Project, ranking_id: int, model_id: int | None
) -> None:
    """Make the model and its ranking active together."""
    rankings.set_model(connection, ranking_id, model_id)
    projects.activate(connection, project.id, model_id, ranking_id)
    if project.ranking_id is not None:
        rankings.remove(connection, project.ranking_id)


def rerank(
    workspace: Workspace,
    project: Project,
    model: Model | None,
    progress: Progress = silent,
) -> None:
    """Rank again with the active model, unless another takes its place meanwhile."""
    with workspace.database.read() as connection:
        version = models.active(connection, project)
    ready, turn = (version.ready, version.version) if version else (frozenset[Label](), 0)
    ranking_id = write_ranking(workspace, project, model, ready, turn, progress)
    with workspace.database.write() as connection:
        now = projects.get(connection, project.id)
        if (now.model_id, now.parse_revision) == (project.model_id, project.parse_revision):
            switch_ranking(connection, now, ranking_id, project.model_id)
        else:
            rankings.remove(connection, ranking_id)


def rank_without_model(workspace: Workspace, project_id: int) -> None:
    """Give the cold-start order to a project that has no model for its present trees."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        version = models.active(connection, project)
    if version is None or not fits_trees(project, version):
        rerank(workspace, project, None)


def _entry(key: int, pick: Pick) -> QueueEntry:
    if pick.assessment is None:
        return QueueEntry(key, pick.reason)
    doubt = tuple(token_doubt(pick.assessment).astype(float).round(3).tolist())
    return QueueEntry(key, pick.reason, pick.uncertainty, pick.assessment.spans, doubt)


def _with_tests(entries: Sequence[QueueEntry], test_keys: Sequence[int]) -> Iterator[QueueEntry]:
    tests = (QueueEntry(key, "test") for key in test_keys)
    for place, entry in enumerate(entries):
        # Half-way through each ten, as the next retrain may come before their end.
        if place % (TEST_EVERY - 1) == TEST_EVERY // 2:
            yield from islice(tests, 1)
        yield entry
    yield from tests
