"""Opening a file once, for both its preview and its import."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from annotation.accounts.roles import person_named
from annotation.importing.staging import ImportOrigin
from annotation.projects.catalogue import get_project
from annotation.workspace import Workspace
from db import projects
from db.records import Split
from db.texts import imports, sentences
from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.formats.reading import Reader
from rncrf.text.languages import language_named
from rncrf.text.sentences import Sentence


@dataclass(frozen=True, slots=True)
class ImportOptions:
    reading: ReadOptions = field(default_factory=ReadOptions)
    split: Split | None = None
    test_share: float = 0.0
    seed: int = 0
    parser: str | None = None
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class Incoming:
    """What an import brings in. The rows stream once, and the report fills as they do."""

    rows: Iterable[Sentence]
    origin: ImportOrigin
    parser: str | None = None
    report: Report = field(default_factory=Report)
    language: str | None = None
    """If it was named. A project's first file then sets it."""


def open_import(
    workspace: Workspace,
    project_id: int | None,
    file: NamedFile,
    options: ImportOptions,
    companion: NamedFile | None = None,
    job_id: int | None = None,
) -> Incoming:
    """Open a file, with the one that goes with it: an opinion list, or the text of a brat file."""
    annotator = None if options.annotator is None else person_named(workspace, options.annotator)
    origin = ImportOrigin(
        file.name, options.split, options.test_share, options.seed, annotator, job_id=job_id
    )
    earlier = partial(_last_imported, workspace, project_id, file, options.split or "train")
    report = Report()
    reading = options.reading
    named = language_named(reading.language).code if reading.language else None
    if named is None and project_id is not None:
        reading = replace(reading, language=get_project(workspace, project_id).settings.language)
    rows = Reader(file, reading, companion, earlier).sentences(report)
    return Incoming(rows, origin, options.parser, report, named)


def _last_imported(
    workspace: Workspace, project_id: int | None, file: NamedFile, split: Split
) -> list[Sentence]:
    """Return the sentences that a file with none of its own is about."""
    found = {}
    if project_id is not None:
        with workspace.database.read() as connection:
            project = projects.get(connection, project_id)
            keys = imports.last_file_with_sentences(connection, project, split)
            found = sentences.by_keys(connection, project, keys)
    if not found:
        raise RncrfError(
            f"{file.name} lists opinions but no sentences. Import the sentences into the "
            f"{split} split first."
        )
    return [stored.sentence for stored in found.values()]
