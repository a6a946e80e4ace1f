"""Where a stream's results go: a file that survives interruption, or a pipe that cannot.

Until it is whole, `OUT` grows in the folder `OUT.partial`, beside a checkpoint that says how much
of it is good and what it is being made from.
"""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from filelock import FileLock, Timeout

from rncrf.errors import RncrfError
from rncrf.system.atomic import put_in_place, written_whole

_FORMAT_VERSION = 1
_RESULTS, _CHECKPOINT, _NEXT_CHECKPOINT, _LOCK = _OWN_FILES = (
    "results",
    "checkpoint.json",
    "checkpoint.next",
    "lock",
)

Pack = Callable[[Iterable[bytes], IO[bytes]], bool]
"""Makes an output that needs all the pieces' lines first, and returns whether it has rows."""


@dataclass(frozen=True, slots=True)
class Piece:
    """The output for one chunk, and how many of its sentences each warning applies to."""

    sentences: int
    content: bytes
    warnings: Mapping[str, int]


class Output:
    """Takes pieces in order."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.sentences = 0
        self.warnings: Counter[str] = Counter()

    def append(self, piece: Piece) -> None:
        self._file.write(piece.content)
        self._file.flush()
        self.sentences += piece.sentences
        self.warnings.update(piece.warnings)


class _CheckpointedOutput(Output):
    def __init__(self, file: BinaryIO, folder: Path, made_from: Mapping[str, str]) -> None:
        super().__init__(file)
        self._folder = folder
        self._made_from = dict(made_from)

    def append(self, piece: Piece) -> None:
        super().append(piece)
        os.fsync(self._file.fileno())
        checkpoint = {
            "version": _FORMAT_VERSION,
            "made_from": self._made_from,
            "sentences": self.sentences,
            "bytes": self._file.tell(),
            "warnings": self.warnings,
        }
        (self._folder / _NEXT_CHECKPOINT).write_text(json.dumps(checkpoint), encoding="utf-8")
        put_in_place(self._folder / _NEXT_CHECKPOINT, self._folder / _CHECKPOINT)

    def resume(self) -> None:
        """Go back to the checkpoint, dropping whatever was written after it."""
        size = 0
        if (self._folder / _CHECKPOINT).exists():
            try:
                size = self._restore()
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise self._refusal("it is damaged") from error
        self._file.truncate(size)
        self._file.seek(size)

    def _restore(self) -> int:
        checkpoint = json.loads((self._folder / _CHECKPOINT).read_bytes())
        if checkpoint["version"] != _FORMAT_VERSION:
            raise self._refusal("another version of rncrf began it")
        for name, value in self._made_from.items():
            if checkpoint["made_from"].get(name, "") != value:
                raise self._refusal(f"{name} has changed since")
        size = int(checkpoint["bytes"])
        if not 0 <= size <= self._file.tell():
            raise self._refusal("it is damaged")
        self.sentences = int(checkpoint["sentences"])
        self.warnings.update(checkpoint["warnings"])
        return size

    def _refusal(self, cause: str) -> RncrfError:
        return RncrfError(
            f"The interrupted run in {self._folder} cannot be resumed: {cause}. "
            "Add --restart to discard it, or write to another file."
        )


@contextmanager
def open_output(
    target: Path | BinaryIO,
    made_from: Mapping[str, str],
    *,
    restart: bool = False,
    pack: Pack | None = None,
) -> Iterator[Output]:
    """Yield an output that holds what an interrupted run finished, if `made_from` is the same.

    Its keys are worded for the refusal, as in "the model".
    """
    if not isinstance(target, Path):
        with _direct(target, pack) as output:
            yield output
    elif target.exists() and not target.is_file():
        # Renaming over a device or a named pipe would replace it.
        with target.open("wb") as file, _direct(file, pack) as output:
            yield output
    else:
        with _resumable(target.resolve(), made_from, restart, pack) as output:
            yield output


@contextmanager
def _direct(file: BinaryIO, pack: Pack | None) -> Iterator[Output]:
    if pack is None:
        yield Output(file)
        return
    with TemporaryFile() as results:
        yield Output(results)
        results.seek(0)
        pack(results, file)


@contextmanager
def _resumable(
    path: Path, made_from: Mapping[str, str], restart: bool, pack: Pack | None
) -> Iterator[Output]:
    folder = path.with_name(f"{path.name}.partial")
    with _working_folder(folder):
        # Results that are gone were moved into place by a run that was killed just afterwards.
        if restart or not (folder / _RESULTS).exists():
            (folder / _CHECKPOINT).unlink(missing_ok=True)
        with (folder / _RESULTS).open("ab") as file:
            output = _CheckpointedOutput(file, folder, made_from)
            output.resume()
            yield output
        if pack is None:
            put_in_place(folder / _RESULTS, path)
        else:
            with (
                (folder / _RESULTS).open("rb") as results,
                written_whole(path) as partial,
                partial.open("wb") as packed,
            ):
                if not pack(results, packed) and path.exists():
                    (folder / _CHECKPOINT).unlink(missing_ok=True)
                    raise RncrfError(f"No terms were found, so {path} was left as it was.")
        (folder / _CHECKPOINT).unlink(missing_ok=True)


@contextmanager
def _working_folder(folder: Path) -> Iterator[None]:
    """Hold the folder against other runs, and remove it unless there is something to resume."""
    if not folder.parent.is_dir():
        raise RncrfError(f"The folder {folder.parent} does not exist. Make it, or write elsewhere.")
    if folder.is_file() or (folder.is_dir() and not set(os.listdir(folder)) <= set(_OWN_FILES)):
        raise RncrfError(f"{folder} is in the way. Move it, or write to another file.")
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise RncrfError(
            f"Another run is writing to {folder}. Wait for it, or write to another file."
        ) from None
    try:
        yield
    finally:
        lock.release()
        if not (folder / _CHECKPOINT).exists():
            shutil.rmtree(folder, ignore_errors=True)
