"""Files that arrive through the browser: kept for the worker, previewed, and imported."""

import shutil
import uuid
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import PurePath
from typing import IO, Any

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.importing.files import ImportOptions, NamedFile, file_rows, import_file
from annotation.projects.catalogue import change_settings
from annotation.workspace import Workspace
from db.database import StorageError
from db.records import Job, Person
from rncrf.formats.base.limits import check_upload_size
from rncrf.formats.base.report import Report
from rncrf.formats.reading import ReadOptions
from rncrf.progress import Progress
from rncrf.sentences import Sentence

PREVIEWED = 5000


@dataclass(frozen=True, slots=True)
class Upload:
    """The user's file name is only ever shown; on disk the file has a name of ours."""

    token: str
    name: str

    def file(self, workspace: Workspace) -> NamedFile:
        return NamedFile(workspace.folder / "uploads" / self.token / "upload", self.name)


@dataclass(frozen=True, slots=True)
class Preview:
    sentences: list[Sentence]
    is_whole_file: bool
    warnings: list[str]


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
    opinions: Upload | None = None,
) -> Preview:
    """Read the start of the file exactly as an import would."""
    require_researcher(workspace, actor)
    report = Report()
    listed = opinions.file(workspace) if opinions else None
    rows = file_rows(workspace, project_id, upload.file(workspace), options, listed, report)
    first = list(islice(rows, PREVIEWED + 1))
    return Preview(first[:PREVIEWED], len(first) <= PREVIEWED, report.messages())


def request_import(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    upload: Upload,
    options: ImportOptions,
    opinions: Upload | None = None,
) -> Job:
    arguments = {
        "upload": asdict(upload),
        "options": asdict(options),
        "opinions": asdict(opinions) if opinions else None,
    }
    return jobs.request(workspace, project_id, actor, "import", arguments)


def run_import(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    file = Upload(**job.arguments["upload"]).file(workspace)
    listed = job.arguments["opinions"]
    opinions = Upload(**listed).file(workspace) if listed else None
    stored = job.arguments["options"]
    options = ImportOptions(**{**stored, "reading": ReadOptions(**stored["reading"])})
    result = import_file(workspace, job.project_id, OPERATOR, file, options, opinions, progress)
    return {"summary": result.summary(), "warnings": result.warnings}


def use_as_lexicon(
    workspace: Workspace, project_id: int, actor: Person | None, upload: Upload
) -> None:
    """Make the upload the opinion lexicon of the project's next models."""
    require_researcher(workspace, actor)
    kept = workspace.project_folder(project_id, "lexicons") / f"{upload.token}.txt"
    shutil.move(upload.file(workspace).path, kept)
    lexicon = kept.relative_to(workspace.folder).as_posix()
    change_settings(workspace, project_id, actor, lexicon=lexicon)
