"""Putting a project's model to use, outside the web process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from annotation.current_labels import refresh_stale
from annotation.job_arguments import TypedSentence, arguments_of
from annotation.learning import model_versions
from annotation.learning.bases import base_of
from annotation.project_state import fits_trees
from annotation.projects.catalogue import get_project
from annotation.workspace import Workspace
from db import projects
from db.packing import covers_code, pack_labels, unpack_labels
from db.records import Job, ModelVersion, Project
from db.texts import sentences
from rncrf.errors import Remedy, RncrfError
from rncrf.metrics.scoring import Measure, Score, score_labels
from rncrf.parsers.loading import load_parser
from rncrf.parsers.names import in_language
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Labels
from rncrf.text.sentences import Sentence, Token

if TYPE_CHECKING:
    from rncrf.model.tagger import Model


class Evaluation(NamedTuple):
    version: ModelVersion
    sentences: int
    scores: dict[Measure, Score]
    tainted: int
    """How many of the sentences it or its base has learnt from."""


def with_its_trees(
    model: Model, version: ModelVersion, project: Project, stored: Sequence[Sentence]
) -> Sequence[Sentence]:
    """Return stored sentences as the model's own parser sees them."""
    if fits_trees(project, version) and all(one.tokens for one in stored):
        return stored
    return load_parser(model.record.parser).parse([replace(one, tokens=()) for one in stored])


def no_test_sentences(project: Project) -> RncrfError:
    advice = "Import some with `--split test`"
    return RncrfError(
        f'The project "{project.name}" has no labelled test sentences. {advice}.',
        remedy=Remedy("split", advice),
    )


def evaluate(workspace: Workspace, project_id: int, progress: Progress = silent) -> Evaluation:
    """Score the model in use on the labelled test sentences."""
    refresh_stale(workspace, project_id)
    version = model_versions.version_in_use(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        test = [stored.sentence for stored in sentences.labelled(connection, project, "test")]
    if not test:
        raise no_test_sentences(project)
    model = model_versions.load(workspace, version)
    parsed = with_its_trees(model, version, project, test)
    scores = score_labels([sentence.labels for sentence in test], model.label(parsed, progress))
    return Evaluation(version, len(test), scores, sum(model.has_learnt(parsed)))


def run_try(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    """Tag one typed sentence."""
    model, name, parser = _answering(workspace, job.project_id, progress)
    parsed = load_parser(parser, progress).parse([Sentence(arguments_of(job, TypedSentence).text)])
    (found,) = model.label(parsed)
    return {
        "by": name,
        "tokens": [list(token) for token in parsed[0].tokens],
        "labels": (pack_labels(found) or b"").decode(),
        "covers": covers_code(found.covers),
    }


def _answering(workspace: Workspace, project_id: int, progress: Progress) -> tuple[Model, str, str]:
    """Return the model in use, or else the base, with its name and the parser that it needs."""
    project = get_project(workspace, project_id)
    if project.model_id is None and (base := base_of(workspace, project)):
        parser = project.parser or in_language("none", project.settings.language)
        return base.load_live(workspace, project, None, progress), base.name, parser
    version = model_versions.version_in_use(workspace, project_id)
    final = ", the final model" if version.version == project.settings.final_model else ""
    model = model_versions.load(workspace, version)
    return model, f"version {version.version}{final}", model.record.parser


def tried(job: Job) -> tuple[Sentence, Labels]:
    """Read the result of a finished `run_try`."""
    tokens = tuple(Token(*token) for token in job.result["tokens"])
    labels = unpack_labels(job.result["labels"].encode() or None, job.result["covers"])
    return Sentence(arguments_of(job, TypedSentence).text, tokens=tokens), labels
