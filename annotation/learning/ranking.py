"""Putting a project's open sentences in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from annotation.learning import model_versions
from annotation.learning.bases import Base, base_of
from annotation.learning.encoding import encode_ahead, unencoded
from annotation.learning.forecasting import forecast_for
from annotation.project_state import fits_trees, has_base, ranking_is_behind
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import queue
from db.labels.annotations import last_id
from db.labels.progress import fixed_sample
from db.learning import forecasts, models, rankings
from db.packing import stable_hash
from db.predictions import suggestions
from db.records import Job, Project, QueueEntry, Ranking, StoredSentence
from db.texts import sentences
from rncrf.active.ranking import COLD_START_CANDIDATES, EASED_IN, MAXIMUM_CANDIDATES, Pick, rank
from rncrf.active.stopping import SAMPLE_SIZE
from rncrf.active.strategies import DEFAULT_STRATEGY, RANDOM, token_doubt
from rncrf.errors import UnavailableError
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Label, Labels
from rncrf.text.languages import ENGLISH

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

RANKED = 5000
"""Beyond this many, the queue goes on in random order until the next ranking."""
TEST_EVERY = 10
"""While test sentences lack labels, one place in this many goes to them."""
ROTATED_SHARE = 0.1
"""The part of a large pool's candidates that each new model sees for the first time."""
WRITTEN_AT_ONCE = 1000
FIRST_CANDIDATES = 64
"""The most that are encoded while somebody waits for the ranking."""
MOST_ADDED = 1024
"""Encoding is slow, so the worker takes in the pool in steps, and ranks after each."""
GAVE_WAY = "gave way"
"""The result of a job that stopped for a more urgent one, and is to be asked for again."""


@dataclass(frozen=True, slots=True)
class Ranker:
    """A model with the labels that it may suggest. `turn` rotates a large pool."""

    model: Model | None = None
    ready: frozenset[Label] = frozenset()
    turn: int = 0
    base: Base | None = None
    """Set if the model is the project's base, and not yet one of its own."""


def write_ranking(
    workspace: Workspace,
    project: Project,
    ranker: Ranker,
    progress: Progress = silent,
    reach: int = MAXIMUM_CANDIDATES,
    *,
    in_a_hurry: bool = False,
) -> int:
    """Store a ranking that is not in use yet, and return its id. `reach` limits the candidates.

    In a hurry, it leaves all but a few of those that are not encoded to a later ranking.
    """
    assessing = bool(ranker.model and ranker.ready)
    limit = min(reach, MAXIMUM_CANDIDATES) if assessing else COLD_START_CANDIDATES
    with workspace.database.read() as connection:
        counts = sentences.counts(connection, project, "train")
        keys = _candidates(connection, project, ranker, limit)
        on_screen = rankings.leased(connection, project)
        pool = list(sentences.by_keys(connection, project, [*keys[:limit], *on_screen]).values())
        tests = queue.open_at_random(connection, project, "test", RANKED // TEST_EVERY)
    put_off: set[int] = set()
    if in_a_hurry and ranker.model and assessing:
        slow = unencoded(ranker.model, [stored.sentence for stored in pool])
        put_off = {pool[index].key for index in slow[FIRST_CANDIDATES:]}.difference(on_screen)
        pool = [stored for stored in pool if stored.key not in put_off]
    growing = assessing and limit < min(MAXIMUM_CANDIDATES, len(keys))
    settings = project.settings
    picks = rank(
        [stored.sentence for stored in pool],
        ranker.model,
        ranker.ready,
        strategy=settings.strategy or DEFAULT_STRATEGY,
        # The forecast needs them all, unless the head is itself a random sample.
        count=len(pool) if assessing and settings.strategy != RANDOM else RANKED,
        seed=stable_hash(ranker.turn, project.label_revision),
        parts=settings.parts,
        easing_in=has_base(project) and counts.complete < EASED_IN,
        progress=progress,
    )
    picked = [_entry(pool[pick.index], pick, ranker.ready) for pick in picks[:RANKED]]
    with workspace.database.read() as connection:
        last_annotation, forecast = last_id(connection), None
        if ranker.model and assessing:
            in_order = [(pool[pick.index], pick) for pick in picks]
            forecast = forecast_for(connection, project, ranker.model, ranker.ready, in_order)
    entries = enumerate(_with_tests(picked, tests))
    with workspace.database.write() as connection:
        base = ranker.base
        ranking_id = rankings.begin(
            connection,
            project,
            workspace.clock(),
            source_id=suggestions.source_named(connection, project, "base", base.name)
            if base
            else None,
            candidates=limit if assessing and len(keys) > limit else len(keys) * assessing,
            partial=growing or bool(put_off),
        )
        if forecast:
            forecasts.store(connection, ranking_id, forecast, last_annotation)
    while chunk := list(islice(entries, WRITTEN_AT_ONCE)):
        with workspace.database.write() as connection:
            rankings.add_entries(connection, ranking_id, chunk)
    return ranking_id


def _candidates(connection: Connection, project: Project, ranker: Ranker, limit: int) -> list[int]:
    """Return one more than `limit`, if there are more. Only a full pool is rotated."""
    start = 0.0
    if not (ranker.model and ranker.ready and limit < MAXIMUM_CANDIDATES):
        total = max(sentences.counts(connection, project, "train").sentences, 1)
        start = (ranker.turn * ROTATED_SHARE * limit / total) % 1
    return queue.open_at_random(connection, project, "train", limit + 1, start)


def present_reach(project: Project, ranking: Ranking | None) -> int:
    """Return how many candidates have been encoded, or else a first few."""
    encoded = ranking.candidates if ranking and fits_trees(project, ranking) else 0
    return max(encoded, FIRST_CANDIDATES)


def switch_ranking(
    connection: Connection, ranked_as: Project, ranking_id: int, model_id: int | None
) -> None:
    """Make the model and its ranking active together."""
    project = projects.get(connection, ranked_as.id)
    rankings.set_model(connection, ranking_id, model_id)
    projects.activate(connection, project.id, model_id, ranking_id)
    if project.settings != ranked_as.settings:
        rankings.outdate(connection, ranking_id)
    if project.ranking_id is not None:
        rankings.remove(connection, project.ranking_id)


def run_ranking(workspace: Workspace, job: Job, progress: Progress) -> str | None:
    """Bring more sentences, or new settings, into the queue without a retrain."""
    with workspace.database.read() as connection:
        project = projects.get(connection, job.project_id)
        ranking = rankings.active(connection, project)
    reach = present_reach(project, ranking)
    ranker = _ranker(workspace, project, progress)
    if ranking and ranking.candidates and fits_trees(project, ranking):
        reach = min(reach + min(3 * reach, MOST_ADDED), MAXIMUM_CANDIDATES)
        if not _encode_candidates(workspace, project, ranker, reach, progress):
            return GAVE_WAY
    rerank(workspace, project, ranker, progress, reach)
    return None


def _encode_candidates(
    workspace: Workspace, project: Project, ranker: Ranker, reach: int, progress: Progress
) -> bool:
    """Also as many of the test sentences and the fixed sample, which every retrain reads."""
    if ranker.model is None or not ranker.ready:
        return True
    with workspace.database.read() as connection:
        keys = _candidates(connection, project, ranker, reach)[:reach]
        stored = [*sentences.by_keys(connection, project, keys).values()]
        stored += islice(sentences.labelled(connection, project, "test"), reach)
        sample = fixed_sample(connection, project, min(reach, SAMPLE_SIZE), of=MAXIMUM_CANDIDATES)
    wanted = [*(one.sentence for one in stored), *sample]
    return encode_ahead(workspace, ranker.model, wanted, progress)


def rank_with_base(workspace: Workspace, project_id: int, progress: Progress = silent) -> None:
    """Do what a worker would for a project that has a base and no model, if that is due."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        behind = ranking_is_behind(project, rankings.active(connection, project))
    if behind and has_base(project) and project.model_id is None:
        rerank(workspace, project, _ranker(workspace, project, progress), progress)


def rank_without_model(workspace: Workspace, project_id: int) -> None:
    """Give the cold-start order to a project that has no base, and no model for its trees."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        version = models.active(connection, project)
    if not has_base(project) and not (version and fits_trees(project, version)):
        rerank(workspace, project, Ranker())


def rerank(
    workspace: Workspace,
    project: Project,
    ranker: Ranker,
    progress: Progress = silent,
    reach: int = MAXIMUM_CANDIDATES,
) -> None:
    """Rank again, unless the model, the trees or the base change meanwhile."""

    def ranked_for(state: Project) -> tuple[object, ...]:
        return state.model_id, state.parse_revision, state.settings.start_from

    ranking_id = write_ranking(workspace, project, ranker, progress, reach)
    with workspace.database.write() as connection:
        if ranked_for(projects.get(connection, project.id)) == ranked_for(project):
            switch_ranking(connection, project, ranking_id, project.model_id)
            if ranker.base or ranker.model is None:
                rankings.set_model(connection, ranking_id, None)
        else:
            rankings.remove(connection, ranking_id)


def _ranker(workspace: Workspace, project: Project, progress: Progress) -> Ranker:
    with workspace.database.read() as connection:
        version = models.active(connection, project)
    if version and fits_trees(project, version):
        return Ranker(model_versions.load(workspace, version), version.ready, version.version)
    if (base := base_of(workspace, project)) is None:
        return Ranker()
    progress(f"Loading {base.name}", None)
    try:
        model = base.load_live(workspace, project, version, progress)
    except UnavailableError:
        if base.folder or project.settings.language == ENGLISH:
            raise
        # The offline starter reads only English. The first retrain reports the missing encoder.
        return Ranker()
    return Ranker(model, frozenset(model.record.labels), base=base)


def _entry(stored: StoredSentence, pick: Pick, ready: frozenset[Label]) -> QueueEntry:
    found = pick.assessment
    if found is None:
        return QueueEntry(stored.key, pick.reason)
    suggested = Labels(found.spans, ready - stored.sentence.labels.covers, found.quads)
    doubt = tuple(token_doubt(found).astype(float).round(3).tolist())
    return QueueEntry(stored.key, pick.reason, pick.uncertainty, suggested, doubt)


def _with_tests(entries: Sequence[QueueEntry], test_keys: Sequence[int]) -> Iterator[QueueEntry]:
    tests = (QueueEntry(key, "test") for key in test_keys)
    for place, entry in enumerate(entries):
        # Half-way through each ten, as the next retrain may come before their end.
        if place % (TEST_EVERY - 1) == TEST_EVERY // 2:
            yield from islice(tests, 1)
        yield entry
    yield from tests
