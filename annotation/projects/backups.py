"""Making backups, while the workspace is in use. One that fails its check is never kept."""

import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.projects.catalogue import list_projects
from annotation.workspace import DATABASE_NAME, PROJECTS_FOLDER, Workspace
from db import deletions, projects
from db.backups.backup import copy_database, require_room
from db.deletions import Deletion
from db.engine.database import Connection, DamagedError, Database, StorageError
from db.records import Job, Person, Project
from rncrf.errors import RncrfError
from rncrf.system.atomic import written_whole
from rncrf.system.privacy import make_private
from rncrf.system.progress import Progress, silent

HOUR, DAY = 3600, 24 * 3600
DAILY_KEPT = 7
SETTINGS_WITH_FILES = ("vectors", "lexicon")
# A file, as the database may be what is broken.
_PROBLEM = Path("backups", "problem.log")


def back_up(
    workspace: Workspace,
    actor: Person | None,
    target: Path | None = None,
    progress: Progress = silent,
    deleted: Deletion | None = None,
) -> Path:
    """Write the database and the projects' files to a zip file, whole or not at all.

    A project that is `deleted` is in the backup as it was before.
    """
    require_researcher(workspace, actor)
    target = target or workspace.backup_path("manual", ".zip")
    if target.exists():
        raise RncrfError(f"{target} exists already. Name a new file for the backup.")
    with _noting(workspace, DamagedError if deleted is None else StorageError, target):
        _write_zip(workspace, target, deleted, progress)
    return target


def run_backup(workspace: Workspace, _job: Job, progress: Progress) -> dict[str, Any]:
    backup = back_up(workspace, OPERATOR, progress=progress)
    return {"summary": f"{backup.name} is made and checked.", "warnings": missing_files(workspace)}


def back_up_daily(workspace: Workspace) -> None:
    """Copy the database if the last copy is a day old. Models can be trained again."""
    earlier = sorted(workspace.subfolder("backups").glob("*-daily.sqlite3"))
    if (earlier and _age(workspace, earlier[-1]) < DAY) or failed_lately(workspace):
        return
    target = workspace.backup_path("daily")
    with _noting(workspace, StorageError, target):
        workspace.check_database_is_there()
        if any(project.last_sentence for project in list_projects(workspace)):
            copy_database(workspace.database.path, target)
            # Only a copy that passed its check gets this far, and pushes out an older one.
            for old in earlier[: 1 - DAILY_KEPT]:
                old.unlink()


def backup_problem(workspace: Workspace) -> str | None:
    """Return why backups are failing, until one succeeds."""
    with suppress(FileNotFoundError):
        return "The last backup failed. " + (workspace.folder / _PROBLEM).read_text("utf-8")
    return None


def failed_lately(workspace: Workspace) -> bool:
    """The worker then waits, rather than copy a large database every minute."""
    return _age(workspace, workspace.folder / _PROBLEM) < HOUR


def forget_problem(workspace: Workspace) -> None:
    with suppress(OSError):  # There is none, or the workspace is read-only.
        (workspace.folder / _PROBLEM).unlink()


def missing_files(workspace: Workspace) -> list[str]:
    """Warn of the files that settings name by path, and that a backup cannot find."""
    return [
        f'"{project.name}" takes its {setting} from {path}, which is missing and was not backed up.'
        for project in list_projects(workspace)
        for setting, path in _named_paths(project).items()
        if path.is_absolute() and not path.exists()
    ]


def list_backups(workspace: Workspace, actor: Person | None) -> list[Path]:
    """Return the backups kept in the workspace, newest first."""
    require_researcher(workspace, actor)
    folder = workspace.subfolder("backups")
    return sorted([*folder.glob("*.zip"), *folder.glob("*.sqlite3")], reverse=True)


@contextmanager
def _noting(workspace: Workspace, noted: type[StorageError], target: Path) -> Iterator[None]:
    """Keep a failure of this kind for `backup_problem`."""
    try:
        try:
            yield
        except OSError as error:
            raise StorageError(f"The backup {target} was not written: {error.strerror}.") from error
    except noted as error:
        with suppress(OSError):
            workspace.subfolder("backups")
            (workspace.folder / _PROBLEM).write_text(str(error), "utf-8")
        raise
    forget_problem(workspace)


def _age(workspace: Workspace, path: Path) -> float:
    with suppress(FileNotFoundError):
        return workspace.clock() - path.stat().st_mtime
    return float("inf")


def _write_zip(
    workspace: Workspace, target: Path, deleted: Deletion | None, progress: Progress
) -> None:
    with written_whole(target) as packed:
        progress("Copying and checking the database", None)
        snapshot = packed.with_name(f"{packed.name}.sqlite3")
        copy_database(workspace.database.path, snapshot)
        own = workspace.subfolder(PROJECTS_FOLDER).rglob("*")
        files = {path.relative_to(workspace.folder): path for path in own}
        with closing(Database(snapshot)) as copy, copy.write() as connection:
            if deleted:
                _undelete(connection, deleted)
            for project in projects.listed(connection):
                files |= _take_in_named_files(workspace, connection, project)
        require_room(target.parent, [snapshot, *files.values()])
        with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
            archive.write(snapshot, DATABASE_NAME, zipfile.ZIP_DEFLATED, compresslevel=1)
            for done, name in enumerate(sorted(files)):
                progress("Packing the models and word lists", done / len(files))
                # The worker may prune an old model meanwhile.
                with suppress(FileNotFoundError):
                    archive.write(files[name], name)
        make_private(packed)
        progress("Checking the backup", None)
        with zipfile.ZipFile(packed) as archive:
            if unreadable := archive.testzip():
                raise StorageError(f"{unreadable} did not read back from {target}. Check the disk.")


def _undelete(copy: Connection, deleted: Deletion) -> None:
    if namesake := projects.named(copy, deleted.name):
        projects.rename(copy, namesake.id, f"{deleted.name} (project {namesake.id})")
    projects.reveal(copy, deleted.project_id, deleted.name)
    deletions.end(copy, deleted.project_id)


def _take_in_named_files(
    workspace: Workspace, copy: Connection, project: Project
) -> dict[Path, Path]:
    """Point the copy's settings into the project's folder, and return what must be put there."""
    folder, settings = Path(PROJECTS_FOLDER, str(project.id)), project.settings
    files: dict[Path, Path] = {}
    for setting, named in _named_paths(project).items():
        source = workspace.folder / named
        if source.exists() and not source.is_relative_to(workspace.folder / folder):
            inside = folder / "named" / setting / source.name
            files |= {inside / one.relative_to(source): one for one in (source, *source.rglob("*"))}
            settings = settings.changed(**{setting: inside.as_posix()})
    if files:
        projects.store_settings(copy, project.id, settings)
    return files


def _named_paths(project: Project) -> dict[str, Path]:
    values = {setting: getattr(project.settings, setting) for setting in SETTINGS_WITH_FILES}
    return {setting: Path(value) for setting, value in values.items() if value}
