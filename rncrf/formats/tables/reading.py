"""Tables with a header: a review or sentence in each row, or else a span, a term or a word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Final

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.source import InputFile, peek, quoted
from rncrf.formats.records.labelling import Labeller
from rncrf.formats.records.reading import record_rows
from rncrf.formats.records.roles import is_flat_table
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.raw import Row
from rncrf.formats.tables import span_rows, token_rows
from rncrf.formats.tables.delimited import (
    SAMPLE_ROWS,
    Line,
    delimited_lines,
    likely_header,
    more_headers,
    named_header,
)
from rncrf.formats.tables.excel import MergedCell, workbook_lines

REPEATED_HEADERS: Final = "Rows that repeat the header were skipped"
MORE_HEADERS: Final = "Further header rows, such as a survey's questions, were skipped"
ABOVE_HEADER: Final = "Rows above the header were skipped"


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
    if index is None:
        index = likely_header(sample)
        number, cells = sample[index]
        if fields.find_name(cells, fields.text_names(source.options)):
            cause = "this row looks like data, so the table seems to have no header. Add one"
            raise source.refusal(f"row {number}", cause)
    for number, _ in sample[:index]:
        source.report.warn(ABOVE_HEADER, f"row {number}")
    header, below = sample[index], sample[index + 1 :]
    skipped = more_headers(header, below)
    for number, _ in below[:skipped]:
        source.report.warn(MORE_HEADERS, f"row {number}")
    return header, chain(below[skipped:], lines)


def column_names(header: Sequence[str]) -> list[str]:
    """Return a distinct name for each column, even where the header has none or repeats one."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, start=1):
        name = cell.strip() or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def read(source: InputFile) -> Iterable[Row]:
    header, lines = header_and_lines(source)
    names = column_names(header[1])
    if is_flat_table(names):
        return record_rows(_flat_records(names, lines), _with_sentences(source))
    first, lines = peek(lines)
    sample = [dict(zip(names, cells, strict=False)) for _, cells in first]
    if token_rows.holds_tokens(names, sample):
        return record_rows(token_rows.sentence_records(names, lines), source)
    if span_rows.is_ours(names):
        return span_rows.gather(_text_rows(source, header, lines), names, source)
    text = fields.find_name(names, fields.text_names(source.options))
    labeller = Labeller(sample, text, source)
    if not source.options.text_column:
        text = text or labeller.layout.tokens
    rows = _text_rows(source, header, lines, text)
    return labeller.without_repeats(_labelled(rows, text or "", labeller, source))


def _flat_records(names: Sequence[str], lines: Iterable[Line]) -> Iterator[tuple[str, Record]]:
    """Read our own flat table, without the apostrophes that keep its cells from being formulas."""
    names = [*map(span_rows.unguarded, names)]
    for number, cells in lines:
        values = (span_rows.unguarded(cell) or None for cell in cells)
        yield f"row {number}", dict(zip_longest(names, islice(values, len(names))))


def _with_sentences(source: InputFile) -> InputFile:
    """One of the file's own columns may be called `text`."""
    named = source.options.text_column or "sentence"
    return replace(source, options=replace(source.options, text_column=named))


def plain_rows(source: InputFile) -> Iterator[Row]:
    """Yield the rows with all their other cells as columns."""
    return _text_rows(source, *header_and_lines(source))


def _labelled(
    rows: Iterable[Row], text: str, labeller: Labeller, source: InputFile
) -> Iterator[Row]:
    for row in rows:
        record = {**row.columns, text: row.text} if labeller.may_use(row.columns) else None
        if record and (used := labeller.used_in(record)):
            try:
                labeller.label(row, record)
            except RncrfError as error:
                raise source.refusal(row.place, str(error)) from error
            row.columns = {name: cell for name, cell in row.columns.items() if name not in used}
        if type(row.text) is MergedCell:
            # A text that is merged over several rows is one review, with any labels of them all.
            row.text = str(row.text) if row.annotations else ""
        yield row


def _text_rows(
    source: InputFile, header: Line, lines: Iterator[Line], text: str | None = None
) -> Iterator[Row]:
    place, names = f"row {header[0]}", column_names(header[1])
    try:
        if not text or source.options.text_column:
            text = fields.text_name(names, source.options)
        id = fields.id_name(names, source.options)
    except RncrfError as error:
        raise source.refusal(place, f"{error}. If this row is no header, add one") from error
    plain_names = [*map(fields.plain_name, header[1])]
    if not source.options.text_column and plain_names.count(fields.plain_name(text)) > 1:
        remedy = Remedy("text_column", "Choose one with --text-column", tuple(names))
        raise source.refusal(place, f"two columns are called {quoted(text)}", remedy)
    review = fields.find_name(names, fields.REVIEW_ID_NAMES)
    return _rows(source, header[1], lines, text, id or review, review)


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
