"""Bringing back a whole workspace, or one deleted project, from a backup."""

import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.projects.backups import back_up, forget_problem
from annotation.projects.catalogue import get_project, list_projects, sole_writer, unused_name
from annotation.projects.deletion import Deleted, deleted_projects, purge
from annotation.workspace import DATABASE_NAME, PROJECTS_FOLDER, Workspace
from db import deletions, projects
from db.backups.backup import faults, last_ids, overwrite_database, prepare_to_go_live
from db.backups.project_copy import copy_project
from db.engine.database import DamagedError
from db.jobs import NO_PROJECT
from db.migrations.upgrading import stored_version
from db.records import Job, Person, Project
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress, silent


def restore_workspace(folder: Path, backup: Path) -> Path | None:
    """Put the backup in the workspace's place, and return where the earlier state was kept."""
    folder.mkdir(parents=True, exist_ok=True)
    with _unpacked(backup, folder) as staged, ExitStack() as held:
        used_ids: list[tuple[str, int]] = []
        if _is_damaged(folder):
            kept = _copy_aside(folder)
        else:
            workspace = held.enter_context(closing(Workspace(folder)))
            present = list_projects(workspace)
            for project in present:
                held.enter_context(sole_writer(workspace, project.id))
            in_use = present or deleted_projects(workspace, OPERATOR)
            kept = back_up(workspace, OPERATOR, occasion="before-restore") if in_use else None
            with workspace.database.read() as connection:
                used_ids = last_ids(connection)
        with staged.database.write() as connection:
            prepare_to_go_live(connection, used_ids)
        _copy_files(staged.subfolder(PROJECTS_FOLDER), folder / PROJECTS_FOLDER)
        try:
            # In place, or an app that is running would go on saving labels to the old file.
            overwrite_database(staged.database.path, folder / DATABASE_NAME)
        except DamagedError:
            for path in _database_files(folder):
                path.unlink()
            overwrite_database(staged.database.path, folder / DATABASE_NAME)
    with closing(Workspace(folder)) as restored:
        forget_problem(restored)
    return kept


def restore_project(
    workspace: Workspace, actor: Person | None, backup: Path, name: str, progress: Progress = silent
) -> Project:
    """Bring back a deleted project, and leave the others as they are now."""
    require_researcher(workspace, actor)
    with _unpacked(backup, workspace.folder) as staged, staged.database.read() as source:
        project = projects.named(source, name)
        if project is None:
            names = ", ".join(f'"{one.name}"' for one in projects.listed(source)) or "none"
            raise RncrfError(f'{backup.name} has no project "{name}". It has {names}.')
        if staged.uid != workspace.uid:
            raise RncrfError(
                f"{backup.name} is from another workspace. Restore all of it into a new folder."
            )
        holders = deletions.holders(source, project.id)
        with ExitStack() as held:
            for project_id in (project.id, *holders):
                held.enter_context(sole_writer(workspace, project_id, progress))
            if any(one.id == project.id for one in list_projects(workspace)):
                raise RncrfError(f'"{name}" is still there. Delete it first to go back in time.')
            for project_id in (project.id, *holders):
                purge(workspace, project_id)
            _copy_files(staged.project_folder(project.id), workspace.project_folder(project.id))
            name = unused_name(workspace, name)
            copy_project(source, workspace.database, project, holders, name, progress)
    return get_project(workspace, project.id)


def request_undo(workspace: Workspace, actor: Person | None, deleted: Deleted) -> Job:
    return jobs.request(workspace, NO_PROJECT, actor, "restore", {"backup": deleted.backup.name})


def run_restore(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    for deleted in deleted_projects(workspace, OPERATOR):
        if deleted.backup.name == job.arguments["backup"]:
            return {"project": undo_deletion(workspace, OPERATOR, deleted, progress).id}
    raise RncrfError("The project has been brought back already, or its backup is gone.")


def undo_deletion(
    workspace: Workspace, actor: Person | None, deleted: Deleted, progress: Progress = silent
) -> Project:
    require_researcher(workspace, actor)
    project = _unhide(workspace, deleted, progress) or restore_project(
        workspace, actor, deleted.backup, deleted.name, progress
    )
    deleted.note.unlink(missing_ok=True)
    return project


def _unhide(workspace: Workspace, deleted: Deleted, progress: Progress) -> Project | None:
    """Bring the project back into sight, if the worker has not begun to purge it."""
    with workspace.database.read() as connection:
        ids = {one.backup: one.project_id for one in deletions.pending(connection).values()}
    if (project_id := ids.get(deleted.backup.name)) is None:
        return None
    with sole_writer(workspace, project_id, progress):
        name = unused_name(workspace, deleted.name)
        with workspace.database.write() as connection:
            if project_id not in deletions.pending(connection):
                return None
            deletions.end(connection, project_id)
            projects.reveal(connection, project_id, name)
            return projects.get(connection, project_id)


@contextmanager
def _unpacked(backup: Path, beside: Path) -> Iterator[Workspace]:
    """Open a checked, up-to-date copy of the backup. The file itself is only read."""
    with TemporaryDirectory(dir=beside, prefix=".restoring-") as scratch, ExitStack() as held:
        database = Path(scratch, DATABASE_NAME)
        try:
            if zipfile.is_zipfile(backup):
                with zipfile.ZipFile(backup) as archive:
                    archive.extractall(scratch)
            else:
                shutil.copyfile(backup, database)
            if not stored_version(database):
                raise DamagedError("it holds no workspace")
            staged = held.enter_context(closing(Workspace(scratch)))
            with staged.database.read() as connection:
                if found := faults(connection):
                    raise DamagedError(found[0])
        except (DamagedError, zipfile.BadZipFile, zlib.error) as error:
            raise RncrfError(f"{backup} is damaged, or not a backup. Nothing changed.") from error
        except RncrfError as error:
            raise RncrfError(str(error).replace(str(database), str(backup))) from error
        yield staged


def _is_damaged(folder: Path) -> bool:
    try:
        with closing(Workspace(folder)) as workspace, workspace.database.read() as connection:
            return bool(faults(connection))
    except DamagedError:
        return True


def _copy_aside(folder: Path) -> Path | None:
    aside = folder / f"damaged-{time.strftime('%Y-%m-%d-%H%M%S')}"
    for path in _database_files(folder):
        aside.mkdir(exist_ok=True)
        shutil.copy2(path, aside)
    return aside if aside.exists() else None


def _database_files(folder: Path) -> list[Path]:
    return list(folder.glob(f"{DATABASE_NAME}*"))


def _copy_files(source: Path, target: Path) -> None:
    shutil.copytree(source, target, dirs_exist_ok=True)
