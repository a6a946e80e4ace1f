"""Making backups, while the workspace is in use."""

import zipfile
from contextlib import suppress
from pathlib import Path

from annotation.accounts.roles import require_researcher
from annotation.projects.catalogue import list_projects
from annotation.workspace import DATABASE_NAME, PROJECTS_FOLDER, Workspace
from db.backup import copy_database
from db.database import StorageError
from db.records import Person
from rncrf.atomic import written_whole
from rncrf.errors import RncrfError

DAY = 24 * 3600
DAILY_KEPT = 7


def back_up(
    workspace: Workspace, actor: Person | None, target: Path | None = None, occasion: str = "manual"
) -> Path:
    """Write the database and the projects' files to a zip file, whole or not at all."""
    require_researcher(workspace, actor)
    target = target or workspace.backup_path(occasion, ".zip")
    if target.exists():
        raise RncrfError(f"{target} exists already. Name a new file for the backup.")
    try:
        _write_zip(workspace, target)
    except OSError as error:
        raise StorageError(f"The backup {target} was not written: {error.strerror}.") from error
    return target


def _write_zip(workspace: Workspace, target: Path) -> None:
    with written_whole(target) as packed:
        snapshot = packed.with_name(f"{packed.name}.sqlite3")
        copy_database(workspace.database.path, snapshot)
        with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
            archive.write(snapshot, DATABASE_NAME, zipfile.ZIP_DEFLATED, compresslevel=1)
            for path in sorted(workspace.subfolder(PROJECTS_FOLDER).rglob("*")):
                # The worker may prune an old model meanwhile.
                with suppress(FileNotFoundError):
                    archive.write(path, path.relative_to(workspace.folder))


def back_up_daily(workspace: Workspace) -> None:
    """Copy the database if the last copy is a day old. Models can be trained again."""
    earlier = sorted(workspace.subfolder("backups").glob("*-daily.sqlite3"))
    if earlier and workspace.clock() - earlier[-1].stat().st_mtime < DAY:
        return
    if any(project.last_sentence for project in list_projects(workspace)):
        copy_database(workspace.database.path, workspace.backup_path("daily"))
        for old in earlier[: 1 - DAILY_KEPT]:
            old.unlink()


def list_backups(workspace: Workspace, actor: Person | None) -> list[Path]:
    """Return the backups kept in the workspace, newest first."""
    require_researcher(workspace, actor)
    folder = workspace.subfolder("backups")
    return sorted([*folder.glob("*.zip"), *folder.glob("*.sqlite3")], reverse=True)
