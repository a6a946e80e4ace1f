"""From a project's labels to its next model and ranking."""

import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotation.current_labels import refresh_stale
from annotation.learning import model_versions
from annotation.learning.learning_curve import figures_for
from annotation.learning.ranking import rerank, switch_ranking, write_ranking
from annotation.learning.training_options import TrainOptions, settings_for
from annotation.project_state import LIVE_PRESETS, fits_trees, may_become_active, may_start_warm
from annotation.workspace import Workspace
from db import annotations, models, projects, rankings, sentences
from db.records import Job, ModelVersion, Project
from rncrf.active.ranking import ready_labels
from rncrf.active.retraining import retrain
from rncrf.errors import RncrfError, UnavailableError
from rncrf.progress import Progress, silent
from rncrf.scoring import score
from rncrf.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model


@dataclass(frozen=True, slots=True)
class _Snapshot:
    """A project at one moment, as far as training needs it."""

    project: Project
    active: ModelVersion | None
    last_annotation: int
    labelled: list[Sentence]
    development: list[int]
    test: list[Sentence]


class NothingToLearnError(RncrfError):
    """No training sentence has a span yet."""


def train_project(
    workspace: Workspace, project_id: int, options: TrainOptions, progress: Progress = silent
) -> tuple[ModelVersion, bool]:
    """Train, evaluate and rank, and return the new version and whether it became active.

    Nothing changes until the last transaction, so a failed or cancelled run leaves no trace.
    """
    started = time.monotonic()
    progress("Reading the labels", None)
    snapshot = _take_snapshot(workspace, project_id)
    project = snapshot.project
    model, stand_in = _fit(workspace, snapshot, options, progress)
    ready = ready_labels(snapshot.labelled)
    figures = _figures(workspace, snapshot, model, progress)
    turn = snapshot.active.version + 1 if snapshot.active else 1
    ranking_id = write_ranking(workspace, project, model, ready, turn, progress)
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
            "stand_ins": {"parser": project.parser_stand_in, "preset": stand_in},
        }
        model.save(folder, provenance=provenance)
        progress("Saving the model", None)
        version, activated = _record(
            workspace,
            project_id,
            ranking_id,
            ModelVersion(
                folder=folder.relative_to(workspace.folder).as_posix(),
                preset=preset,
                stand_in=stand_in,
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
    options = TrainOptions(**job.arguments)
    try:
        version, activated = train_project(workspace, job.project_id, options, progress)
    except NothingToLearnError:
        if options.automatic:
            return None
        raise
    return {"version": version.version, "activated": activated}


def run_ranking(workspace: Workspace, job: Job, progress: Progress) -> None:
    """Bring new sentences, or a new strategy, into the queue without a retrain."""
    with workspace.database.read() as connection:
        project = projects.get(connection, job.project_id)
        version = models.active(connection, project)
    model = None
    if version and fits_trees(project, version):
        model = model_versions.load(workspace, version)
    rerank(workspace, project, model, progress)


def _take_snapshot(workspace: Workspace, project_id: int) -> _Snapshot:
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        trainable = list(sentences.trainable(connection, project))
        biased = annotations.chosen_on_purpose(connection, project)
        snapshot = _Snapshot(
            project,
            models.active(connection, project),
            annotations.last_id(connection),
            [stored.sentence for stored in trainable],
            [index for index, stored in enumerate(trainable) if stored.key not in biased],
            [stored.sentence for stored in sentences.labelled(connection, project, "test")],
        )
    with workspace.database.write() as connection:
        projects.note_attempt(connection, project_id, project.label_revision)
    if not any(sentence.labels.spans for sentence in snapshot.labelled):
        raise NothingToLearnError(
            f'No training sentence in "{project.name}" has a span yet. Label or import some first.'
        )
    return snapshot


def _fit(
    workspace: Workspace, snapshot: _Snapshot, options: TrainOptions, progress: Progress
) -> "tuple[Model, bool]":
    """Return the model, and whether it is `offline` for want of the encoder."""
    project, active = snapshot.project, snapshot.active
    parent = _parent(workspace, snapshot) if options.warm else None

    def fit(preset: str) -> "Model":
        return retrain(
            snapshot.labelled,
            settings_for(workspace, project, preset, options),
            parser=project.parser or "none",
            seed=options.seed,
            parent=parent,
            cache=workspace.cache,
            progress=progress,
            development=snapshot.development,
        )

    if named := options.preset or project.settings.preset:
        return fit(named), False
    if active and active.preset == "offline" and options.automatic:
        return fit("offline"), active.stand_in
    try:
        return fit("default"), False
    except UnavailableError:
        if options.encoder or (active and active.preset == "default"):
            raise
        return fit("offline"), True


def _parent(workspace: Workspace, snapshot: _Snapshot) -> "Model | None":
    """Return the active model, unless it learnt from other trees or from excluded work."""
    project, active = snapshot.project, snapshot.active
    if active is None or not may_start_warm(project, active):
        return None
    try:
        return model_versions.load(workspace, active)
    except RncrfError:
        return None  # A damaged folder costs one cold fit.


def _figures(
    workspace: Workspace, snapshot: _Snapshot, model: "Model", progress: Progress
) -> dict[str, Any]:
    test = snapshot.test
    predicted = model.predict(test, progress=progress) if test else []
    scores = score([sentence.labels for sentence in test], predicted)
    return {
        "test": {label: asdict(counts) for label, counts in scores.items()},
        "losses": list(model.record.losses),
        "progress": figures_for(
            workspace,
            snapshot.project.id,
            model,
            labelled=snapshot.labelled,
            test=test,
            predicted=predicted,
        ),
    }


def _record(
    workspace: Workspace, project_id: int, ranking_id: int, new: ModelVersion
) -> tuple[ModelVersion, bool]:
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        active = models.active(connection, project)
        version = models.add(connection, project, new)
        activated = may_become_active(project, new, active)
        if not fits_trees(project, new):
            # Its labels are still to be learnt, so they count towards the next retrain again.
            projects.note_attempt(connection, project_id, active.label_revision if active else 0)
        if activated:
            switch_ranking(connection, project, ranking_id, version.id)
        else:
            rankings.remove(connection, ranking_id)
    return version, activated


def _discard(workspace: Workspace, project_id: int, folder: Path, ranking_id: int) -> None:
    """Remove a run's leavings. What a full disk keeps it from removing, the worker does later."""
    with suppress(RncrfError), workspace.database.write() as connection:
        # Ctrl-C can land just after the commit.
        if projects.get(connection, project_id).ranking_id != ranking_id:
            shutil.rmtree(folder, ignore_errors=True)
            rankings.remove(connection, ranking_id)
