"""Taking another system's predictions as suggestions."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.importing.advice import on_screen
from annotation.importing.uploads import Upload
from annotation.job_arguments import arguments_of
from annotation.names import LONGEST_NAME, clean_name
from annotation.suggestions.matching import UNMATCHED, Matches
from annotation.suggestions.sources import MODEL, choose
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.predictions import suggestions
from db.predictions.suggestions import Prediction
from db.records import Job, Person, Project
from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.formats.reading import Reader
from rncrf.system.progress import Progress, silent
from rncrf.text.sentences import Sentence

PREVIEWED = 200


@dataclass(frozen=True, slots=True)
class Taken:
    """What a file had for the project. `name` is what its source is called."""

    source_id: int
    name: str
    train: int
    test: int
    warnings: list[str]

    def summary(self) -> str:
        said = [f'"{self.name}" has predictions for {counted(self.train, "training sentence")}.']
        if self.train:
            said.append("Annotators now see them as suggestions.")
        if self.test:
            said.append(f"Those for {counted(self.test, 'test sentence')} only serve to score it.")
        return " ".join(said)


def take_predictions(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    file: NamedFile,
    options: ReadOptions,
    *,
    companion: NamedFile | None = None,
    name: str | None = None,
    report: Report | None = None,
    progress: Progress = silent,
) -> Taken:
    """Store the file's predictions, and show them to annotators. A faulty file changes nothing."""
    require_researcher(workspace, actor)
    name = clean_name(file.name[:LONGEST_NAME] if name is None else name, "The source's name")
    report = report or Report()
    progress(f"Reading {file.name}", None)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        parts = suggestions.texts(connection, project)
        language = project.settings.language
        matches = Matches((row[1] for part in parts for row in part), report, language)
    options = replace(options, language=language)
    matches.read(_reported(_rows(file, options, companion, report), progress))
    if not matches:
        raise _nothing_found(file, project, report)
    with file.path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    progress("Storing the predictions", None)
    with workspace.database.write() as connection:
        name = _name_for(connection, project, name, digest)
        source_id = suggestions.source_named(connection, project, "file", name, digest)
    stored = {"train": 0, "test": 0}
    with workspace.database.read() as reading:
        for part in suggestions.texts(reading, project):
            new = []
            for key, text, id, split in part:
                if labels := matches.labels_for(text, id):
                    new.append(Prediction(key, labels))
                    stored[split] += 1
            with workspace.database.write() as connection:
                suggestions.store(connection, source_id, new)
    if stored["train"]:
        with workspace.database.write() as connection:
            choose(connection, project_id, source_id)
    return Taken(source_id, name, stored["train"], stored["test"], report.messages())


def preview(
    workspace: Workspace,
    actor: Person | None,
    file: NamedFile,
    options: ReadOptions,
    companion: NamedFile | None,
) -> list[Sentence]:
    """Return the first rows of a file as `take_predictions` would read them."""
    require_researcher(workspace, actor)
    return list(islice(_rows(file, options, companion, Report()), PREVIEWED))


@dataclass(frozen=True, slots=True)
class PredictionsFile:
    upload: Upload
    options: ReadOptions
    name: str | None = None
    companion: Upload | None = None


def request_taking(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    upload: Upload,
    options: ReadOptions,
    name: str | None = None,
    companion: Upload | None = None,
) -> Job:
    arguments = PredictionsFile(upload, options, name, companion)
    return jobs.request(workspace, project_id, actor, "predictions", arguments)


def run_taking(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    report = Report()
    report.wording = on_screen
    asked = arguments_of(job, PredictionsFile)
    taken = take_predictions(
        workspace,
        job.project_id,
        OPERATOR,
        asked.upload.file(workspace),
        asked.options,
        companion=asked.companion.file(workspace) if asked.companion else None,
        name=asked.name,
        report=report,
        progress=progress,
    )
    chosen = taken.source_id if taken.train else None
    return {"summary": taken.summary(), "warnings": taken.warnings, "chosen": chosen}


def _rows(
    file: NamedFile, options: ReadOptions, companion: NamedFile | None, report: Report
) -> Iterator[Sentence]:
    return Reader(file, replace(options, keep_predictions=True), companion).sentences(report)


def _reported(rows: Iterable[Sentence], progress: Progress) -> Iterator[Sentence]:
    for number, row in enumerate(rows, 1):
        if number % 10_000 == 0:
            progress(f"Read {number:,} sentences", None)
        yield row


def _nothing_found(file: NamedFile, project: Project, report: Report) -> RncrfError:
    cause = (
        f'none of its texts is in the project "{project.name}". Import the sentences first'
        if report.counts[UNMATCHED]
        else "it has sentences, but no predictions for them"
    )
    return RncrfError(" ".join([f"{file.name}: {cause}.", *report.messages()]))


def _name_for(connection: Connection, project: Project, name: str, digest: str) -> str:
    """Number another file of a known name, so that a source always means the same predictions."""
    taken = suggestions.digests(connection, project) | {MODEL: None}
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(one for one in names if taken.get(one, digest) == digest)
