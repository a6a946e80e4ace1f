"""The cells of CSV, TSV and Excel files, and where their header is."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Final, NamedTuple

from rncrf.errors import RncrfError
from rncrf.formats.base import fields
from rncrf.formats.base.limits import RECORD_CHARACTERS
from rncrf.formats.base.source import InputFile, ReadOptions

Line = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

SAMPLE_ROWS: Final = 30
_DELIMITERS: Final = ",;\t|"
_NO_DELIMITER: Final = "\x1f"


class _Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True
    spaced: bool = False
    """Whether a space follows each delimiter, as in `id, text`."""


def delimited_lines(source: InputFile, usual_delimiter: str) -> Iterator[Line]:
    """Yield the rows that are not empty, split at the delimiter that the header uses."""
    csv.field_size_limit(RECORD_CHARACTERS)
    dialect = _dialect(source, usual_delimiter)
    if "\t" in (dialect.delimiter, usual_delimiter):
        # Tab-separated files are often written with no quoting, so a quote is just a character.
        try:
            for _ in _lines(source, dialect):
                pass
        except RncrfError:
            dialect = dialect._replace(quoted=False)
    return _lines(source, dialect)


def _lines(source: InputFile, dialect: _Dialect, *, strict: bool = True) -> Iterator[Line]:
    reader = csv.reader(
        source.lines(),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.spaced,
        strict=strict,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if "".join(cells).strip():
                yield number, cells
    except csv.Error as error:
        raise source.refusal(
            f"row {number + 1}",
            "a cell opens a quote and does not end with one. Put quotes around the whole cell, "
            'and write a quote inside it as ""',
        ) from error


def _dialect(source: InputFile, usual: str) -> _Dialect:
    samples = {
        delimiter: list(islice(_lines(source, _Dialect(delimiter), strict=False), SAMPLE_ROWS))
        for delimiter in dict.fromkeys(usual + _DELIMITERS)
    }
    headers = {
        delimiter: sample[index][1]
        for delimiter, sample in samples.items()
        if (index := named_header(sample, source.options)) is not None
    }
    if not headers:
        return _Dialect(max(samples, key=lambda delimiter: _rows_that_agree(samples[delimiter])))
    delimiter, (_, *later) = max(headers.items(), key=lambda header: len(header[1]))
    if not later:
        # With one column, a comma is part of the text whether or not it is quoted.
        return _Dialect(_NO_DELIMITER)
    return _Dialect(delimiter, spaced=all(name.startswith(" ") for name in later))


def _rows_that_agree(sample: Iterable[Line]) -> int:
    return max(Counter(len(cells) for _, cells in sample if len(cells) > 1).values(), default=0)


def named_header(sample: Sequence[Line], options: ReadOptions) -> int | None:
    """Return which of the first rows names the text column. A title such as `Review` does not."""
    wanted = fields.text_names(options)
    named = [index for index, (_, cells) in enumerate(sample) if fields.find_name(cells, wanted)]
    if not named:
        return None
    first = named[0]
    if _filled(sample[first]) == 1:
        return next((index for index in named if _filled(sample[index]) > 1), first)
    return first


def likely_header(sample: Sequence[Line]) -> int:
    """Return the first row that is about as wide as the table, for a user to choose columns."""
    widest = max(map(_filled, sample))
    return next(index for index, line in enumerate(sample) if 2 * _filled(line) > widest)


def _filled(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line[1])
