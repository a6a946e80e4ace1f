"""Our own table with a span in each row: written as CSV for spreadsheets, and read back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.jsonl import columns_json
from rncrf.formats.rows import fields
from rncrf.formats.rows.raw import (
    ANYONE,
    RawLabels,
    RawLink,
    RawSpan,
    Row,
    id_or_placeholder,
    own_id,
)
from rncrf.formats.target import Target, covered
from rncrf.text.labels import ASPECT, Span
from rncrf.text.sentences import Sentence

# The byte-order mark is how Excel knows that a CSV file is UTF-8.
HEADER: Final = (
    "\ufeffid,text,start,end,term,label,polarity,confidence,about,"
    "covers,predicted,review_id,position,columns\r\n"
)

_ROLES: Final = (
    *("start", "end", "term", "label", "polarity", "confidence", "about"),
    *("covers", "predicted", "position", "columns"),
)
# Apostrophes count too, so that exactly one can be taken off again.
_FORMULA: Final = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NEEDS_QUOTES: Final = re.compile(r'[",;\t\r\n]')
_ABOUT: Final = re.compile(r"\[(\d{1,9}):(\d{1,9})\](\w*)")


def spreadsheet_text(text: str) -> str:
    """Return text that a spreadsheet will not run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def is_ours(names: Sequence[str]) -> bool:
    found = {role for role in _ROLES if fields.find_name(names, [role])}
    return {"start", "end", "label"} <= found and bool({"covers", "about"} & found)


def gather(rows: Iterable[Row], names: Sequence[str], source: InputFile) -> Iterator[Row]:
    """Make one row of each run of rows with the same id and text."""
    roles = {name: role for role in _ROLES if (name := fields.find_name(names, [role]))}
    ours = "covers" in roles.values()
    for _, group in groupby(rows, lambda row: (row.id, row.text)):
        spans: list[RawSpan] = []
        links: list[RawLink] = []
        same = list(group)
        for row in same:
            cells = {roles[name]: cell for name, cell in row.columns.items() if name in roles}
            try:
                if cells.keys() & {"start", "end"} and not source.options.ignore_labels:
                    spans.append(_span(cells, guarded=ours))
                    links += _links(cells.get("about", ""), spans[-1])
                if row is same[-1]:
                    whole = _sentence_row(same[0], cells, roles, guarded=ours)
            except RncrfError as error:
                raise source.refusal(row.place, str(error)) from error
        covers = cells.get("covers", "").split() if ours else None
        predicted = fields.means_predicted(cells.get("predicted"))
        whole.annotations = {ANYONE: RawLabels(spans, links, covers, predicted)}
        yield whole


def _span(cells: Mapping[str, str], *, guarded: bool) -> RawSpan:
    term = cells.get("term")
    return RawSpan(
        fields.whole_number(cells.get("start"), "start"),
        fields.whole_number(cells.get("end"), "end"),
        cells.get("label", ASPECT).strip(),
        cells.get("polarity"),
        fields.confidence(cells.get("confidence")),
        unguarded(term) if term and guarded else term,
    )


def _links(cell: str, opinion: RawSpan) -> Iterator[RawLink]:
    for entry in cell.split():
        if not (match := _ABOUT.fullmatch(entry)):
            raise RncrfError(f'"about" must be like [4:8] or [4:8]positive, but is {quoted(entry)}')
        yield RawLink((int(match[1]), int(match[2])), opinion[:2], match[3])


def _sentence_row(
    row: Row, cells: Mapping[str, str], roles: Mapping[str, str], *, guarded: bool
) -> Row:
    plain = unguarded if guarded else str
    columns = {name: cell for name, cell in row.columns.items() if name not in roles}
    return Row(
        row.place,
        plain(row.text),
        own_id(row.id and plain(row.id)),
        review_id=row.review_id and plain(row.review_id),
        position=fields.optional_number(cells.get("position"), "position"),
        columns=columns | fields.decoded_columns(cells.get("columns")),
        is_sentence=guarded or row.is_sentence,
    )


def write(sentence: Sentence, number: int, target: Target) -> str:
    """Return a row for each span, or one with empty span cells for a sentence that has none."""
    columns = columns_json(sentence.columns) if sentence.columns else ""
    before = f"{_cell(id_or_placeholder(sentence.id, number))},{_cell(sentence.text)}"
    after = (
        " ".join(covered(sentence.labels)),
        "true" if target.options.predicted else "",
        _cell(sentence.review_id or ""),
        "" if sentence.position is None else str(sentence.position),
        _cell(columns),
    )
    middles = [_span_cells(sentence, span) for span in sentence.labels.spans] or [",,,,,,"]
    return "".join([f"{before},{middle},{','.join(after)}\r\n" for middle in middles])


def _span_cells(sentence: Sentence, span: Span) -> str:
    term = _cell(sentence.text[span.start : span.end])
    confidence = "" if span.confidence is None else f"{span.confidence:.4f}"
    # In brackets, since a spreadsheet reads 4-8 as a date and 4:8 as a time.
    about = " ".join(
        f"[{link.aspect[0]}:{link.aspect[1]}]{link.polarity or ''}"
        for link in sentence.labels.links
        if link.opinion == span.extent
    )
    return f"{span.start},{span.end},{term},{span.label},{span.polarity or ''},{confidence},{about}"


def _cell(text: str) -> str:
    # Unlike csv.writer, this quotes semicolons, at which Excel splits cells in many locales.
    text = spreadsheet_text(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
