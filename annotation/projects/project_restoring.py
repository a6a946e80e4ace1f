"""Bringing one project out of a backup, to stand beside the workspace's others."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from annotation.accounts.roles import require_researcher
from annotation.project_state import NOTHING
from annotation.projects.backups import SETTINGS_WITH_FILES
from annotation.projects.catalogue import get_project, sole_writer, unused_name
from annotation.projects.deletion import purge
from annotation.projects.unpacking import unpacked
from annotation.workspace import PROJECTS_FOLDER, Workspace
from db import deletions, projects
from db.backups.project_copy import copy_rows, ids_are_free, plan_copy
from db.backups.renumbering import Renumbering
from db.engine.database import Connection
from db.learning import models
from db.records import Person, Project
from rncrf.errors import RncrfError
from rncrf.starter.models import STARTER
from rncrf.system.progress import Progress, silent


class WhichProjectError(RncrfError):
    """The backup has several projects, and none of them was named."""

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = names


def restore_project(
    workspace: Workspace,
    actor: Person | None,
    backup: Path,
    name: str | None,
    progress: Progress = silent,
    file_name: str | None = None,
) -> Project:
    """Add the named project, or the backup's only one. The others stay as they are now.

    One that was deleted from this workspace gets its ids back, and with them the labels that
    still wait in a browser. Any other is a copy with new ids.
    """
    require_researcher(workspace, actor)
    progress("Unpacking and checking the backup", None)
    with (
        unpacked(backup, workspace.folder, file_name) as staged,
        staged.database.read() as source,
        ExitStack() as held,
    ):
        project = _chosen(source, name, file_name or backup.name)
        ids = [project.id, *deletions.holders(source, project.id)]
        is_ours = staged.uid == workspace.uid
        if is_ours:
            for project_id in ids:
                held.enter_context(sole_writer(workspace, project_id, progress))
                purge(workspace, project_id)  # Only if it was deleted.
        keep_ids = is_ours and ids_are_free(source, workspace.database, ids)
        renumbering = plan_copy(source, workspace.database, ids, keep_ids=keep_ids)
        new_ids = [renumbering.id_in("projects", one) for one in ids]
        for project_id in new_ids:
            held.enter_context(sole_writer(workspace, project_id, progress))
        copy_rows(source, workspace.database, ids, renumbering, progress)
        files = staged.project_folder(project.id)
        shutil.copytree(files, workspace.project_folder(new_ids[0]), dirs_exist_ok=True)
        free_name = unused_name(workspace, project.name)
        with workspace.database.write() as connection:
            projects.reveal(connection, new_ids[0], free_name)
            if not keep_ids:
                _point_at_own_files(connection, project, renumbering, is_ours)
    return get_project(workspace, new_ids[0])


def _chosen(source: Connection, name: str | None, file_name: str) -> Project:
    held = projects.listed(source)
    found = [project for project in held if name in (None, project.name)]
    if len(found) == 1:
        return found[0]
    if not held:
        raise RncrfError(f"{file_name} has no project.")
    names = [project.name for project in held]
    listed = ", ".join(f'"{one}"' for one in names)
    if found:
        raise WhichProjectError(f"{file_name} has {listed}. Name one.", names)
    raise RncrfError(f'{file_name} has no project "{name}". It has {listed}.')


def _point_at_own_files(
    connection: Connection, old: Project, renumbering: Renumbering, is_ours: bool
) -> None:
    """Paths follow the project to its new folder. Another workspace's may lead nowhere else."""
    new = projects.get(connection, renumbering.id_in("projects", old.id))
    old_folder, new_folder = (PurePosixPath(PROJECTS_FOLDER, str(one.id)) for one in (old, new))

    def moved(stored: str | None) -> str | None:
        path = PurePosixPath((stored or "").replace("\\", "/"))
        if path.is_relative_to(old_folder) and ".." not in path.parts:
            return str(new_folder / path.relative_to(old_folder))
        return None

    for version in models.listed(connection, new, kept=True):
        models.change(connection, version.id, folder=moved(version.folder))
    settings = new.settings
    for setting in SETTINGS_WITH_FILES:
        stored = getattr(settings, setting)
        settings = settings.changed(**{setting: moved(stored) or (stored if is_ours else None)})
    if settings.start_from not in (None, STARTER, NOTHING):
        settings = settings.changed(start_from=moved(settings.start_from) or NOTHING)
    if settings.suggestions_from:
        source_id = renumbering.id_in("sources", settings.suggestions_from)
        settings = settings.changed(suggestions_from=source_id)
    projects.store_settings(connection, new.id, settings)
