"""A flat table with a row for each quad, for spreadsheets and data frames.

Its columns are known only once every sentence has been seen. So each sentence is first a line of
JSON, and the table is made from a file of those.
"""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import TextIOWrapper
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any, Final, Literal, get_args

import orjson

from rncrf.formats.tables.span_rows import spreadsheet_text
from rncrf.text.labels import Labels, Quad, end_identities, lone_end
from rncrf.text.sentences import Sentence

TableFormat = Literal["csv", "parquet"]
TABLE_FORMATS: Final[tuple[TableFormat, ...]] = get_args(TableFormat)
Row = dict[str, Any]

FIELDS: Final = {
    **dict.fromkeys(("aspect", "opinion", "polarity", "category"), "string"),
    "confidence": "float64",
    "sentence": "string",
    "predicted": "bool",
    **dict.fromkeys(("id", "review_id"), "string"),
    "position": "int64",
    **dict.fromkeys(("aspect_start", "aspect_end", "opinion_start", "opinion_end"), "int64"),
}
"""Ours, with their types in Arrow. The file's own columns follow, as text."""
_ROWS_AT_ONCE: Final = 10_000


def quads_and_lone_spans(labels: Labels) -> list[Quad]:
    """A span in no quad gets one of its own, so that no term is lost."""
    quads = labels.quads
    used = {end for quad in quads for end in end_identities(quad.ends)}
    lone = [span.identity for span in labels.spans if span.identity not in used]
    return [*quads, *(Quad(*lone_end(identity)) for identity in lone)]


def confidence_of(quad: Quad, labels: Labels) -> float | None:
    """Return that of its least sure part, or `None` if no part is a model's."""
    ends = end_identities(quad.ends)
    parts = [span.confidence for span in labels.spans if span.identity in ends]
    known = [float(part) for part in (*parts, *(quad.confidence or ())) if part is not None]
    return min(known, default=None)


def row(sentence: Sentence, quad: Quad, confidence: float | None, predicted: bool) -> Row:
    terms = [end and sentence.text[end[0] : end[1]] for end in quad.ends]
    offsets = [offset for end in quad.ends for offset in end or (None, None)]
    said = (quad.polarity, quad.category, confidence and round(confidence, 4), sentence.text)
    place = (sentence.id, sentence.review_id, sentence.position)
    return dict(zip(FIELDS, (*terms, *said, predicted, *place, *offsets), strict=True))


def line(sentence: Sentence, predicted: bool) -> bytes:
    labels = sentence.labels
    rows = [
        row(sentence, quad, confidence_of(quad, labels), predicted)
        for quad in quads_and_lone_spans(labels)
    ]
    return line_of_rows(rows, sentence.columns)


def line_of_rows(rows: Sequence[Row], columns: Mapping[str, str]) -> bytes:
    return orjson.dumps([rows, dict(columns)], option=orjson.OPT_APPEND_NEWLINE)


def write_table(lines: Iterable[bytes], out: IO[bytes], format: TableFormat) -> bool:
    """Make the table in flat memory, and return whether it has any rows."""
    with TemporaryFile() as spool:
        spool.writelines(lines)
        spool.seek(0)
        fields, headings = _header(spool)
        spool.seek(0)
        (_write_csv if format == "csv" else _write_parquet)(_rows(spool, headings), fields, out)
        spool.seek(0)
        return next(_rows(spool, headings), None) is not None


def data_frame(lines: Sequence[bytes]) -> Any:
    fields, headings = _header(lines)
    return _arrow_table(list(_rows(lines, headings)), fields).to_pandas()


def _header(lines: Iterable[bytes]) -> tuple[dict[str, str], dict[str, str]]:
    """Return every field with its type, and the headings that the file's own columns get."""
    fields = dict(FIELDS)
    names: dict[str, None] = {}
    for one in lines:
        rows, columns = orjson.loads(one)
        names |= dict.fromkeys(columns)
        fields |= {name: "string" for name in (rows[0] if rows else ()) if name not in fields}
    headings = {}
    for name in names:
        heading = name
        while heading in fields or (heading != name and heading in names):
            heading = f"file_{heading}"
        headings[name], fields[heading] = heading, "string"
    return fields, headings


def _rows(lines: Iterable[bytes], headings: Mapping[str, str]) -> Iterator[Row]:
    for one in lines:
        rows, columns = orjson.loads(one)
        cells = {headings[name]: cell for name, cell in columns.items()}
        yield from (each | cells for each in rows)


def _write_csv(rows: Iterable[Row], fields: Mapping[str, str], out: IO[bytes]) -> None:
    # The byte-order mark is how Excel knows UTF-8. Quotes keep it from splitting at semicolons.
    text = TextIOWrapper(out, "utf-8-sig", newline="")
    try:
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(spreadsheet_text, fields))
        for each in rows:
            cells = map(each.get, fields)
            writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in cells)
    finally:
        text.detach()


def _write_parquet(rows: Iterator[Row], fields: Mapping[str, str], out: IO[bytes]) -> None:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetWriter(out, _arrow_table([], fields).schema) as writer:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_table(_arrow_table(batch, fields))


def _arrow_table(rows: Sequence[Row], fields: Mapping[str, str]) -> Any:
    import pyarrow  # Slow to import.

    return pyarrow.Table.from_pylist(rows, pyarrow.schema(fields.items()))
