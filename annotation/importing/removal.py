"""Removing an imported file from its project, and bringing it back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.current_labels import refresh_stale
from annotation.importing.moving import finish_moves
from annotation.importing.parsing import give_trees, parse_new
from annotation.importing.staging import discard_unfinished
from annotation.job_arguments import ChosenFile, arguments_of
from annotation.project_state import awaits_trees
from annotation.projects.catalogue import get_project, list_projects, sole_writer
from annotation.projects.deletion import purge
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.engine.database import StorageError
from db.records import Job, Person
from db.texts import imports, parses, removals
from db.texts.imports import ImportedFile
from db.texts.removals import Impact, Removal
from rncrf.errors import RncrfError
from rncrf.parsers.loading import load_parser
from rncrf.system.progress import Progress, silent

_GONE = "That file is no longer in the project."


def removed_files(workspace: Workspace, project_id: int) -> list[Removal]:
    with workspace.database.read() as connection:
        return [one for one in removals.listed(connection, project_id) if not one.returning]


def describe_removal(
    workspace: Workspace, project_id: int, actor: Person | None, file: ImportedFile
) -> str:
    """Say what would go with the file."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        impact = removals.impact(connection, project_id, file.id)
    return f"{file.file_name} brought {counted(file.sentences, 'sentence')}. {_in_words(impact)}"


def remove_file(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    import_id: int,
    progress: Progress = silent,
) -> str:
    """Set aside the file's labels, its sentences and all work on those. Safe to repeat."""
    require_researcher(workspace, actor)
    with _settled(workspace, project_id, progress):
        removal = _begin_removal(workspace, project_id, import_id)
        _finish_if_there_is_room(workspace, project_id, progress)
    return f"{removal.file.file_name} was removed."


def return_file(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    import_id: int,
    progress: Progress = silent,
) -> tuple[str, list[str]]:
    """Undo `remove_file`, and return a summary and any warnings. Safe to repeat."""
    require_researcher(workspace, actor)
    present = 0
    with _settled(workspace, project_id, progress):
        if removal := _removal(workspace, project_id, import_id):
            _complete_trees(workspace, project_id, removal, progress)
            with workspace.database.read() as connection:
                project = projects.get(connection, project_id)
                present = removals.count_present_texts(connection, project, import_id)
            with workspace.database.write() as connection:
                removals.begin_return(connection, project, import_id)
            _finish_if_there_is_room(workspace, project_id, progress)
        with workspace.database.read() as connection:
            files = imports.files(connection, projects.get(connection, project_id))
    file = next((file for file in files if file.id == import_id), None)
    if file is None:
        raise RncrfError(_GONE)
    # Its sentences may lie below `last_parsed`, where the scheduler would not notice them.
    with suppress(StorageError):
        jobs.request(workspace, project_id, actor, "rank")
    twice = f"Its sentences have the same text as one from another file: {present:,}."
    return f"{file.file_name} is back.", [twice] if present else []


def take_back(workspace: Workspace, project_id: int, import_id: int) -> None:
    """Undo an import that did not finish. If people have worked on it, it can be brought back."""
    with _settled(workspace, project_id, silent):
        removal = _begin_removal(workspace, project_id, import_id)
        finish_moves(workspace, project_id)
        with workspace.database.read() as connection:
            if not removals.impact(connection, removal.holder_id, import_id).is_only_the_file:
                return
        with workspace.database.write() as connection:
            removals.forget(connection, import_id)
        purge(workspace, removal.holder_id)


def take_back_job(workspace: Workspace, job: Job) -> None:
    """Undo every import of a job that failed or was cancelled."""
    if all(project.id != job.project_id for project in list_projects(workspace)):
        return
    with workspace.database.read() as connection:
        project = projects.get(connection, job.project_id)
        made = imports.made_by(connection, project, job.id)
    for import_id in made:
        take_back(workspace, project.id, import_id)


def run_removal(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    summary = remove_file(
        workspace, job.project_id, OPERATOR, arguments_of(job, ChosenFile).file, progress
    )
    return {"summary": summary, "warnings": []}


def run_return(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    import_id = arguments_of(job, ChosenFile).file
    summary, warnings = return_file(workspace, job.project_id, OPERATOR, import_id, progress)
    return {"summary": summary, "warnings": warnings}


@contextmanager
def _settled(workspace: Workspace, project_id: int, progress: Progress) -> Iterator[None]:
    """Hold the bulk lock, with nothing left half done by a process that was killed."""
    with sole_writer(workspace, project_id, progress):
        discard_unfinished(workspace, project_id)
        refresh_stale(workspace, project_id)
        yield


def _begin_removal(workspace: Workspace, project_id: int, import_id: int) -> Removal:
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        if import_id in imports.all_ids(connection, project_id):
            removals.begin_removal(connection, project, import_id, workspace.clock())
    if removal := _removal(workspace, project_id, import_id):
        return removal
    raise RncrfError(_GONE)


def _finish_if_there_is_room(workspace: Workspace, project_id: int, progress: Progress) -> None:
    """The file has changed sides for good, so a full disk is no failure now.

    The worker finishes the move, and so does any command before it reads the project.
    """
    with suppress(StorageError):
        finish_moves(workspace, project_id, progress)


def _removal(workspace: Workspace, project_id: int, import_id: int) -> Removal | None:
    removed = removed_files(workspace, project_id)
    return next((removal for removal in removed if removal.file.id == import_id), None)


def _complete_trees(
    workspace: Workspace, project_id: int, removal: Removal, progress: Progress
) -> None:
    """The file may have gone before its parse ended, or the project been parsed again since."""
    project = get_project(workspace, project_id)
    with workspace.database.read() as connection:
        last = removals.last_key(connection, removal.file.id)
        held = replace(project, id=removal.holder_id, last_parsed=0, last_sentence=last)
        lacks_trees = parses.resume_point(connection, held, 0) < last
    if lacks_trees or awaits_trees(project):
        parser = load_parser(project.parser or "none", progress)
        parse_new(workspace, project_id, parser, progress)
        for _ in give_trees(workspace, held, parser, progress):
            pass


def _in_words(impact: Impact) -> str:
    whose = {
        "its own": impact.by_file,
        "people's": impact.by_people,
        "other files'": impact.by_other_files,
    }
    parts = [f"{who} labels on {counted(n, 'sentence')}" for who, n in whose.items() if n]
    return f"With it go {' and '.join(parts)}." if parts else "No labels go with it."
