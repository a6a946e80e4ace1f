"""Tables with a header: a review or sentence in each row, or else a span in each row."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.base import fields
from rncrf.formats.base.rows import Row
from rncrf.formats.base.source import InputFile, quoted
from rncrf.formats.tables import span_rows
from rncrf.formats.tables.delimited import (
    SAMPLE_ROWS,
    Line,
    delimited_lines,
    likely_header,
    named_header,
)
from rncrf.formats.tables.excel import workbook_lines

REPEATED_HEADERS: Final = "Rows that repeat the header were skipped"


def header_and_lines(source: InputFile) -> tuple[Line, Iterator[Line]]:
    """Return the header, and the rows below it. Titles above it are passed over."""
    format = source.options.format
    lines = (
        workbook_lines(source)
        if format == "xlsx"
        else delimited_lines(source, "\t" if format == "tsv" else ",")
    )
    sample = list(islice(lines, SAMPLE_ROWS))
    if not sample:
        raise source.refusal(None, "the file is empty")
    index = named_header(sample, source.options)
    index = likely_header(sample) if index is None else index
    return sample[index], chain(sample[index + 1 :], lines)


def column_names(header: Sequence[str]) -> list[str]:
    """Return a distinct name for each column, even where the header has none or repeats one."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, start=1):
        name = cell.strip() or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def read(source: InputFile) -> Iterator[Row]:
    (number, header), lines = header_and_lines(source)
    names = column_names(header)
    try:
        text = fields.text_name(names, source.options)
        id = fields.id_name(names, source.options)
    except RncrfError as error:
        raise source.refusal(
            f"row {number}", f"{error}. If this row is no header, add one"
        ) from error
    if (
        not source.options.text_column
        and [*map(fields.plain_name, header)].count(fields.plain_name(text)) > 1
    ):
        cause = f"two columns are called {quoted(text)}. Choose one with --text-column"
        raise source.refusal(f"row {number}", cause)
    review = fields.find_name(names, fields.REVIEW_ID_NAMES)
    rows = _rows(source, header, lines, text, id or review, review)
    return span_rows.gather(rows, names, source) if span_rows.holds_spans(names) else rows


def _rows(
    source: InputFile,
    header: list[str],
    lines: Iterator[Line],
    text: str,
    id: str | None,
    review: str | None,
) -> Iterator[Row]:
    names = column_names(header)
    used = {text, id, review}
    is_sentence = fields.plain_name(text) == "sentence"
    for number, cells in lines:
        place = f"row {number}"
        if cells == header and len(header) > 1:
            source.report.warn(REPEATED_HEADERS, place)
            continue
        if source.options.format == "xlsx" and len(cells) > len(names):
            names = column_names(header + [""] * (len(cells) - len(header)))
        if "".join(cells[len(names) :]).strip():
            raise source.refusal(
                place,
                f"the row has {len(cells)} cells, but the header has {len(names)}. "
                "Put quotes around a text that holds the delimiter",
            )
        record = dict(zip(names, cells, strict=False))
        yield Row(
            place,
            record.get(text, ""),
            record.get(id or "") or None,
            review_id=record.get(review or "") or None,
            columns={name: cell for name, cell in record.items() if cell and name not in used},
            is_sentence=is_sentence,
        )
