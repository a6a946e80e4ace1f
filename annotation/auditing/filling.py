"""The finished dataset: people's labels where there are any, and a model's elsewhere."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Final

from annotation.auditing.report import Report, frozen_among, read_report
from annotation.current_labels import refresh_stale
from annotation.learning import model_versions
from annotation.learning.bases import base_of
from annotation.learning.predicting import with_its_trees
from annotation.project_state import awaits_trees
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.labels import audits
from db.labels.audits import Frozen
from db.learning import models
from db.records import ModelVersion, Project
from db.texts import sentences
from rncrf.active.filling import Scope, completed, fill_in
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Labels

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

PREDICTED_AT_ONCE: Final = 512


@dataclass(frozen=True, slots=True)
class Predictions:
    """What one model makes of every training sentence that lacks something."""

    model: str
    scope: Scope
    sentences: Sequence[Frozen]


@dataclass(frozen=True, slots=True)
class Fill:
    model: str
    """Its name, as it stands in a sentence."""
    labels: Mapping[int, Labels]
    """By key, the whole labels of each sentence that the model had a hand in."""
    held_back: frozenset[int] = frozenset()
    """The sentences that an audit waits for. Nobody may see what the model makes of those."""
    report: Report | None = None

    @property
    def notes(self) -> list[str]:
        """What a reader of the dataset should know."""
        found = [f"{counted(len(self.labels), 'sentence')} filled in by {self.model}."]
        if self.report is None:
            found.append("No audit has measured how good those are.")
        elif self.held_back:
            found.append(
                f"Not filled in, so that the audit stays blind: {len(self.held_back):,} that it "
                "still waits for."
            )
        elif self.report.ended_because:
            found.append(self.report.standing)
        for measure, each in self.report.estimates.items() if self.report else ():
            f1 = each.f1
            found.append(
                f"Audited {measure.lower()} F1: {f1.value:.1f} ({f1.low:.1f} to {f1.high:.1f})."
            )
        return found


def fill(workspace: Workspace, project_id: int, progress: Progress = silent) -> Fill:
    """While an audit stands, use the predictions that it measures. Otherwise this needs torch."""
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        report = read_report(connection, project)
        waiting = frozenset(audits.unanswered(connection, project))
        if report and report.state != "ended":
            current = audits.training_labels(connection, project)
            lacking = {
                key: one.labels
                for key, one in frozen_among(connection, project, report.audit, current).items()
                if not report.audit.scope.is_met_by(current[key])
            }
            labels = {
                key: completed(current[key], lacking[key]) for key in lacking.keys() - waiting
            }
            return Fill(report.audit.model, labels, waiting.intersection(lacking), report)
    predictions = predict(workspace, project_id, progress)
    labels = {one.key: one.labels for one in predictions.sentences}
    # An audit that has ended can stand again, as when a file is removed.
    held_back = waiting.intersection(labels)
    labels = {key: labels[key] for key in labels.keys() - held_back}
    return Fill(predictions.model, labels, held_back, report)


def predict(workspace: Workspace, project_id: int, progress: Progress = silent) -> Predictions:
    """Fill in with the model in use, or else with the base. It imports torch."""
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        version = models.in_use(connection, project)
        current = audits.training_labels(connection, project)
    if awaits_trees(project):
        raise RncrfError(f'"{project.name}" is still being parsed. Try again when that is done.')
    progress("Loading the model", None)
    name, model = _model_for(workspace, project, version, progress)
    ready = version.ready if version else frozenset(model.record.labels)
    if not ready:
        raise _too_early(project)
    scope = Scope(ready, project.settings.parts.intersection(model.heads))
    keys = [key for key, labels in current.items() if not scope.is_met_by(labels)]
    own_categories = {one.name: one.name for one in project.settings.categories}
    own_categories |= project.settings.renamed

    found = []
    for first in range(0, len(keys), PREDICTED_AT_ONCE):
        progress(f"Filled in {first:,} of {len(keys):,} sentences", first / len(keys))
        with workspace.database.read() as connection:
            chunk = sentences.by_keys(connection, project, keys[first : first + PREDICTED_AT_ONCE])
        parsed = [one.sentence for one in chunk.values()]
        if version:
            trees = with_its_trees(model, version, project, parsed)
            parsed = [replace(one, tokens=s.tokens) for one, s in zip(parsed, trees, strict=True)]
        for key, sentence, labels in zip(chunk, parsed, fill_in(model, parsed, scope), strict=True):
            # A base may know categories that the project does not have.
            labels = labels.with_categories(own_categories.get)
            found.append(Frozen(key, labels, Scope.of(sentence.labels), None))
    return Predictions(name, scope, found)


def _model_for(
    workspace: Workspace, project: Project, version: ModelVersion | None, progress: Progress
) -> tuple[str, Model]:
    if version:
        return f"model {version.version}", model_versions.load(workspace, version)
    if base := base_of(workspace, project):
        return base.name, base.load_live(workspace, project, None, progress)
    raise _too_early(project)


def _too_early(project: Project) -> RncrfError:
    return RncrfError(
        f'"{project.name}" has no model that can fill in sentences yet. Label some more, then '
        "press Retrain or run `rncrf train`."
    )
