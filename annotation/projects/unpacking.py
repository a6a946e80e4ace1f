"""Opening a backup, in a folder of the workspace that goes again even if the process is killed."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from annotation.workspace import DATABASE_NAME, RESTORING_PREFIX, Workspace, restore_lock
from db.backups.backup import faults
from db.engine.database import DamagedError, StorageError
from db.migrations.upgrading import APPLICATION_ID, stored_version
from rncrf.errors import RncrfError


@contextmanager
def unpacked(backup: Path, folder: Path, name: str | None = None) -> Iterator[Workspace]:
    """Open a checked, up-to-date copy of the backup. The file itself is only read."""
    name = name or str(backup)
    with (
        restore_lock(folder),
        TemporaryDirectory(dir=folder, prefix=RESTORING_PREFIX) as scratch,
        ExitStack() as held,
    ):
        database = Path(scratch, DATABASE_NAME)
        try:
            if zipfile.is_zipfile(backup):
                _extract(backup, Path(scratch))
            else:
                shutil.copyfile(backup, database)
            if not stored_version(database):
                raise DamagedError("it holds no workspace")
            staged = held.enter_context(closing(Workspace(scratch)))
            with staged.database.read() as connection:
                if found := faults(connection):
                    raise DamagedError(found[0])
        except (DamagedError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise RncrfError(f"{name} is damaged, or not a backup. Nothing changed.") from error
        except RncrfError as error:
            raise RncrfError(str(error).replace(str(database), name)) from error
        yield staged


def is_backup(path: Path) -> bool:
    """Tell a backup from a file of sentences, without unpacking it."""
    try:
        with zipfile.ZipFile(path) as archive:
            return DATABASE_NAME in archive.namelist()
    except zipfile.BadZipFile:
        with path.open("rb") as file:
            header = file.read(72)
        return header.startswith(b"SQLite") and header[68:] == APPLICATION_ID.to_bytes(4)


def _extract(backup: Path, folder: Path) -> None:
    with zipfile.ZipFile(backup) as archive:
        if DATABASE_NAME not in archive.namelist():
            raise DamagedError("it holds no workspace")
        size = sum(member.file_size for member in archive.infolist())
        # Once unpacked, and once in its place.
        if shutil.disk_usage(folder).free < 2 * size:
            raise StorageError(
                f"The backup unpacks to {size / 1e6:,.0f} MB, and restoring it needs twice that. "
                "Free some space, and try again. Nothing changed."
            )
        archive.extractall(folder)
