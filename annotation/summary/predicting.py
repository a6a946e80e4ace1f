"""Predicting what a project's summary lacks, outside the web process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Final

from annotation.current_labels import refresh_stale
from annotation.learning import model_versions
from annotation.learning.bases import THE_STARTER, base_of
from annotation.learning.predicting import with_its_trees
from annotation.summary.assembling import store_snapshot
from annotation.summary.freshness import tagger_of
from annotation.summary.mentions import is_complete, spans_of
from annotation.summary.snapshot import Facts
from annotation.workspace import Workspace
from db import projects
from db.learning import models
from db.predictions import suggestions, summaries
from db.records import Job, ModelVersion, Project
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.metrics.scoring import score_labels
from rncrf.starter.models import PRESETS, available_starter
from rncrf.system.progress import Progress, silent
from rncrf.text.column_polarity import with_column_polarity
from rncrf.text.labels import BOTH, PARTS, Labels, Quad, in_text_order
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

PREDICTED_AT_ONCE: Final = 256


def run_summary(workspace: Workspace, job: Job, progress: Progress) -> None:
    update_summary(workspace, job.project_id, progress)


def update_summary(workspace: Workspace, project_id: int, progress: Progress = silent) -> None:
    """Predict what the project's model has not seen, and store a snapshot. It resumes."""
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        version = models.in_use(connection, project)
    progress("Loading the model", None)
    taggers = _Taggers.load(workspace, project, version, progress)
    _predict_the_rest(workspace, taggers, progress)
    facts, unaided = taggers.facts(workspace, progress)
    store_snapshot(workspace, project_id, facts, unaided, progress)


def _predict_the_rest(workspace: Workspace, taggers: _Taggers, progress: Progress) -> None:
    project = taggers.project
    with workspace.database.read() as connection:
        keys = summaries.untagged(connection, project, taggers.tagger)
        total = max(sentences.counts(connection, project).sentences, len(keys))
    for first in range(0, len(keys), PREDICTED_AT_ONCE):
        done = total - len(keys) + first
        progress(f"Read {done:,} of {total:,} sentences", done / total)
        with workspace.database.read() as connection:
            chunk = sentences.by_keys(connection, project, keys[first : first + PREDICTED_AT_ONCE])
        needed = {
            k: one.sentence for k, one in chunk.items() if not is_complete(one.sentence.labels)
        }
        predicted = dict(
            zip(needed, map(_stored, taggers.complete([*needed.values()])), strict=True)
        )
        with workspace.database.write() as connection:
            # A file may have been taken back meanwhile.
            still = sentences.by_keys(connection, projects.get(connection, project.id), chunk)
            rows = ((key, chunk[key].revision, predicted.get(key, Labels())) for key in still)
            summaries.store_tagged(connection, project, taggers.tagger, rows)


@dataclass(frozen=True, slots=True)
class _Taggers:
    """The project's model or base, followed by the starter if that lacks a label or a head."""

    project: Project
    version: ModelVersion | None
    names: tuple[str, ...]
    models: tuple[Model, ...]

    @classmethod
    def load(
        cls,
        workspace: Workspace,
        project: Project,
        version: ModelVersion | None,
        progress: Progress,
    ) -> _Taggers:
        members: dict[str, Model] = {}
        if version:
            members[f"model {version.version}"] = model_versions.load(workspace, version)
        elif base := base_of(workspace, project):
            members[base.name] = base.load_live(workspace, project, None, progress)
        if not any(map(_says_everything, members.values())):
            try:
                folder = _starter_for(project, version, progress)
                members[THE_STARTER.name] = model_versions.load_folder(workspace, folder, progress)
            except RncrfError:
                if not members or project.settings.language == ENGLISH:
                    raise
        # Each sentence is read once, and its states would push labelling's out of the caches.
        forgetful = (replace(one, cache=None, keeps_states=False) for one in members.values())
        return cls(project, version, tuple(members), tuple(forgetful))

    @property
    def tagger(self) -> str:
        return f"{tagger_of(self.project)}, {self.models[0].record.settings.preset}"

    def complete(self, stored: Sequence[Sentence]) -> list[tuple[Labels, tuple[Quad, ...]]]:
        """Return each sentence's spans with the missing ones added, and the quads over them."""
        if self.version:
            stored = with_its_trees(self.models[0], self.version, self.project, stored)
        labels = [Labels(one.labels.spans, one.labels.covers) for one in stored]
        for model in self.models:
            given = [replace(one, labels=known) for one, known in zip(stored, labels, strict=True)]
            found = model.assess(given, parts=PARTS if model is self.models[-1] else ())
            labels = [
                Labels(
                    in_text_order(spans_of(known, Labels(one.spans))),
                    known.covers.union(model.record.labels),
                )
                for known, one in zip(labels, found, strict=True)
            ]
        quads = (
            with_column_polarity(Labels.from_quads(one.quads), sentence.columns).quads
            for one, sentence in zip(found, stored, strict=True)
        )
        return list(zip(labels, quads, strict=True))

    def facts(self, workspace: Workspace, progress: Progress) -> tuple[Facts, dict[int, Labels]]:
        """Also return what it makes of each labelled test sentence, unaided, by key."""
        with workspace.database.read() as connection:
            stored = list(sentences.labelled(connection, self.project, "test"))
        test = [one.sentence for one in stored]
        predicted: list[Labels] = []
        for first in range(0, len(test), PREDICTED_AT_ONCE):
            progress("Scoring the test sentences", first / len(test))
            bare = [
                replace(one, labels=Labels()) for one in test[first : first + PREDICTED_AT_ONCE]
            ]
            predicted += (
                Labels.from_quads(quads, labels.spans, BOTH, self.models[-1].heads)
                for labels, quads in self.complete(bare)
            )
        scores = score_labels([one.labels for one in test], predicted)
        source_id = None
        if self.version is None:
            with workspace.database.write() as connection:
                source_id = suggestions.source_named(
                    connection, self.project, "base", self.names[0]
                )
        has_own_model = bool(self.version or base_of(workspace, self.project))
        facts = Facts(
            tagger=tagger_of(self.project),
            name=" with ".join(self.names),
            model_id=self.version.id if self.version else None,
            source_id=source_id,
            scores={measure: asdict(score) for measure, score in scores.items()},
            tainted=sum(self.models[0].has_learnt(test)) if test else 0,
            can_be_audited=has_own_model and "polarities" in self.models[0].heads,
        )
        return facts, {one.key: labels for one, labels in zip(stored, predicted, strict=True)}


def _starter_for(project: Project, version: ModelVersion | None, progress: Progress) -> Path:
    preset = version.preset if version else project.settings.preset
    preset = preset if preset in PRESETS else PRESETS[0]
    return available_starter(str, progress, project.settings.language, preset)


def _says_everything(model: Model) -> bool:
    return set(model.record.labels) == BOTH and {"links", "polarities"} <= set(model.heads)


def _stored(found: tuple[Labels, tuple[Quad, ...]]) -> Labels:
    """Keep what the models added."""
    labels, quads = found
    predicted = tuple(span for span in labels.spans if span.confidence is not None)
    return Labels(predicted, labels.covers, quads)
