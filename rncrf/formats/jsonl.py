"""JSON Lines: the format that keeps every label."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from json.encoder import encode_basestring
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.base import fields
from rncrf.formats.base.json_records import Record, json_rows
from rncrf.formats.base.rows import ANYONE, Mark, RawLabels, RawLink, Row
from rncrf.formats.base.source import InputFile, ReadOptions, quoted
from rncrf.formats.base.target import Target, covered
from rncrf.sentences import Sentence
from rncrf.spans import BOTH, LABELS, Extent, Link, Span

_OWN_FIELDS: Final = frozenset(
    {"spans", "covers", "links", "predicted", "position", "columns", "tokens", "tags"}
)
_ENCODER: Final = json.JSONEncoder(ensure_ascii=False)
# Legal in JSON, but str.splitlines and some editors break lines at them.
_LINE_BREAK: Final = re.compile(r"[\x85\u2028\u2029]")


def read(source: InputFile) -> Iterator[Row]:
    return json_rows(source, partial(_row, source.options))


def _row(options: ReadOptions, place: str, record: Record) -> Row:
    row = text_row(place, record, options, _OWN_FIELDS)
    row.position = fields.optional_number(record.get("position"), "position")
    if columns := fields.object_in(record, "columns"):
        row.columns = {**row.columns, **fields.other_fields(columns, ())}
    if not options.ignore_labels and (record.get("spans") is not None or record.get("covers")):
        covers = LABELS if record.get("covers") is None else fields.list_in(record, "covers")
        marks = [_mark(span) for span in fields.objects_in(record, "spans")]
        ties = [_tie(link) for link in fields.objects_in(record, "links")]
        predicted = record.get("predicted") is True
        row.annotations = {ANYONE: RawLabels(marks, ties, [*map(str, covers)], predicted)}
    return row


def text_row(place: str, record: Record, options: ReadOptions, used: frozenset[str]) -> Row:
    """Return a record's text and ids, with the fields that are not `used` as its columns."""
    text, id, review, others = _roles(tuple(record), options.text_column, options.id_column, used)
    if isinstance(record[text], list | dict):
        raise RncrfError(
            f"{quoted(text)} must be text, but is {quoted(fields.as_text(record[text]))}"
        )
    return Row(
        place,
        fields.as_text(record[text]),
        (fields.as_text(record[id]) or None) if id else None,
        review_id=(fields.as_text(record[review]) or None) if review else None,
        columns={name: fields.as_text(record[name]) for name in others if record[name] is not None},
    )


@lru_cache(maxsize=256)
def _roles(
    names: tuple[str, ...], text_column: str | None, id_column: str | None, used: frozenset[str]
) -> tuple[str, str | None, str | None, tuple[str, ...]]:
    """Return which fields hold the text, the id, the review's id, and the other columns."""
    options = ReadOptions(text_column=text_column, id_column=id_column)
    text, id = fields.text_name(names, options), fields.id_name(names, options)
    review = fields.find_name(names, fields.REVIEW_ID_NAMES)
    return text, id, review, tuple(name for name in names if name not in {*used, text, id, review})


def _mark(span: Record) -> Mark:
    if span.get("label") is None:
        raise RncrfError(f'the span {quoted(fields.as_text(span))} has no "label"')
    return Mark(
        fields.whole_number(span.get("start"), "start"),
        fields.whole_number(span.get("end"), "end"),
        fields.as_text(span["label"]),
        fields.as_text(span.get("polarity")),
        fields.confidence(span.get("confidence")),
        fields.as_text(span.get("term") or span.get("text")) or None,
    )


def _tie(link: Record) -> RawLink:
    return RawLink(
        _extent(link, "aspect"), _extent(link, "opinion"), fields.as_text(link.get("polarity"))
    )


def _extent(link: Record, name: str) -> Extent:
    offsets = fields.list_in(link, name)
    if len(offsets) != 2:
        raise RncrfError(f'a link\'s "{name}" must be [start, end], but is {quoted(offsets)}')
    return fields.whole_number(offsets[0], name), fields.whole_number(offsets[1], name)


def write(sentence: Sentence, number: int, target: Target) -> str:
    """Return the row, leaving out fields with nothing to say.

    It is put together from strings, which is twice as fast as encoding a dictionary.
    """
    labels = sentence.labels
    id = "null" if sentence.id is None else encode_basestring(sentence.id)
    row = f'{{"id": {id}, "text": {encode_basestring(sentence.text)}'
    if labels.covers or labels.spans:
        row += f', "spans": [{", ".join(map(_span_json, labels.spans))}]'
        if labels.covers and labels.covers != BOTH:
            row += f', "covers": {_ENCODER.encode(covered(labels))}'
        if labels.links:
            row += f', "links": [{", ".join(map(_link_json, labels.links))}]'
    if target.options.predicted:
        row += ', "predicted": true'
    if sentence.review_id is not None:
        row += f', "review_id": {encode_basestring(sentence.review_id)}'
    if sentence.position is not None:
        row += f', "position": {sentence.position}'
    if sentence.columns:
        row += f', "columns": {columns_json(sentence.columns)}'
    return one_line(row + "}")


def columns_json(columns: Mapping[str, str]) -> str:
    pairs = [
        f"{encode_basestring(name)}: {encode_basestring(cell)}" for name, cell in columns.items()
    ]
    return f"{{{', '.join(pairs)}}}"


def json_line(value: object) -> str:
    return one_line(_ENCODER.encode(value))


def one_line(encoded: str) -> str:
    if not encoded.isascii():
        encoded = _LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", encoded)
    return encoded + "\n"


def _span_json(span: Span) -> str:
    more = f', "polarity": "{span.polarity}"' if span.polarity else ""
    if span.confidence is not None:
        more += f', "confidence": {round(float(span.confidence), 4)}'
    return f'{{"start": {span.start}, "end": {span.end}, "label": "{span.label}"{more}}}'


def _link_json(link: Link) -> str:
    (start, end), (first, last) = link.aspect, link.opinion
    more = f', "polarity": "{link.polarity}"' if link.polarity else ""
    return f'{{"aspect": [{start}, {end}], "opinion": [{first}, {last}]{more}}}'
