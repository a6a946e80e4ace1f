"""Deleting a project."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from annotation.accounts.roles import require_researcher
from annotation.projects.backups import back_up
from annotation.projects.catalogue import create_project, find_project, get_project, sole_writer
from annotation.workspace import Workspace
from db import projects
from db.database import StorageError
from db.records import Person, Project
from rncrf.errors import RncrfError


@dataclass(frozen=True, slots=True)
class Deleted:
    """A deleted project that can be brought back. Its name is in a note beside its backup."""

    name: str
    note: Path

    @property
    def backup(self) -> Path:
        return self.note.with_suffix(".zip")


def deleted_projects(workspace: Workspace, actor: Person | None) -> list[Deleted]:
    require_researcher(workspace, actor)
    notes = sorted(workspace.subfolder("backups").glob("*-before-deletion.txt"), reverse=True)
    found = [Deleted(note.read_text(encoding="utf-8"), note) for note in notes]
    return [deleted for deleted in found if deleted.backup.exists()]


def delete_project(workspace: Workspace, project_id: int, actor: Person | None) -> Path:
    """Hide the project for the worker to purge, and return the backup that can bring it back."""
    require_researcher(workspace, actor)
    before = get_project(workspace, project_id)
    backup = back_up(workspace, actor, occasion="before-deletion")
    with workspace.database.write() as connection:
        now = projects.get(connection, project_id)
        if (now.label_revision, now.last_import) != (before.label_revision, before.last_import):
            raise RncrfError(
                f'"{now.name}" was not deleted: it got new labels while it was being backed up.'
            )
        backup.with_suffix(".txt").write_text(now.name, encoding="utf-8")
        projects.hide(connection, project_id)
    return backup


def purge(workspace: Workspace, project_id: int) -> None:
    """Remove a hidden project's rows and files. The caller holds its bulk lock."""
    with workspace.database.read() as connection:
        if project_id not in projects.awaiting_purge(connection):
            return
    shutil.rmtree(workspace.project_folder(project_id))
    more = True
    while more:
        with workspace.database.write_part() as connection:
            more = projects.purge_some(connection, project_id)


def drop_if_empty(workspace: Workspace, project_id: int) -> None:
    """Delete a project into which nothing was ever imported."""
    with sole_writer(workspace, project_id):
        with workspace.database.write() as connection:
            if not projects.get(connection, project_id).last_sentence:
                projects.hide(connection, project_id)
        purge(workspace, project_id)


@contextmanager
def project_to_fill(workspace: Workspace, actor: Person | None, name: str) -> Iterator[Project]:
    """Find or make the project. A new one goes again if its first import fails."""
    if project := find_project(workspace, name):
        yield project
        return
    project = create_project(workspace, actor, name)
    try:
        yield project
    except BaseException:
        with suppress(StorageError):
            drop_if_empty(workspace, project.id)
        raise
