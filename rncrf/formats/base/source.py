"""A file being read: how to read it, its text, and how to complain about it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Final

from rncrf.errors import RncrfError
from rncrf.formats.base.limits import RECORD_CHARACTERS
from rncrf.formats.base.report import Report

UTF_8: Final = "utf-8"
ENCODING_REMEDY: Final = (
    "Name its encoding with --encoding (such as cp1252 or utf-16), or save it as UTF-8"
)
_QUOTED_CHARACTERS: Final = 60
_NAMES_LISTED: Final = 20


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read a file. Every field survives a trip through JSON."""

    format: str | None = None
    """A key of `READ_FORMATS`. By default it is told from the file's name and first lines."""
    encoding: str = UTF_8
    text_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None
    label_names: Mapping[str, str | None] = field(default_factory=dict)
    """The file's label names, each to "ASPECT", "OPINION", or None or "ignore" to leave it out."""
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


class RefusalError(RncrfError):
    """A fault whose message already names the file and place."""


@dataclass(frozen=True, slots=True)
class InputFile:
    path: Path
    name: str
    options: ReadOptions
    report: Report

    def refusal(self, place: str | None, cause: str) -> RncrfError:
        where = f"{self.name}, {place}" if place else self.name
        return RefusalError(f"{where}: {cause}.")

    def open(self) -> BinaryIO:
        try:
            return self.path.open("rb")
        except OSError as error:
            raise self._unreadable(error) from error

    def lines(self, *, piece: int | None = None) -> Iterator[str]:
        """Yield the lines with their endings; with `piece`, that many characters at a time."""
        encoding = self.options.encoding
        count = 0
        try:
            with self.path.open(encoding=encoding, newline="") as file:
                read = file.read if piece else file.readline
                while line := read(piece or RECORD_CHARACTERS + 1):
                    if len(line) > RECORD_CHARACTERS:
                        cause = f"the line is over the limit of {RECORD_CHARACTERS:,} characters"
                        raise self.refusal(f"line {count + 1}", cause)
                    if "\0" in line:
                        cause = f"it holds a NUL character, so it is not {encoding} text"
                        place = None if piece else f"line {count + 1}"
                        raise self.refusal(place, f"{cause}. {ENCODING_REMEDY}")
                    yield line if count else line.removeprefix("\ufeff")
                    count += 1
        except UnicodeError as error:
            place = None
            if isinstance(error, UnicodeDecodeError) and not piece:
                number = count + 1 + error.object[: error.start].count(b"\n")
                place = f"line {number}"
            raise self.refusal(place, f"this is not {encoding} text. {ENCODING_REMEDY}") from error
        except LookupError as error:
            cause = f"there is no encoding called {quoted(encoding)}. {ENCODING_REMEDY}"
            raise self.refusal(None, cause) from error
        except OSError as error:
            raise self._unreadable(error) from error

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines without their endings, numbered from 1."""
        return enumerate((line.rstrip("\r\n") for line in self.lines()), start=1)

    def _unreadable(self, error: OSError) -> RncrfError:
        return self.refusal(None, f"the file cannot be read ({error.strerror})")


def quoted(value: object) -> str:
    """Return a user's value for a message: short, on one line, and safe to print."""
    text = str(value)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:_QUOTED_CHARACTERS])
    return f'"{shown}…"' if len(text) > _QUOTED_CHARACTERS else f'"{shown}"'


def listed(names: Iterable[str]) -> str:
    return ", ".join(quoted(name) for name in islice(names, _NAMES_LISTED))
