"""A file being read: how to read it, its text, and how to complain about it."""

import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Final, TypeVar

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.limits import RECORD_CHARACTERS, check_upload_size
from rncrf.formats.files.report import Report
from rncrf.text.column_polarity import COLUMN_POLARITIES
from rncrf.text.labels import Polarity
from rncrf.text.sentences import Sentence

UTF_8: Final = "utf-8"
ENCODING: Final = Remedy(
    "encoding",
    "Name its encoding with --encoding (such as cp1252 or utf-16-le), or save it as UTF-8",
)
_QUOTED_CHARACTERS: Final = 60
_NAMES_LISTED: Final = 20
_SAMPLED: Final = 100

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read a file. Every field survives a trip through JSON."""

    format: str | None = None
    """A key of `READ_FORMATS`. By default it is told from the file's name and first lines."""
    encoding: str = UTF_8
    text_column: str | Sequence[str] | None = None
    """Several are the parts of one review. A name may end in "=positive" or "=negative"."""
    id_column: str | None = None
    sheet: str | None = None
    label_names: Mapping[str, str | None] = field(default_factory=dict)
    """The file's label names, each to "ASPECT", "OPINION", or None or "ignore" to leave it out.

    A polarity and a category may follow, as in "ASPECT:negative:SCREEN". The name "*" stands for
    every unknown one. The file's own names for polarities are mapped here too.
    """
    covers: tuple[str, ...] | None = None
    """The labels that the file was annotated for. Others are not read."""
    ignore_labels: bool = False
    """Whether to read the text alone, however broken the file's labels are."""
    split_reviews: bool = True
    """Whether to split the texts of formats that may hold whole reviews."""
    from_annotator: str | None = None
    """Whose labels to read, in an export that holds several people's."""
    keep_predictions: bool = False
    """Whether to read spans that are marked as a model's predictions."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """What each field or column holds, where its name does not say: one of `ROLES`."""
    tag_names: Sequence[str] = ()
    """The tags that the numbers 0, 1, 2 and so on stand for."""
    markup: str | None = None
    """Either "keep", which takes texts as they are, or "html", which makes text of HTML."""
    quotes: str | None = None
    """In a TSV file, whether quotes enclose "cells" or are part of the "text"."""
    language: str | None = None
    """Whose rules split reviews into sentences. By default, those of English."""

    @property
    def text_columns(self) -> dict[str, Polarity | None]:
        """Each column that was named, with the polarity of what it holds."""
        named = self.text_column or ()
        columns = {}
        for one in [named] if isinstance(named, str) else named:
            name, _, ending = one.rpartition("=")
            polarity = COLUMN_POLARITIES.get(ending.lower()) if name else None
            columns[name if polarity else one] = polarity
        return columns

    @property
    def first_text_column(self) -> str | None:
        return next(iter(self.text_columns), None) if self.text_column else None


class RefusalError(RncrfError):
    """A fault whose message already names the file and place."""


@dataclass(frozen=True, slots=True)
class NamedFile:
    """A file on disk, and what its user calls it."""

    path: Path
    name: str
    uploaded: bool = False
    """Whether the limit on uploads holds for what it unpacks to."""

    @property
    def is_packed(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def suffix(self) -> str:
        """Return ".csv" for both "a.CSV" and "a.csv.gz"."""
        return PurePath(self.name.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True, slots=True)
class InputFile:
    file: NamedFile
    options: ReadOptions
    report: Report
    companion: NamedFile | None = None
    """The second file of a pair."""
    earlier: Callable[[], Sequence[Sentence]] | None = None
    """Gives the sentences that a file with none of its own is about."""

    def refusal(self, place: str | None, cause: str, remedy: Remedy | None = None) -> RncrfError:
        where = f"{self.file.name}, {place}" if place else self.file.name
        advice = f"{'' if cause.endswith('?') else '.'} {remedy.advice}" if remedy else ""
        return RefusalError(f"{where}: {cause}{advice}.", remedy=remedy)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Add the file's name and this place to whatever the block raises."""
        try:
            yield
        except RefusalError:
            raise
        except RncrfError as error:
            raise self.refusal(place, str(error)) from error

    def open(self) -> BinaryIO:
        try:
            if self.file.is_packed:
                return io.BufferedReader(_Unpacked(gzip.GzipFile(self.file.path), self), 1 << 16)
            return self.file.path.open("rb")
        except OSError as error:
            raise self._unreadable(error) from error

    def lines(self, *, piece: int | None = None) -> Iterator[str]:
        """Yield the lines with their endings; with `piece`, that many characters at a time."""
        encoding = self.options.encoding
        count = 0
        try:
            if encoding.lower() == UTF_8:
                with self.open() as raw:
                    # Of three bytes it reads only a byte-order mark, and guesses nothing.
                    encoding = json.detect_encoding(raw.read(3).ljust(3)).removesuffix("-sig")
            with self.open() as raw, io.TextIOWrapper(raw, encoding, newline="") as file:
                read = file.read if piece else file.readline
                while line := read(piece or RECORD_CHARACTERS + 1):
                    if len(line) > RECORD_CHARACTERS:
                        cause = f"the line is over the limit of {RECORD_CHARACTERS:,} characters"
                        raise self.refusal(f"line {count + 1}", cause)
                    if "\0" in line:
                        cause = f"it holds a NUL character, so it is not {encoding} text"
                        place = None if piece else f"line {count + 1}"
                        raise self.refusal(place, cause, ENCODING)
                    yield line if count else line.removeprefix("\ufeff")
                    count += 1
        except UnicodeError as error:
            place = None
            if isinstance(error, UnicodeDecodeError) and not piece:
                number = count + 1 + error.object[: error.start].count(b"\n")
                place = f"line {number}"
            raise self.refusal(place, f"this is not {encoding} text", ENCODING) from error
        except LookupError as error:
            cause = f"there is no encoding called {quoted(encoding)}"
            raise self.refusal(None, cause, ENCODING) from error
        except OSError as error:
            raise self._unreadable(error) from error

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines without their endings, numbered from 1."""
        return enumerate((line.rstrip("\r\n") for line in self.lines()), start=1)

    def _unreadable(self, error: OSError) -> RncrfError:
        return self.refusal(None, f"the file cannot be read ({error.strerror})")


class _Unpacked(io.RawIOBase):
    """The content of a .gz file, which is refused once it proves damaged or too large."""

    def __init__(self, packed: gzip.GzipFile, source: InputFile) -> None:
        self._packed, self._source = packed, source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._packed.readinto(buffer)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            cause = "this is not a whole gzip file. Download or compress it again"
            raise self._source.refusal(None, cause) from error
        if self._source.file.uploaded:
            check_upload_size(f"{self._source.file.name}, once unpacked,", self._packed.tell())
        return count

    def close(self) -> None:
        self._packed.close()
        super().close()


def peek(items: Iterable[Item]) -> tuple[list[Item], Iterator[Item]]:
    """Return the first few items, to tell a file's layout from, and then all of them."""
    rest, first, size = iter(items), [], 0
    for item in islice(rest, _SAMPLED):
        first.append(item)
        if (size := size + len(repr(item))) > RECORD_CHARACTERS:
            break
    return first, chain(first, rest)


def quoted(value: object) -> str:
    """Return a user's value for a message: short, on one line, and safe to print."""
    text = str(value)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:_QUOTED_CHARACTERS])
    return f'"{shown}…"' if len(text) > _QUOTED_CHARACTERS else f'"{shown}"'


def listed(names: Iterable[str]) -> str:
    return ", ".join(quoted(name) for name in islice(names, _NAMES_LISTED))
