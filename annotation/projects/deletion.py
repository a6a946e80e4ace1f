"""Deleting a project. It is hidden at once; the worker backs it up, and only then purges it."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.projects.backups import back_up
from annotation.projects.catalogue import find_or_create_project, list_projects, sole_writer
from annotation.workspace import Workspace
from db import deletions, jobs, projects
from db.deletions import Deletion
from db.engine.database import StorageError
from db.records import Person, Project
from db.texts import imports
from rncrf.system.atomic import written_whole

_SUFFIX = "-before-deletion"


@dataclass(frozen=True, slots=True)
class Deleted:
    """A deleted project that can be brought back. Its backup may not be written yet."""

    name: str
    backup: Path

    @property
    def note(self) -> Path:
        """Holds the name, once the project is gone from the database."""
        return self.backup.with_suffix(".txt")


def deleted_projects(workspace: Workspace, actor: Person | None) -> list[Deleted]:
    """Return them newest first, but for those that a restore of any kind has brought back."""
    require_researcher(workspace, actor)
    folder = workspace.subfolder("backups")
    with workspace.database.read() as connection:
        names = {folder / one.backup: one.name for one in deletions.pending(connection).values()}
        present = {str(project.id) for project in projects.listed(connection)}
    for backup in folder.glob(f"*{_SUFFIX}.zip"):
        with suppress(FileNotFoundError):
            names[backup] = backup.with_suffix(".txt").read_text(encoding="utf-8")
    newest = {_project_id(backup): backup for backup in sorted(names)}
    gone = [backup for project_id, backup in newest.items() if project_id not in present]
    return [Deleted(names[backup], backup) for backup in sorted(gone, reverse=True)]


def _project_id(backup: Path) -> str:
    """It follows the five parts of the time in the name. Without one, the name stands for it."""
    parts = backup.stem.removesuffix(_SUFFIX).split("-")
    return parts[5] if len(parts) == 6 else backup.name


def delete_project(workspace: Workspace, project_id: int, actor: Person | None) -> None:
    require_researcher(workspace, actor)
    # The id keeps apart the backups of two projects that go in the same instant.
    backup = workspace.backup_path(f"{project_id}{_SUFFIX}", ".zip")
    with workspace.database.write() as connection:
        name = projects.get(connection, project_id).name
        deletions.begin(connection, Deletion(project_id, name, backup.name))
        jobs.drop_pending(connection, project_id)


def purge(workspace: Workspace, project_id: int) -> None:
    """Remove a hidden project's rows and files, after the backup that a deleted one is owed."""
    with sole_writer(workspace, project_id):
        with workspace.database.read() as connection:
            if project_id not in deletions.unwanted(connection):
                return
            deletion = deletions.pending(connection).get(project_id)
            holders = deletions.holders(connection, project_id)
            files = imports.all_ids(connection, project_id)
        if deletion:
            _back_up_deleted(workspace, deletion)
        shutil.rmtree(workspace.project_folder(project_id))
        for import_id in files:
            workspace.database.repeat(imports.discard_some, project_id, import_id)
        workspace.database.repeat(projects.purge_some, project_id)
    for holder in holders:
        purge(workspace, holder)


@contextmanager
def project_to_fill(workspace: Workspace, actor: Person | None, name: str) -> Iterator[Project]:
    """Find or make the project. A new one goes again if its first import fails."""
    while True:
        project, is_new = find_or_create_project(workspace, actor, name)
        with ExitStack() as held:
            if not project.last_sentence:
                # First imports take turns, as the one before may fail and take the project along.
                held.enter_context(sole_writer(workspace, project.id))
                if all(one.id != project.id for one in list_projects(workspace)):
                    continue
            try:
                yield project
            except BaseException:
                if is_new:
                    with suppress(StorageError):
                        _drop_if_empty(workspace, project.id)
                raise
            return


def _drop_if_empty(workspace: Workspace, project_id: int) -> None:
    with workspace.database.write() as connection:
        dropped = deletions.hide_if_empty(connection, project_id)
    if dropped:
        purge(workspace, project_id)


def _back_up_deleted(workspace: Workspace, deletion: Deletion) -> None:
    deleted = Deleted(deletion.name, workspace.subfolder("backups") / deletion.backup)
    if not deleted.backup.exists():
        back_up(workspace, OPERATOR, deleted.backup, deleted=deletion)
    with written_whole(deleted.note) as note:
        note.write_text(deleted.name, encoding="utf-8")
    with workspace.database.write() as connection:
        deletions.end(connection, deletion.project_id)
