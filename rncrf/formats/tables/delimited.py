"""The cells of CSV, TSV and Excel files, and where their header is."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Final, NamedTuple

from rncrf.errors import Remedy
from rncrf.formats.files.limits import RECORD_CHARACTERS
from rncrf.formats.files.source import InputFile, ReadOptions
from rncrf.formats.rows import fields

Line = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

SAMPLE_ROWS: Final = 30
_DELIMITERS: Final = ",;\t|"
_NO_DELIMITER: Final = "\x1f"
QUOTE_CHOICES: Final = ("cells", "text")
_QUOTES: Final = Remedy(
    "quotes",
    "Use --quotes text if quotes are part of the text, or --quotes cells if they enclose it",
)
_JOINS_ROWS: Final = "a quote opens here and closes on a later line, which would join rows"
SEVERAL_LINES: Final = "Lines between a pair of quotes were read as one text"
_NUMBER: Final = re.compile(r"\s*\d[\d.,:/ TZ+-]*")
"""Or a date in figures."""
_SURVEY_CELL: Final = re.compile(r'\{"ImportId":|Open-Ended Response\Z')
_MOST_FURTHER_HEADERS: Final = 2
_NUMBER_OR_SENTENCE: Final = re.compile(r"\s*(?:\d[\d.,:/ -]*|.*\S \S.*[.!])\s*")
_WORD_NAMES: Final = (*fields.TOKEN_NAMES, "word")
_LONGEST_WORD: Final = 12


class _Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True
    spaced: bool = False
    """Whether a space follows each delimiter, as in `id, text`."""


def delimited_lines(source: InputFile, usual_delimiter: str) -> Iterator[Line]:
    """Yield the rows that are not empty, split at the delimiter that the header uses."""
    csv.field_size_limit(RECORD_CHARACTERS)
    dialect = _dialect(source, usual_delimiter)
    if source.options.quotes:
        dialect = dialect._replace(quoted=source.options.quotes == "cells")
    elif "\t" in (dialect.delimiter, usual_delimiter):
        dialect = dialect._replace(quoted=_has_quoting(source, dialect))
    return _lines(source, dialect, checks_quotes=not source.options.quotes)


def _has_quoting(source: InputFile, dialect: _Dialect) -> bool:
    """Tab-separated files are often written with no quoting, so a quote is just a character."""
    if not any('"' in piece for piece in source.lines(piece=1 << 18)):
        return False
    raw: list[str] = []

    def recorded() -> Iterator[str]:
        for line in source.lines():
            raw.append(line)
            yield line

    joined = None
    reader = csv.reader(
        recorded(), delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True
    )
    try:
        for number, cells in enumerate(reader, start=1):
            written = "".join(raw)
            # A program that quotes cells quotes every cell that holds a quote.
            if any('"' in cell and cell.replace('"', '""') not in written for cell in cells):
                return False
            if len(raw) > 1 and (len(cells) == 1 or written.count("\t") >= len(cells)):
                tabs = {line.count("\t") for line in raw if line.strip()}
                if len(cells) > 1 and tabs == {len(cells) - 1}:
                    return False
                joined = joined or number
            raw.clear()
    except csv.Error:
        return False
    if joined:
        raise source.refusal(f"row {joined}", _JOINS_ROWS, _QUOTES)
    return True


def _lines(
    source: InputFile, dialect: _Dialect, *, strict: bool = True, checks_quotes: bool = False
) -> Iterator[Line]:
    reader = csv.reader(
        source.lines(),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.spaced,
        strict=strict,
    )
    number = lines_read = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if checks_quotes and reader.line_num > lines_read + 1:
                _check_line_breaks(f"row {number}", cells, dialect, source)
            lines_read = reader.line_num
            if "".join(cells).strip():
                yield number, cells
    except csv.Error as error:
        raise source.refusal(
            f"row {number + 1}",
            "a cell opens a quote and does not end with one. Put quotes around the whole cell, "
            'and write a quote inside it as ""',
        ) from error


def _check_line_breaks(place: str, cells: list[str], dialect: _Dialect, source: InputFile) -> None:
    """Raise if a row with line breaks would be several rows of its kind, but for a stray quote."""
    if len(cells) == 1:
        source.report.warn(SEVERAL_LINES, place, remedy=_QUOTES)
        return
    # In prose, a space follows a comma.
    delimiter = re.escape(dialect.delimiter) + ("" if dialect.spaced else r"(?=[^ ])")
    lines = dialect.delimiter.join(cells).splitlines()
    own = _kinds(cells)
    if sum(_kinds(re.split(delimiter, line)) == own for line in lines) > 1:
        raise source.refusal(place, _JOINS_ROWS, _QUOTES)


def _kinds(cells: Sequence[str]) -> list[bool]:
    return [bool(_NUMBER.fullmatch(cell)) for cell in cells]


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
    named = [
        index
        for index, (_, cells) in enumerate(sample)
        if (name := fields.find_name(cells, wanted))
        and (options.text_column or _heads_texts(sample, index, cells.index(name)))
    ]
    if not named and not options.text_column and sample:
        index = likely_header(sample)
        return index if fields.find_name(sample[index][1], _WORD_NAMES) else None
    if not named:
        return None
    first = named[0]
    if _filled(sample[first]) == 1:
        return next((index for index in named if _filled(sample[index]) > 1), first)
    return first


def _heads_texts(sample: Sequence[Line], index: int, column: int) -> bool:
    """Tell a header from a row of data that has a cell such as `review`."""
    below = [cells[column].strip() for _, cells in sample[index + 1 :] if len(cells) > column]
    below = [cell for cell in below if cell]
    texts = sum(" " in cell or len(cell) > _LONGEST_WORD or not cell.isascii() for cell in below)
    over_texts = 2 * texts > len(below)
    like_data = any(map(_NUMBER_OR_SENTENCE.fullmatch, sample[index][1]))
    if any(_filled(line) >= _filled(sample[index]) for line in sample[:index]):
        return over_texts and not like_data
    return over_texts or not like_data


def more_headers(header: Line, below: Sequence[Line]) -> int:
    """Return how many of the rows below the header are headers too, as in a survey's export."""
    for count in range(min(_MOST_FURTHER_HEADERS, len(below)), 0, -1):
        cells = below[count - 1][1]
        if cells == header[1]:
            continue  # It is counted as a repeat.
        if any(map(_SURVEY_CELL.match, cells)):
            return count
        if count == 1 and _names_columns(cells, header[1], below[1:]):
            return count
    return 0


def _names_columns(cells: Sequence[str], header: Sequence[str], data: Sequence[Line]) -> bool:
    """Whether two cells say their headings again, or are titles above nothing but numbers."""
    if any(_kinds(cells)):
        return False

    def is_name(column: int, cell: str, heading: str) -> bool:
        below = [row[column] for _, row in data if len(row) > column and row[column]]
        is_title = " " in cell.strip() or cell[1:].lower() != cell[1:] != cell[1:].upper()
        repeats = fields.plain_name(cell) == fields.plain_name(heading) and cell not in below
        return repeats or (is_title and len(below) > 2 and all(_kinds(below)))

    pairs = enumerate(zip(cells, header, strict=False))
    return len({cell for column, (cell, name) in pairs if cell and is_name(column, cell, name)}) > 1


def likely_header(sample: Sequence[Line]) -> int:
    """Return the first row that is about as wide as the table, for a user to choose columns."""
    widest = max(map(_filled, sample))
    index = next(index for index, line in enumerate(sample) if 2 * _filled(line) > widest)
    # A row that names groups of columns has gaps, where the header below it has none.
    has_gaps = _filled(sample[index]) < widest
    if has_gaps and len(sample) > index + 2 and _filled(below := sample[index + 1]) == widest:
        has_numbers = any(any(_kinds(cells)) for _, cells in sample[index + 2 :])
        if has_numbers and not any(map(_NUMBER_OR_SENTENCE.fullmatch, below[1])):
            return index + 1
    return index


def _filled(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line[1])
