"""Where a command may write, and what the file's name says that it holds.

A parameter is an output if its `click.Path` is `writable`. Each is checked before its command runs.
"""

import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Final, TypeVar

import click

from annotation.cli.pipes import DASH
from annotation.projects.backups import SETTINGS_WITH_FILES
from annotation.projects.borrowing import for_reading
from annotation.workspace import DATABASE_NAME, Workspace, is_own_name, workspace_folder
from db import files_read, projects
from db.packing import stable_hash
from rncrf.errors import RncrfError
from rncrf.system.atomic import written_whole

OUTPUT_FILE: Final = click.Path(
    dir_okay=False, writable=True, readable=False, allow_dash=True, path_type=Path
)
OUTPUT_FOLDER: Final = click.Path(file_okay=False, writable=True, path_type=Path)

_SUFFIXES_OF_FORMATS: Final = (
    *(".bio", ".conllu", ".csv", ".json", ".jsonl", ".parquet", ".xml", ".html", ".pdf"),
    *(".xls", ".xlsx", ".ods", ".zip", ".gz", ".bz2", ".xz"),
)

Format = TypeVar("Format", bound=str)


def format_by_suffix(output: Path, formats: Mapping[str, Format], default: Format) -> Format:
    """Return the format of the longest suffix that fits. One like `.txt` promises none."""
    name = output.name.lower()
    if fitting := [suffix for suffix in formats if name.endswith(suffix)]:
        return formats[max(fitting, key=len)]
    if name.endswith(_SUFFIXES_OF_FORMATS):
        raise RncrfError(
            f"This command writes no {output.suffix} file, so {output} would not hold what its "
            f"name says. End it in {', '.join(formats)}."
        )
    return default


@contextmanager
def whole_file(output: Path) -> Iterator[BinaryIO]:
    """Open an output. If the block fails, an earlier file of that name is left as it was."""
    if output == DASH:
        yield sys.stdout.buffer
    elif output.exists() and not output.is_file():  # A pipe or a device.
        with output.open("wb") as out:
            yield out
    else:
        with written_whole(output.resolve()) as partial, partial.open("wb") as out:
            yield out


def check_outputs(context: click.Context) -> None:
    """Raise unless the command's outputs spare the workspace, its inputs and imported files."""
    outputs, inputs = [], []
    for parameter in context.command.params:
        given = context.params.get(parameter.name or "")
        is_output = isinstance(parameter.type, click.Path) and parameter.type.writable
        for value in given if isinstance(given, tuple) else [given]:
            if is_output and value not in (None, DASH):
                outputs.append((Path(value), parameter.type is OUTPUT_FOLDER))
            elif not is_output and parameter.name not in ("folder", "name"):
                inputs += [Path(value)] if isinstance(value, str | Path) and value else []
    folder = workspace_folder(context.params.get("folder"))
    for output, is_folder in outputs:
        # A backup replaces no file, and the backups folder is where one belongs.
        if (context.command.name, output.resolve().parent.name) != ("backup", "backups"):
            _spare_workspaces(output)
        if not is_folder:
            if not output.resolve().parent.is_dir():
                raise RncrfError(f"Cannot write {output}: there is no folder {output.parent}.")
            _spare_inputs(output, inputs)
            _spare_imported(output, folder)
    if len({output.resolve() for output, _ in outputs}) < len(outputs):
        raise RncrfError("Two outputs have one name. Give each its own file.")


def remember_read(workspace: Workspace, *files: Path | None) -> None:
    """Keep later commands from writing over these files."""
    marks = [mark for file in files if file and file.is_file() for mark in _marks(file)]
    if marks:
        with workspace.database.write() as connection:
            files_read.add(connection, marks)


def _spare_workspaces(output: Path) -> None:
    """A workspace's folder may be the working folder, so only its own names are taken."""
    path = output.resolve()
    for entry in (path, *path.parents):
        # Downloads are kept in `data`, and can be fetched again.
        is_own = is_own_name(entry.name) and entry.name != "data"
        if is_own and (entry.parent / DATABASE_NAME).exists():
            raise RncrfError(
                f"{output} is among the own files of the workspace {entry.parent}. Write elsewhere."
            )


def _spare_inputs(output: Path, inputs: list[Path]) -> None:
    if not output.is_file():
        return
    for read in inputs:
        with suppress(OSError):  # Most texts name no file, and stdin may be none.
            found = os.fstat(sys.stdin.fileno()) if read == DASH else read.stat()
            is_in_model = stat.S_ISDIR(found.st_mode) and (read / "model.json").exists()
            if os.path.samestat(found, output.stat()) or (
                is_in_model and output.resolve().is_relative_to(read.resolve())
            ):
                raise RncrfError(f"{output} is an input of this command. Write to another file.")


def _spare_imported(output: Path, folder: Path) -> None:
    if not (folder / DATABASE_NAME).exists():
        return
    with for_reading(folder, output) as workspace:
        if not output.exists():
            _forget_place(workspace, output)
        elif output.is_file() and _was_imported(workspace, output):
            raise RncrfError(
                f"{output} was imported into this workspace, and may be the only copy. "
                "Write to another file, or delete that one first."
            )


def _was_imported(workspace: Workspace, file: Path) -> bool:
    with workspace.database.read() as connection:
        # An upload has no path. It is known by its name, and by being older than its import.
        imported = files_read.last_imported(connection, file.resolve().name)
        is_upload = imported is not None and file.stat().st_mtime <= imported
        named = (
            getattr(project.settings, setting)
            for project in projects.listed(connection)
            for setting in SETTINGS_WITH_FILES
        )
        return (
            is_upload
            or str(file.resolve()) in named
            or files_read.has_any(connection, _marks(file))
        )


def _forget_place(workspace: Workspace, output: Path) -> None:
    """The file that was imported from here is gone, so the name is free again."""
    with workspace.database.read() as connection:
        is_known = files_read.has_any(connection, [_place(output)])
    if is_known:
        with suppress(RncrfError), workspace.database.write() as connection:
            files_read.forget(connection, _place(output))


def _marks(file: Path) -> list[int]:
    """The first outlasts an edit, and the second a move."""
    status = file.stat()
    return [_place(file), stable_hash(status.st_size, status.st_mtime_ns)]


def _place(file: Path) -> int:
    return stable_hash(os.fsencode(file.resolve()).hex())
