"""Read a file a chunk at a time, have each chunk worked on, and write the results in order."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.streaming.outputs import Pack, Piece, open_output
from rncrf.streaming.runners import CHUNK_SENTENCES, Runner, chunks_of
from rncrf.system.progress import Progress
from rncrf.text.sentences import Sentence

_COUNTED_BETWEEN_REPORTS = 10_000


@dataclass(frozen=True, slots=True)
class Stream:
    """What to read, and where to write. Only a run into a file can be resumed."""

    source: Path
    target: Path | BinaryIO
    options: ReadOptions = ReadOptions()
    restart: bool = False
    """Whether to discard an interrupted run instead of resuming it."""


@dataclass(frozen=True, slots=True)
class Chunk:
    first: int
    """How many of the file's sentences come before it."""
    sentences: Sequence[Sentence]


@dataclass(frozen=True, slots=True)
class Outcome:
    sentences: int
    resumed: int
    """How many of them an earlier run had done."""
    warnings: tuple[str, ...]


def run_stream(
    stream: Stream,
    work: Callable[[Chunk], Piece],
    made_with: Mapping[str, str],
    runner: Runner,
    progress: Progress,
    pack: Pack | None = None,
) -> Outcome:
    """Run the work over the file. `made_with` names all else that decides the output."""
    source, target, report = stream.source, stream.target, Report()
    if isinstance(target, Path) and target.exists() and target.samefile(source):
        raise RncrfError(f"{target} is the input. Write to another file.")
    progress(f"Reading {source.name}", None)
    unchanged = _stamp(source)
    made_from = {**_input_identity(stream), **made_with}
    with open_output(target, made_from, restart=stream.restart, pack=pack) as output:
        # A fault in the last row is found now, not after hours whose work mending it would void.
        total = _count(read_sentences(source, stream.options, report), progress)
        resumed = output.sentences
        remaining = islice(read_sentences(source, stream.options), resumed, None)
        started = time.monotonic()
        progress(f"{resumed:,} of {total:,} sentences", resumed / total)
        for piece in runner.map(work, _numbered(chunks_of(remaining), resumed)):
            _check_unchanged(source, unchanged)
            output.append(piece)
            done = output.sentences
            left = (time.monotonic() - started) / (done - resumed) * (total - done)
            stage = f"{done:,} of {total:,} sentences, {timedelta(seconds=round(left))} left"
            progress(stage, done / total)
        _check_unchanged(source, unchanged)
    for warning, count in output.warnings.items():
        report.warn(warning, count=count)
    return Outcome(total, resumed, tuple(report.messages()))


def _input_identity(stream: Stream) -> dict[str, str]:
    with stream.source.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    # The suffix helps to tell the format.
    options = [stream.source.suffix, asdict(stream.options)]
    return {
        "the input": content,
        "an option for reading the input": json.dumps(options, sort_keys=True),
        "the version of rncrf": f"{version('rncrf')} {CHUNK_SENTENCES}",
    }


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _check_unchanged(path: Path, stamp: tuple[int, int]) -> None:
    if _stamp(path) != stamp:
        raise RncrfError(f"{path} changed while it was being read. Run again once it is complete.")


def _count(sentences: Iterable[Sentence], progress: Progress) -> int:
    count = 0
    for count, _ in enumerate(sentences, 1):
        if count % _COUNTED_BETWEEN_REPORTS == 0:
            progress(f"Checked {count:,} sentences", None)
    return count


def _numbered(chunks: Iterable[Sequence[Sentence]], first: int) -> Iterator[Chunk]:
    for sentences in chunks:
        yield Chunk(first, sentences)
        first += len(sentences)
