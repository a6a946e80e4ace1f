"""The cells of an Excel workbook, as they show on screen."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from typing import Any, Final
from xml.etree.ElementTree import ParseError

from rncrf.errors import Remedy
from rncrf.formats.files.limits import WORKBOOK_MEGABYTES
from rncrf.formats.files.source import InputFile, listed, quoted
from rncrf.formats.tables.delimited import SAMPLE_ROWS, Line, named_header

_ANOTHER: Final = Remedy("sheet", "choose one with --sheet")
OTHER_SHEETS: Final = f"Other sheets were not read; {_ANOTHER.advice}"

_ZERO_PADDED: Final = re.compile("0+")
_ESCAPED_CONTROL: Final = re.compile("_x(00[01][0-9A-Fa-f])_")
_MERGE: Final = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_DAMAGE: Final = (
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    LookupError,
    ValueError,
    TypeError,
    EOFError,
    OSError,
)


class MergedCell(str):
    """The text of a merged cell, in a row below its first."""

    __slots__ = ()


def sheet_names(source: InputFile) -> list[str]:
    with _workbook(source, cached=False) as book:
        return [sheet.title for sheet in book.worksheets]


def workbook_lines(source: InputFile) -> Iterator[Line]:
    """Yield the rows that are not empty, of the chosen sheet or the first with a text column."""
    with _workbook(source, cached=False) as book:
        chosen = _chosen_sheet(book, source)
        yield from _with_merged_cells(_lines(chosen, source), chosen)


@contextmanager
def _workbook(source: InputFile, *, cached: bool) -> Iterator[Any]:
    import openpyxl  # Slow to import, and most files are not workbooks.

    try:
        with source.open() as file:
            if (
                sum(part.file_size for part in zipfile.ZipFile(file).infolist())
                > WORKBOOK_MEGABYTES * 2**20
            ):
                cause = f"it unpacks to over the limit of {WORKBOOK_MEGABYTES:,} MB. Save it as CSV"
                raise source.refusal(None, cause)
            with warnings.catch_warnings(action="ignore"):  # They are about styles.
                book = openpyxl.load_workbook(file, read_only=True, data_only=cached)
            with closing(book):
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # Some programs record too small a size.
                yield book
    except _DAMAGE as error:
        cause = (
            "this is not a readable .xlsx workbook. Save it as .xlsx with no password, or as CSV"
        )
        raise source.refusal(None, cause) from error


def _chosen_sheet(book: Any, source: InputFile) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    wanted = source.options.sheet
    if wanted is not None:
        if wanted not in sheets:
            raise source.refusal(None, f"there is no sheet {quoted(wanted)}", _one_of(sheets))
        return sheets[wanted]
    visible = [name for name, sheet in sheets.items() if sheet.sheet_state == "visible"]
    samples = {name: list(islice(_lines(sheets[name], source), SAMPLE_ROWS)) for name in visible}
    filled = [name for name in visible if samples[name]]
    named = [name for name in filled if named_header(samples[name], source.options) is not None]
    if not named and len(filled) > 1:
        raise source.refusal(None, "it is not clear which sheet holds the texts", _one_of(filled))
    chosen = (named or filled or list(sheets))[0]
    for name in filled:
        source.report.warn(OTHER_SHEETS, quoted(name), name != chosen, _ANOTHER)
    return sheets[chosen]


def _one_of(sheets: Collection[str]) -> Remedy:
    return Remedy("sheet", f"Choose one with --sheet: {listed(sheets)}", tuple(sheets))


def _lines(sheet: Any, source: InputFile) -> Iterator[Line]:
    with ExitStack() as stack:
        results = None
        for number, row in enumerate(_filled_cells(sheet), start=1):
            shown = {cell.column: _shown(cell) for cell in row}
            if any(cell.data_type == "f" for cell in row):
                # A formula's last result is only in a second view of the workbook.
                if results is None:
                    book = stack.enter_context(_workbook(source, cached=True))
                    results = enumerate(_filled_cells(book[sheet.title]), start=1)
                computed = next(cached for at, cached in results if at == number)
                shown |= {cell.column: _shown(cell) for cell in computed if cell.data_type != "e"}
            if "".join(shown.values()).strip():
                cells = [""] * max(shown)
                for column, cell in shown.items():
                    cells[column - 1] = cell
                yield number, cells


def _filled_cells(sheet: Any) -> Any:
    """Yield each row's cells that have a value. openpyxl would pad it up to its last styled one."""
    from openpyxl.cell.read_only import ReadOnlyCell

    sheet._get_row = lambda cells, *_: [
        ReadOnlyCell(sheet, **cell) for cell in cells if cell["value"] is not None
    ]
    return sheet.iter_rows()


def _with_merged_cells(lines: Iterable[Line], sheet: Any) -> Iterator[Line]:
    """Give a cell that is merged down several rows to each of them. Only the first stores it."""
    merges = _merges(sheet)
    running: dict[int, tuple[int, MergedCell]] = {}
    for number, cells in lines:
        running = {column: merge for column, merge in running.items() if merge[0] >= number}
        for column, (_, cell) in running.items():
            cells += [""] * (column - len(cells))
            cells[column - 1] = cell
        for column, last_row in merges.get(number, ()):
            if column <= len(cells):
                running[column] = last_row, MergedCell(cells[column - 1])
        yield number, cells


def _merges(sheet: Any) -> dict[int, set[tuple[int, int]]]:
    """Return the column and last row of the merges that start in each row.

    They are listed after the cells, where openpyxl's streaming reader never looks.
    """
    from openpyxl.utils import column_index_from_string

    merges: dict[int, set[tuple[int, int]]] = {}
    with sheet._get_source() as xml:
        tail = b""
        while piece := xml.read(1 << 20):
            for letters, first, last in _MERGE.findall(tail + piece):
                column = column_index_from_string(letters.decode())
                merges.setdefault(int(first), set()).add((column, int(last)))
            tail = piece[-100:]
    return merges


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value):
        padded = _ZERO_PADDED.fullmatch(cell.number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
