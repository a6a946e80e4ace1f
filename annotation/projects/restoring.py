"""Bringing back a whole workspace, or one deleted project, from a backup."""

import shutil
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.job_arguments import ChosenBackup, arguments_of
from annotation.projects.backups import back_up, forget_problem
from annotation.projects.catalogue import list_projects, sole_writer, unused_name
from annotation.projects.deletion import Deleted, deleted_projects
from annotation.projects.project_restoring import restore_project
from annotation.projects.unpacking import unpacked
from annotation.workspace import DATABASE_NAME, PROJECTS_FOLDER, Workspace
from db import deletions, projects
from db.backups.backup import faults, last_ids, overwrite_database, prepare_to_go_live
from db.engine.database import DamagedError
from db.jobs import NO_PROJECT
from db.records import Job, Person, Project
from rncrf.errors import RncrfError
from rncrf.system.atomic import put_in_place
from rncrf.system.privacy import PRIVATE_FOLDER
from rncrf.system.progress import Progress, silent


def restore_workspace(folder: Path, backup: Path) -> Path | None:
    """Put the backup in the workspace's place, and return where the earlier state was kept."""
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    with unpacked(backup, folder) as staged, ExitStack() as held:
        used_ids: list[tuple[str, int]] = []
        if _is_damaged(folder):
            kept = _copy_aside(folder)
        else:
            workspace = held.enter_context(closing(Workspace(folder)))
            present = list_projects(workspace)
            for project in present:
                held.enter_context(sole_writer(workspace, project.id))
            in_use = present or deleted_projects(workspace, OPERATOR)
            kept = _back_up_first(workspace, staged.folder) if in_use else None
            with workspace.database.read() as connection:
                used_ids = last_ids(connection)
        with staged.database.write() as connection:
            prepare_to_go_live(connection, used_ids)
        files = staged.subfolder(PROJECTS_FOLDER)
        shutil.copytree(files, folder / PROJECTS_FOLDER, dirs_exist_ok=True)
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


def _back_up_first(workspace: Workspace, scratch: Path) -> Path:
    """It is made in the restore's own folder, so that a kill leaves no half of it behind."""
    kept = workspace.backup_path("before-restore", ".zip")
    put_in_place(back_up(workspace, OPERATOR, scratch / kept.name), kept)
    return kept


def request_undo(workspace: Workspace, actor: Person | None, deleted: Deleted) -> Job:
    return jobs.request(workspace, NO_PROJECT, actor, "restore", ChosenBackup(deleted.backup.name))


def run_restore(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    for deleted in deleted_projects(workspace, OPERATOR):
        if deleted.backup.name == arguments_of(job, ChosenBackup).backup:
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


def _is_damaged(folder: Path) -> bool:
    try:
        with closing(Workspace(folder)) as workspace, workspace.database.read() as connection:
            return bool(faults(connection))
    except DamagedError:
        return True


def _copy_aside(folder: Path) -> Path | None:
    aside = folder / f"damaged-{time.strftime('%Y-%m-%d-%H%M%S')}"
    for path in _database_files(folder):
        aside.mkdir(PRIVATE_FOLDER, exist_ok=True)
        shutil.copy2(path, aside)
    return aside if aside.exists() else None


def _database_files(folder: Path) -> list[Path]:
    return list(folder.glob(f"{DATABASE_NAME}*"))
