"""Reading a workspace that cannot be written to, as when its disk is full or read-only."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from annotation.workspace import DATABASE_NAME, PROJECTS_FOLDER, Workspace, workspace_folder
from db.backups.backup import SPARE_BYTES
from db.engine.database import DamagedError, StorageError
from rncrf.system.atomic import PARTIAL_PREFIX

_DATABASE_FILES = (DATABASE_NAME, f"{DATABASE_NAME}-wal")
_TRIES = 5


class _Borrowed(Workspace):
    """The projects' files are read where they are. All else is a copy, and is thrown away."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._scratch = self.folder = scratch
        super().__init__(scratch)
        self.folder = folder

    def subfolder(self, *names: str) -> Path:
        if names[0] == PROJECTS_FOLDER:
            return self.folder.joinpath(*names)
        folder = self._scratch.joinpath(*names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


@contextmanager
def for_reading(named: Path | None, output: Path | None = None) -> Iterator[Workspace]:
    """Open the workspace for a task that changes nothing in it.

    Even to read, SQLite makes files beside a database. Where it cannot, the database is copied
    beside the task's `output`, or else to the system's temporary folder.
    """
    folder = workspace_folder(named)
    if workspace := _opened_in_place(folder):
        with closing(workspace):
            yield workspace
        return
    beside = output.resolve().parent if output else None
    usable = beside and os.access(beside, os.W_OK) and (not output or not output.is_char_device())
    with TemporaryDirectory(dir=beside if usable else None, prefix=PARTIAL_PREFIX) as scratch:
        _copy_database(folder, Path(scratch))
        with closing(_Borrowed(folder, Path(scratch))) as borrowed:
            yield borrowed


def _opened_in_place(folder: Path) -> Workspace | None:
    database = folder / DATABASE_NAME
    if not database.exists():
        return Workspace(folder)
    may_write = os.access(folder, os.W_OK) and os.access(database, os.W_OK)
    if not may_write or shutil.disk_usage(folder).free < SPARE_BYTES:
        return None
    try:
        return Workspace(folder)
    except DamagedError:
        raise
    except StorageError:  # As under a quota, which the disk's free space does not show.
        return None


def _copy_database(folder: Path, scratch: Path) -> None:
    """The database and its log make one state only if nobody wrote while they were copied."""

    def state() -> dict[str, tuple[int, int]]:
        found = {name: (folder / name) for name in _DATABASE_FILES}
        stats = {name: path.stat() for name, path in found.items() if path.exists()}
        return {name: (one.st_size, one.st_mtime_ns) for name, one in stats.items()}

    for _ in range(_TRIES):
        before = state()
        try:
            for name in before:
                shutil.copyfile(folder / name, scratch / name)
        except OSError as error:
            raise StorageError(
                f"{folder} is full or read-only, and its database could not be copied to "
                f"{scratch.parent}: {error.strerror}. Name an output on another disk."
            ) from error
        if state() == before:
            return
        for name in before:
            (scratch / name).unlink()
    raise StorageError(f"{folder} kept changing while it was read. Stop the app, and try again.")
