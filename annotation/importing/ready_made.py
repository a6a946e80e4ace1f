"""Ready-made projects: the built-in sample, and SemEval."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.importing.files import FILE_TREES, import_incoming
from annotation.importing.opening import Incoming
from annotation.importing.staging import ImportOrigin
from annotation.job_arguments import arguments_of
from annotation.projects.catalogue import create_project, unused_name
from annotation.workspace import Workspace
from db import projects
from db.records import Job, Person, Split
from rncrf.datasets.sample import SAMPLE_DESCRIPTION, SAMPLE_FILES
from rncrf.datasets.semeval import CORPORA, fetch, read_corpus
from rncrf.formats.files.report import Report
from rncrf.formats.reading import read_sentences
from rncrf.system.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class ReadyMade:
    corpus: str | None = None
    """A key of `CORPORA`, or `None` for the sample."""
    with_opinions: tuple[Split, ...] = ()


def request_sample(workspace: Workspace, actor: Person | None) -> Job:
    project = create_project(workspace, actor, unused_name(workspace, "Sample"))
    return jobs.request(workspace, project.id, actor, "start")


def request_semeval(
    workspace: Workspace, actor: Person | None, corpus: str, with_opinions: list[Split]
) -> Job:
    """`with_opinions` names the splits that get the paper's authors' opinion labels."""
    project = create_project(workspace, actor, unused_name(workspace, CORPORA[corpus].title))
    arguments = ReadyMade(corpus, tuple(with_opinions))
    return jobs.request(workspace, project.id, actor, "start", arguments)


def run_start(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    wanted = arguments_of(job, ReadyMade)
    if wanted.corpus is None:
        fill_with_sample(workspace, job.project_id, progress, job.id)
        return {"summary": "The sample is ready to label.", "warnings": []}
    name = wanted.corpus
    warnings = fill_with_semeval(
        workspace, job.project_id, name, wanted.with_opinions, progress, job.id
    )
    return {"summary": f"{CORPORA[name].title} is ready to label.", "warnings": warnings}


def fill_with_semeval(
    workspace: Workspace,
    project_id: int,
    name: str,
    with_opinions: Collection[Split],
    progress: Progress = silent,
    job_id: int | None = None,
) -> list[str]:
    """Download a corpus unless the workspace has it, import both splits, and return warnings."""
    corpus, folder = CORPORA[name], workspace.subfolder("data")
    fetch([name], folder, progress)
    warnings: list[str] = []
    splits: tuple[Split, ...] = ("train", "test")
    for split in splits:
        report = Report()
        rows = read_corpus(folder, name, split, opinions=split in with_opinions, report=report)
        source = ImportOrigin(
            corpus.splits[split].sentences, split, credit=corpus.credit, job_id=job_id
        )
        incoming = Incoming(rows, source, report=report)
        warnings += import_incoming(workspace, project_id, OPERATOR, incoming, progress).warnings
    return warnings


def fill_with_sample(
    workspace: Workspace, project_id: int, progress: Progress = silent, job_id: int | None = None
) -> None:
    for number, (path, split) in enumerate(SAMPLE_FILES):
        credit = None if number else SAMPLE_DESCRIPTION
        source = ImportOrigin(f"sample/{path.name}", split, credit=credit, job_id=job_id)
        incoming = Incoming(read_sentences(path), source, FILE_TREES)
        import_incoming(workspace, project_id, OPERATOR, incoming, progress)
    with workspace.database.write() as connection:
        projects.pin_parser(connection, project_id, FILE_TREES, is_fallback=True)
