"""Testing whether one model is really better than another on the same labelled sentences."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from annotation import jobs
from annotation.current_labels import refresh_stale
from annotation.job_arguments import arguments_of
from annotation.learning import model_versions
from annotation.learning.predicting import no_test_sentences, with_its_trees
from annotation.workspace import Workspace
from db import projects
from db.records import Job, ModelVersion, Person
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.metrics.scoring import Score
from rncrf.metrics.significance import SHUFFLES, PairedScores, compare
from rncrf.parsers.loading import load_parser
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Label, Span
from rncrf.text.sentences import Sentence

_Predictions = Sequence[Sequence[Span]]


@dataclass(frozen=True, slots=True)
class Contest:
    """Each side is a model's folder, a file of its predictions, or a project's model number."""

    first: str
    second: str
    shuffles: int = SHUFFLES
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Verdict:
    sentences: int
    by_label: dict[Label, PairedScores]


def compare_on_file(
    contest: Contest, gold_file: Path, report: Report, progress: Progress = silent
) -> Verdict:
    whole_rows = ReadOptions(split_reviews=False)
    gold = [each for each in read_sentences(gold_file, whole_rows, report) if each.labels.covers]
    if not gold:
        raise RncrfError(f"{gold_file} has no labelled sentences to score the models on.")
    return _judge(contest, gold, lambda side: _predictions_at(Path(side), gold, progress))


def compare_on_project(
    contest: Contest, workspace: Workspace, project_id: int, progress: Progress = silent
) -> Verdict:
    """Compare on the project's labelled test sentences."""
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        gold = [stored.sentence for stored in sentences.labelled(connection, project, "test")]
    if not gold:
        raise no_test_sentences(project)
    versions = {str(each.version): each for each in model_versions.versions(workspace, project_id)}

    def predict(side: str) -> _Predictions:
        if side in versions:
            model = model_versions.load(workspace, versions[side])
            parsed = with_its_trees(model, versions[side], project, gold)
            return model.predict(parsed, progress=progress)
        if side.isdecimal() and not Path(side).exists():
            kept = ", ".join(name for name, each in versions.items() if each.folder) or "none"
            raise RncrfError(f'"{project.name}" has no model {side}. Its kept models: {kept}.')
        return _predictions_at(Path(side), [replace(each, tokens=()) for each in gold], progress)

    return _judge(contest, gold, predict)


def request_comparison(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    first: ModelVersion,
    second: ModelVersion,
) -> Job:
    contest = Contest(str(first.version), str(second.version))
    return jobs.request(workspace, project_id, actor, "compare", contest)


def run_comparison(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    return asdict(
        compare_on_project(arguments_of(job, Contest), workspace, job.project_id, progress)
    )


def compared(job: Job) -> tuple[Contest, Verdict]:
    """Read the result of a finished `run_comparison`."""
    by_label = {
        label: PairedScores(Score(**found["first"]), Score(**found["second"]), found["p_value"])
        for label, found in job.result["by_label"].items()
    }
    return arguments_of(job, Contest), Verdict(job.result["sentences"], by_label)


def _judge(
    contest: Contest, gold: Sequence[Sentence], predict: Callable[[str], _Predictions]
) -> Verdict:
    first, second = predict(contest.first), predict(contest.second)
    labels = [sentence.labels for sentence in gold]
    return Verdict(
        len(gold), compare(labels, first, second, shuffles=contest.shuffles, seed=contest.seed)
    )


def _predictions_at(path: Path, gold: Sequence[Sentence], progress: Progress) -> _Predictions:
    if path.is_file():
        return _read_predictions(path, gold)
    if not path.is_dir():
        raise RncrfError(
            f"There is nothing at {path}. Give a model's folder, a file written by `rncrf tag`, "
            "or with --project, a model's number."
        )
    from rncrf.model.tagger import Model

    model = Model.load(path, progress=progress)
    return model.predict(load_parser(model.record.parser, progress).parse(gold), progress=progress)


def _read_predictions(path: Path, gold: Sequence[Sentence]) -> _Predictions:
    """Match rows by id and text or else by text, since ids are unique only within a file."""
    rows = list(read_sentences(path, ReadOptions(split_reviews=False, keep_predictions=True)))
    by_text = {row.text: row for row in rows}
    by_both = {(row.id, row.text): row for row in rows}
    if missing := [sentence for sentence in gold if sentence.text not in by_text]:
        raise RncrfError(
            f"{path} lacks {len(missing):,} of the {len(gold):,} labelled sentences, such as "
            f"{missing[0].text[:60]!r}. Tag the same sentences with both models."
        )
    return [by_both.get((each.id, each.text), by_text[each.text]).labels.spans for each in gold]
