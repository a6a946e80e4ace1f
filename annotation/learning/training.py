"""From a project's labels to its next model and ranking."""

import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from annotation.accounts.roles import OPERATOR
from annotation.current_labels import refresh_stale
from annotation.job_arguments import arguments_of
from annotation.learning import model_versions
from annotation.learning.bases import Base, base_of, find_base
from annotation.learning.comparing import request_comparison
from annotation.learning.learning_curve import FIGURES_KEY, figures_for
from annotation.learning.ranking import Ranker, present_reach, switch_ranking, write_ranking
from annotation.learning.training_options import TrainOptions, settings_for
from annotation.notices import FALLBACK_NOTICE, parser_notice
from annotation.project_state import LIVE_PRESETS, may_become_active, may_start_warm
from annotation.projects.catalogue import status
from annotation.workspace import Workspace
from db import projects
from db.labels import annotations
from db.learning import models, rankings
from db.records import Job, ModelVersion, Project, Ranking
from db.texts import sentences
from rncrf.active.learner import Learner
from rncrf.active.ranking import MAXIMUM_CANDIDATES, ready_labels
from rncrf.errors import RncrfError, UnavailableError
from rncrf.metrics.scoring import score_labels
from rncrf.model.record import FINE_TUNING
from rncrf.model.settings import FROZEN_PRESETS
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Label
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model


@dataclass(frozen=True, slots=True)
class _Snapshot:
    """A project at one moment, as far as training needs it."""

    project: Project
    active: ModelVersion | None
    ranking: Ranking | None
    last_annotation: int
    labelled: list[Sentence]
    development: list[int]
    test: list[Sentence]


class _Preset(NamedTuple):
    name: str
    is_fallback: bool = False
    """Whether it is `offline` for want of the encoder."""


class _Fitted(NamedTuple):
    model: "Model"
    ready: frozenset[Label]
    base: str | None
    is_fallback: bool


class NothingToLearnError(RncrfError):
    """No training sentence has a span yet."""


def train_project(
    workspace: Workspace,
    project_id: int,
    options: TrainOptions,
    progress: Progress = silent,
    *,
    live: bool = False,
) -> tuple[ModelVersion, bool]:
    """Train, evaluate and rank, and return the new version and whether it became active.

    Nothing changes until the last transaction, so a failed or cancelled run leaves no trace.
    A `live` run ranks what is already encoded, and leaves the rest of the pool to the worker.
    """
    started = time.monotonic()
    progress("Reading the labels", None)
    snapshot = _take_snapshot(workspace, project_id)
    project = snapshot.project
    try:
        model, ready, base, is_fallback = _fit(workspace, snapshot, options, progress)
    except Exception:
        # Not tried again until more labels have come. A cancelled run postpones nothing.
        if not options.final:
            with suppress(RncrfError), workspace.database.write() as connection:
                projects.note_attempt(connection, project_id, project.label_revision)
        raise
    aside = options.final and snapshot.active is not None
    live = live or options.automatic
    figures = _figures(workspace, snapshot, model, aside, live, progress)
    ranking_id = None if aside else _rank(workspace, snapshot, model, ready, live, progress)
    folder = workspace.project_folder(project.id, "models") / uuid.uuid4().hex[:12]
    warm = model.record.warm_rounds > 0
    preset = model.record.settings.preset
    try:
        provenance = {
            "project": project.name,
            "parent": snapshot.active.version if snapshot.active and warm else None,
            "label_revision": project.label_revision,
            "last_annotation": snapshot.last_annotation,
            "parse_revision": project.parse_revision,
            "base": base,
            "notices": list(
                filter(None, [parser_notice(project), is_fallback and FALLBACK_NOTICE])
            ),
        }
        model.save(folder, provenance=provenance)
        progress("Saving the model", None)
        version, activated = _record(
            workspace,
            project,
            ranking_id,
            options,
            ModelVersion(
                folder=folder.relative_to(workspace.folder).as_posix(),
                preset=preset,
                is_fallback=is_fallback,
                base=base,
                label_revision=project.label_revision,
                parse_revision=project.parse_revision,
                sentences=len(snapshot.labelled),
                tokens=sum(len(sentence.tokens) for sentence in snapshot.labelled),
                ready=ready,
                warm=warm,
                seconds=time.monotonic() - started,
                figures=figures,
                created_at=workspace.clock(),
                # It took long, and the next automatic retrain will take its place.
                pinned=preset not in LIVE_PRESETS,
            ),
        )
    except BaseException:
        _discard(workspace, project_id, folder, ranking_id)
        raise
    model_versions.hold_in_memory(folder, model)
    model_versions.prune(workspace, project_id)
    return version, activated


def run_training(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any] | None:
    """A slow preset's model is then compared with the one that ranked the queue."""
    options = arguments_of(job, TrainOptions)
    before = status(workspace, job.project_id).model if job.kind == "train" else None
    try:
        version, activated = train_project(
            workspace, job.project_id, options, progress, live=job.kind == "retrain"
        )
    except NothingToLearnError:
        if options.automatic:
            return None
        raise
    if before:
        now = status(workspace, job.project_id)
        if (rival := before if activated else now.model) and any(now.test.labelled.values()):
            request_comparison(workspace, job.project_id, OPERATOR, version, rival)
    return {"version": version.version, "activated": activated}


def _take_snapshot(workspace: Workspace, project_id: int) -> _Snapshot:
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        trainable = list(sentences.trainable(connection, project))
        biased = annotations.chosen_on_purpose(connection, project)
        snapshot = _Snapshot(
            project,
            models.active(connection, project),
            rankings.active(connection, project),
            annotations.last_id(connection),
            [stored.sentence for stored in trainable],
            [index for index, stored in enumerate(trainable) if stored.key not in biased],
            [stored.sentence for stored in sentences.labelled(connection, project, "test")],
        )
    return snapshot


def _fit(
    workspace: Workspace, snapshot: _Snapshot, options: TrainOptions, progress: Progress
) -> _Fitted:
    """Train with the wanted preset, or with its fallback if the encoder cannot be had."""
    project = snapshot.project
    if not any(sentence.labels.spans for sentence in snapshot.labelled):
        raise NothingToLearnError(
            f'No training sentence in "{project.name}" has a span yet. Label or import some first.'
        )
    base = _base(workspace, project, options)
    wanted, fallback = _presets(snapshot, options, base)
    try:
        return _fit_preset(workspace, snapshot, options, base, wanted, progress)
    except UnavailableError:
        if fallback is None:
            raise
        return _fit_preset(workspace, snapshot, options, base, fallback, progress)


def _presets(
    snapshot: _Snapshot, options: TrainOptions, base: Base | None
) -> tuple[_Preset, _Preset | None]:
    """Return the preset to train, and its fallback. What somebody named has none."""
    settings, active = snapshot.project.settings, snapshot.active
    if named := options.preset or settings.preset or (base and base.preset):
        return _Preset(named), None
    if active and active.preset == "offline" and options.automatic:
        # Only a retrain that somebody asks for tries the download again.
        return _Preset("offline", active.is_fallback), None
    if options.encoder or settings.encoder:
        return _Preset("default"), None
    if active and active.preset in FROZEN_PRESETS:
        # Its encoder may be the smaller one, which is then still here.
        return _Preset("default"), _Preset("fast")
    return _Preset("default"), _Preset("offline", is_fallback=True)


def _fit_preset(
    workspace: Workspace,
    snapshot: _Snapshot,
    options: TrainOptions,
    base: Base | None,
    preset: _Preset,
    progress: Progress,
) -> _Fitted:
    settings = settings_for(workspace, snapshot.project, preset.name, options)
    parser = snapshot.project.parser or "none"
    if base and not options.start_from and not base.suits(settings):
        base = None  # The starter is left off where it does not help, unless it was asked for.
    base_name = base.name if base else None
    learner = Learner(
        settings,
        parser,
        seed=options.seed,
        base=base.load(workspace, settings, parser, progress) if base else None,
        cache=workspace.cache,
        progress=progress,
    )
    parent = _parent(workspace, snapshot, base_name) if options.warm else None
    model = learner.retrain(snapshot.labelled, parent, snapshot.development)
    ready = ready_labels(snapshot.labelled, learner.base)
    return _Fitted(model, ready, base_name, preset.is_fallback)


def _base(workspace: Workspace, project: Project, options: TrainOptions) -> Base | None:
    """The project's base is for its own quick models, not for a run of another architecture."""
    if options.start_from:
        return find_base(workspace, options.start_from)
    return base_of(workspace, project) if options.is_quick else None


def _parent(workspace: Workspace, snapshot: _Snapshot, base: str | None) -> "Model | None":
    """Return the active model, if a warm retrain may go on from it."""
    project, active = snapshot.project, snapshot.active
    if active is None or not may_start_warm(project, active, base):
        return None
    try:
        return model_versions.load(workspace, active)
    except RncrfError:
        return None  # A damaged folder costs one cold fit.


def _rank(
    workspace: Workspace,
    snapshot: _Snapshot,
    model: "Model",
    ready: frozenset[Label],
    live: bool,
    progress: Progress,
) -> int:
    project = snapshot.project
    ranker = Ranker(model, ready, turn=snapshot.active.version + 1 if snapshot.active else 1)
    reach = present_reach(project, snapshot.ranking) if live else MAXIMUM_CANDIDATES
    return write_ranking(workspace, project, ranker, progress, reach, in_a_hurry=live)


def _figures(
    workspace: Workspace,
    snapshot: _Snapshot,
    model: "Model",
    aside: bool,
    live: bool,
    progress: Progress,
) -> dict[str, Any]:
    """A model that is set `aside` as the final one is no step of the learning curve."""
    test = snapshot.test
    predicted = model.label(test, progress)
    scores = score_labels([sentence.labels for sentence in test], predicted)
    tuned = model.record.provenance.get(FINE_TUNING)
    figures: dict[str, Any] = {
        **({FINE_TUNING: tuned} if tuned else {}),
        "test": {measure: asdict(counts) for measure, counts in scores.items()},
        "tainted": sum(model.has_learnt(test)),
        "losses": list(model.record.losses),
    }
    if not aside:
        figures[FIGURES_KEY] = figures_for(
            workspace,
            snapshot.project.id,
            model,
            labelled=snapshot.labelled,
            test=test,
            predicted=predicted,
            progress=progress,
            in_a_hurry=live,
        )
    return figures


def _record(
    workspace: Workspace,
    trained_as: Project,
    ranking_id: int | None,
    options: TrainOptions,
    new: ModelVersion,
) -> tuple[ModelVersion, bool]:
    with workspace.database.write() as connection:
        project = projects.get(connection, trained_as.id)
        activated = may_become_active(project, new, models.active(connection, project))
        version = models.add(connection, project, new)
        settings = project.settings
        if options.final:
            settings = replace(settings, final_model=version.version)
            projects.store_settings(connection, project.id, settings)
        if ranking_id is None:
            return version, False
        if not activated:
            rankings.remove(connection, ranking_id)
            return version, False
        if options.adopt:
            projects.store_settings(connection, project.id, replace(settings, preset=new.preset))
        projects.note_attempt(connection, project.id, new.label_revision)
        switch_ranking(connection, trained_as, ranking_id, version.id)
    return version, True


def _discard(workspace: Workspace, project_id: int, folder: Path, ranking_id: int | None) -> None:
    """Remove a run's leavings. What a full disk keeps it from removing, the worker does later."""
    with suppress(RncrfError), workspace.database.write() as connection:
        # Ctrl-C can land just after the commit.
        kept = models.listed(connection, projects.get(connection, project_id), kept=True)
        if all(model_versions.folder_of(workspace, one) != folder for one in kept):
            shutil.rmtree(folder, ignore_errors=True)
            if ranking_id is not None:
                rankings.remove(connection, ranking_id)
