"""Clearing up after crashes and deletions."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from annotation.current_labels import refresh_stale
from annotation.importing.staging import discard_unfinished
from annotation.projects.backups import failed_lately
from annotation.projects.catalogue import bulk_lock, list_projects
from annotation.projects.deletion import purge
from annotation.workspace import Workspace
from db import deletions, jobs, projects
from db.labels import queue
from db.learning import models, rankings
from db.records import Project
from rncrf.model.record import CHECKPOINTS_FOLDER
from rncrf.system.atomic import PARTIAL_PREFIX

ABANDONED_AFTER = 24 * 3600
_LEFT_BY_A_KILL = (f"backups/{PARTIAL_PREFIX}*", f"{PARTIAL_PREFIX}*")


def tidy(workspace: Workspace) -> None:
    long_ago = workspace.clock() - ABANDONED_AFTER
    for project in list_projects(workspace):
        refresh_stale(workspace, project.id)
        _tidy_project(workspace, project, long_ago)
    with workspace.database.write() as connection:
        queue.forget_lapsed(connection, workspace.clock())
        deleted = deletions.unwanted(connection)
        owed_a_backup = deletions.pending(connection)
        busy = jobs.in_state(connection, "queued", "running")
    if not busy:
        for name in ("uploads", "exports"):
            _remove_older(workspace.subfolder(name).iterdir(), long_ago)
        _remove_older(workspace.cache.glob(f"{CHECKPOINTS_FOLDER}/*"), long_ago)
    workspace.clear_killed_restores()
    for pattern in _LEFT_BY_A_KILL:
        _remove_older(workspace.folder.glob(pattern), long_ago)
    for project_id in deleted:
        if project_id not in owed_a_backup or not failed_lately(workspace):
            with suppress(Timeout), bulk_lock(workspace, project_id).acquire(timeout=0):
                purge(workspace, project_id)


def _tidy_project(workspace: Workspace, project: Project, long_ago: float) -> None:
    with suppress(Timeout), bulk_lock(workspace, project.id).acquire(timeout=0):
        discard_unfinished(workspace, project.id)
    with workspace.database.write() as connection:
        project = projects.get(connection, project.id)
        for ranking_id in rankings.abandoned(connection, project, long_ago)[:5]:
            rankings.remove(connection, ranking_id)
        kept = {version.folder for version in models.listed(connection, project, kept=True)}
    folders = workspace.project_folder(project.id, "models").iterdir()
    _remove_older(
        (path for path in folders if path.relative_to(workspace.folder).as_posix() not in kept),
        long_ago,
    )


def _remove_older(folders: Iterable[Path], long_ago: float) -> None:
    for folder in folders:
        if folder.stat().st_mtime < long_ago:
            shutil.rmtree(folder, ignore_errors=True)
