"""Writing a file or a folder whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

PARTIAL_PREFIX: Final = ".partial-"
"""Starts the name of the folder that a killed writer leaves behind."""


@contextmanager
def written_whole(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a free path beside the target, and `put_in_place` what the block makes there."""
    with TemporaryDirectory(dir=target.parent, prefix=PARTIAL_PREFIX) as scratch:
        partial = Path(scratch, target.name)
        yield partial
        put_in_place(partial, target, durable=durable)


def put_in_place(finished: Path, target: Path, *, durable: bool = True) -> None:
    """Rename a file or folder over the target. If `durable`, that outlasts a power cut."""
    if finished.is_file() and target.is_file():
        shutil.copymode(target, finished)
    if durable:
        for path in (*finished.rglob("*"), finished):
            _sync(path)
    if finished.is_dir() and target.is_dir():
        _swap_folders(finished, target)
    else:
        finished.replace(target)
    if durable:
        _sync(target.parent)


def _swap_folders(new: Path, target: Path) -> None:
    """No system renames over a folder that has files, so the old one steps aside first."""
    with TemporaryDirectory(dir=target.parent, prefix=PARTIAL_PREFIX) as scratch:
        old = target.rename(Path(scratch, target.name))
        try:
            new.rename(target)
        except BaseException:
            old.rename(target)
            raise


def _sync(path: Path) -> None:
    if path.is_dir() and sys.platform == "win32":
        return  # Windows cannot open a folder.
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
