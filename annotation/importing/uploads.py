"""Files that arrive through the browser: kept for the worker, previewed, and imported."""

import shutil
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePath
from typing import IO, Any

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.importing.advice import on_screen
from annotation.importing.files import import_incoming
from annotation.importing.opening import ImportOptions, Incoming, open_import
from annotation.job_arguments import arguments_of
from annotation.notices import language_warnings
from annotation.projects.catalogue import change_settings, get_project
from annotation.projects.project_restoring import WhichProjectError, restore_project
from annotation.workspace import Workspace
from db.engine.database import StorageError
from db.jobs import NO_PROJECT
from db.records import Job, Person
from rncrf.errors import RncrfError
from rncrf.formats.files.limits import check_upload_size
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.formats.lexicon import lexicon_entries
from rncrf.system.progress import Progress
from rncrf.text.language_detection import detect_language
from rncrf.text.languages import Language
from rncrf.text.sentences import Sentence

PREVIEWED = 5000
READ_FOR_LANGUAGE = 200


@dataclass(frozen=True, slots=True)
class Upload:
    """The user's file name is only ever shown; on disk the file has a name of ours."""

    token: str
    name: str

    def file(self, workspace: Workspace) -> NamedFile:
        return NamedFile(
            workspace.folder / "uploads" / self.token / "upload", self.name, uploaded=True
        )


@dataclass(frozen=True, slots=True)
class ImportRequest:
    upload: Upload
    options: ImportOptions
    opinions: Upload | None = None
    """The file that goes with the first: an opinion list, or the text of a brat file."""
    first: bool = False


@dataclass(frozen=True, slots=True)
class RestoreRequest:
    upload: Upload
    name: str | None


@dataclass(frozen=True, slots=True)
class Preview:
    sentences: list[Sentence]
    is_whole_file: bool
    warnings: list[str]
    doubts: Mapping[str, set[str]]
    """The options that the warnings offer, each with the names that it could be used for."""


def receive(
    workspace: Workspace, actor: Person | None, name: str, size: int, content: IO[bytes]
) -> Upload:
    require_researcher(workspace, actor)
    check_upload_size(name, size)
    upload = Upload(uuid.uuid4().hex, PurePath(name).name)
    path = upload.file(workspace).path
    try:
        path.parent.mkdir(parents=True)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    except OSError as error:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise StorageError(f"{upload.name} could not be kept: {error.strerror}.") from error
    return upload


def preview(
    workspace: Workspace,
    project_id: int | None,
    actor: Person | None,
    upload: Upload,
    options: ImportOptions,
    companion: Upload | None = None,
) -> Preview:
    """Read the start of the file exactly as an import would."""
    require_researcher(workspace, actor)
    # Naming an annotator would add that person to the workspace.
    incoming = _opened(workspace, project_id, upload, replace(options, annotator=None), companion)
    first = list(islice(incoming.rows, PREVIEWED + 1))
    warnings = incoming.report.messages()
    project = None if project_id is None else get_project(workspace, project_id)
    warnings += language_warnings(project, [row.text for row in first], options.reading.language)
    return Preview(first[:PREVIEWED], len(first) <= PREVIEWED, warnings, incoming.report.offered)


def proposed_language(
    workspace: Workspace, upload: Upload, reading: ReadOptions, companion: Upload | None = None
) -> Language | None:
    """Tell the language from the start of the file. The preview reports any fault."""
    try:
        rows = _opened(workspace, None, upload, ImportOptions(reading), companion).rows
        return detect_language([row.text for row in islice(rows, READ_FOR_LANGUAGE)])
    except RncrfError:
        return None


def _opened(
    workspace: Workspace,
    project_id: int | None,
    upload: Upload,
    options: ImportOptions,
    companion: Upload | None,
    job_id: int | None = None,
) -> Incoming:
    second = companion.file(workspace) if companion else None
    file = upload.file(workspace)
    incoming = open_import(workspace, project_id, file, options, second, job_id=job_id)
    incoming.report.wording = on_screen
    return incoming


def request_import(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    upload: Upload,
    options: ImportOptions,
    companion: Upload | None = None,
    *,
    first: bool = False,
) -> Job:
    """`first` says that the project was made for this file, and goes if the import does."""
    arguments = ImportRequest(upload, options, companion, first)
    return jobs.request(workspace, project_id, actor, "import", arguments)


def run_import(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    asked = arguments_of(job, ImportRequest)
    try:
        incoming = _opened(
            workspace, job.project_id, asked.upload, asked.options, asked.opinions, job.id
        )
        result = import_incoming(workspace, job.project_id, OPERATOR, incoming, progress)
    except RncrfError as error:
        raise RncrfError(error.worded(on_screen)) from error
    return {"summary": result.summary(), "warnings": result.warnings}


def request_restore(
    workspace: Workspace, actor: Person | None, upload: Upload, name: str | None
) -> Job:
    """Ask for a project of an uploaded backup. With no `name`, that is its only one."""
    arguments = RestoreRequest(upload, name)
    return jobs.request(workspace, NO_PROJECT, actor, "upload", arguments)


def run_restore(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    asked = arguments_of(job, RestoreRequest)
    upload, name = asked.upload, asked.name
    path = upload.file(workspace).path
    try:
        project = restore_project(workspace, OPERATOR, path, name, progress, upload.name)
    except WhichProjectError as error:
        return {"choices": error.names}
    return {"project": project.id}


def use_as_lexicon(
    workspace: Workspace, project_id: int, actor: Person | None, upload: Upload
) -> None:
    """Make the upload the opinion lexicon of the project's next models."""
    require_researcher(workspace, actor)
    lexicon_entries(upload.file(workspace).path, upload.name)
    kept = workspace.project_folder(project_id, "lexicons") / f"{upload.token}.txt"
    shutil.move(upload.file(workspace).path, kept)
    lexicon = kept.relative_to(workspace.folder).as_posix()
    change_settings(workspace, project_id, actor, lexicon=lexicon)
