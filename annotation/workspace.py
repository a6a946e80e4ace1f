"""The folder that holds the database, the models and the caches."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from annotation.current_labels.upgrading import complete_old_fixes
from db.backups.backup import copy_database
from db.engine.database import DamagedError
from db.migrations.upgrading import open_database, workspace_uid
from rncrf.errors import RncrfError
from rncrf.system.atomic import PARTIAL_PREFIX, written_whole
from rncrf.system.privacy import PRIVATE_FOLDER, make_private

WORKSPACE_VARIABLE = "RNCRF_WORKSPACE"
DATABASE_NAME = "rncrf.sqlite3"
PROJECTS_FOLDER = "projects"
RESTORING_PREFIX = ".restoring-"
_SMALLEST_DATABASE = 512
_OWN_FOLDERS = (PROJECTS_FOLDER, "backups", "cache", "data", "exports", "locks", "uploads")
_OWN_PREFIXES = (DATABASE_NAME, "damaged-", ".creating.lock", ".restoring", PARTIAL_PREFIX)


def workspace_folder(named: Path | str | None = None) -> Path:
    folder = named or os.environ.get(WORKSPACE_VARIABLE) or user_data_path("rncrf", False)
    return Path(folder).expanduser().resolve()


class Workspace:
    """An open workspace, safe to share between threads. No absolute path is stored in it."""

    def __init__(
        self, folder: Path | str | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self.folder = workspace_folder(folder)
        self.clock = clock
        path = self.folder / DATABASE_NAME
        try:
            self.folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            if not path.exists():
                with FileLock(self.folder / ".creating.lock"):
                    if not path.exists() and not self._was_in_use():
                        _create_database(path)
            _keep_private(self.folder)
        except OSError as error:
            raise RncrfError(
                f"Cannot use {self.folder} as a workspace: {error.strerror}."
            ) from error
        self.check_database_is_there()
        self.database = open_database(
            path,
            lambda: copy_database(path, self.backup_path("before-migration"), checked=False),
            complete_old_fixes,
        )
        with self.database.read() as connection:
            self.uid = workspace_uid(connection)
        self.clear_killed_restores()

    @property
    def cache(self) -> Path:
        """Encoder states and the like, which can be deleted at any time."""
        return self.subfolder("cache")

    def subfolder(self, *names: str) -> Path:
        (self.folder / names[0]).mkdir(PRIVATE_FOLDER, exist_ok=True)
        folder = self.folder.joinpath(*names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def project_folder(self, project_id: int, *names: str) -> Path:
        """Return a folder of the project's, which goes when the project is deleted."""
        return self.subfolder(PROJECTS_FOLDER, str(project_id), *names)

    def backup_path(self, occasion: str, suffix: str = ".sqlite3") -> Path:
        stamp = f"{datetime.fromtimestamp(self.clock(), UTC):%Y-%m-%d-%H%M%S-%f}"[:-3]
        return self.subfolder("backups") / f"{stamp}-{occasion}{suffix}"

    def check_database_is_there(self) -> None:
        """SQLite would take an empty or missing file for a new database, and drop its log."""
        path = self.folder / DATABASE_NAME
        if not path.exists() or path.stat().st_size < _SMALLEST_DATABASE:
            state = "damaged: it is empty" if path.exists() else "missing"
            raise DamagedError(
                f"{path} is {state}. `rncrf restore FILE` brings back a file from the backups "
                "folder. To start afresh, use another workspace folder."
            )

    def clear_killed_restores(self) -> None:
        if left := list(self.folder.glob(f"{RESTORING_PREFIX}*")):
            with suppress(OSError), restore_lock(self.folder).acquire(timeout=0):
                for folder in left:
                    shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        self.database.close()

    def _was_in_use(self) -> bool:
        traces = (f"{DATABASE_NAME}-wal", "backups/*.sqlite3", f"{PROJECTS_FOLDER}/*/models")
        return any(any(self.folder.glob(trace)) for trace in traces)


def restore_lock(folder: Path) -> FileLock:
    """Held while a backup lies unpacked in the folder. It dies with its process."""
    return FileLock(folder / ".restoring.lock")


def is_own_name(name: str) -> bool:
    """Return whether what has this name in a workspace's folder belongs to the workspace."""
    return name in _OWN_FOLDERS or name.startswith(_OWN_PREFIXES)


def _keep_private(folder: Path) -> None:
    """The folder itself is left as it is if it holds anything else, as a home folder would."""
    entries = list(folder.iterdir())
    own = [one for one in entries if is_own_name(one.name)]
    backups = [path for kind in ("zip", "sqlite3") for path in folder.glob(f"backups/*.{kind}")]
    # SQLite gives its log the database's mode.
    for path in [*own, *backups, *[folder] * (own == entries)]:
        make_private(path)


def _create_database(path: Path) -> None:
    """It appears whole, so an empty file is always damage, never a database in the making."""
    with written_whole(path) as partial:
        open_database(partial, lambda: None, complete_old_fixes).close()
        make_private(partial)
