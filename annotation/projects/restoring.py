"""Bringing back a whole workspace, or one deleted project, from a backup."""

import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.projects.backups import back_up
from annotation.projects.catalogue import list_projects, sole_writer, unused_name
from annotation.projects.deletion import Deleted, purge
from annotation.workspace import DATABASE_NAME, PROJECTS_FOLDER, Workspace
from db import projects
from db.backup import faults, last_ids, overwrite_database, prepare_to_go_live
from db.database import DamagedError
from db.migrations import stored_version
from db.project_copy import copy_project
from db.records import Person, Project
from rncrf.errors import RncrfError


def restore_workspace(folder: Path, backup: Path) -> Path | None:
    """Put the backup in the workspace's place, and return where the earlier state was kept."""
    folder.mkdir(parents=True, exist_ok=True)
    with _unpacked(backup, folder) as staged, ExitStack() as held:
        kept = _set_aside_if_damaged(folder)
        workspace = held.enter_context(closing(Workspace(folder)))
        present = list_projects(workspace)
        for project in present:
            held.enter_context(sole_writer(workspace, project.id))
        if present:
            kept = back_up(workspace, OPERATOR, occasion="before-restore")
        with workspace.database.read() as connection:
            used_ids = last_ids(connection)
        with staged.database.write() as connection:
            prepare_to_go_live(connection, used_ids)
        _copy_files(staged.subfolder(PROJECTS_FOLDER), workspace.subfolder(PROJECTS_FOLDER))
        overwrite_database(staged.database.path, workspace.database.path)
    return kept


def restore_project(workspace: Workspace, actor: Person | None, backup: Path, name: str) -> Project:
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
        with sole_writer(workspace, project.id):
            if any(one.id == project.id for one in list_projects(workspace)):
                raise RncrfError(f'"{name}" is still there. Delete it first to go back in time.')
            purge(workspace, project.id)
            _copy_files(staged.project_folder(project.id), workspace.project_folder(project.id))
            copy_project(source, workspace.database, project, unused_name(workspace, name))
    with workspace.database.read() as connection:
        return projects.get(connection, project.id)


def undo_deletion(workspace: Workspace, actor: Person | None, deleted: Deleted) -> Project:
    project = restore_project(workspace, actor, deleted.backup, deleted.name)
    deleted.note.unlink()
    return project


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


def _set_aside_if_damaged(folder: Path) -> Path | None:
    try:
        with closing(Workspace(folder)) as workspace, workspace.database.read() as connection:
            if not faults(connection):
                return None
    except DamagedError:
        pass
    aside = folder / f"damaged-{time.strftime('%Y-%m-%d-%H%M%S')}"
    aside.mkdir()
    for path in folder.glob(f"{DATABASE_NAME}*"):
        path.rename(aside / path.name)
    return aside


def _copy_files(source: Path, target: Path) -> None:
    shutil.copytree(source, target, dirs_exist_ok=True)
