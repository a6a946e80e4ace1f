"""JSON Lines: the format that keeps every label."""

import json
import re
from collections.abc import Iterable, Mapping
from json.encoder import encode_basestring
from typing import Any, Final

from rncrf.formats.files.source import InputFile
from rncrf.formats.records.reading import record_rows
from rncrf.formats.rows.json_records import json_records
from rncrf.formats.rows.raw import Row
from rncrf.formats.target import Target, covered, says_more_than_spans
from rncrf.text.labels import BOTH, PARTS, Labels, Link, Quad, Span
from rncrf.text.sentences import Sentence

_ENCODER: Final = json.JSONEncoder(ensure_ascii=False)
# Legal in JSON, but str.splitlines and some editors break lines at them.
_LINE_BREAK: Final = re.compile(r"[\x85\u2028\u2029]")


def read(source: InputFile) -> Iterable[Row]:
    return record_rows(json_records(source), source)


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
        if says_more_than_spans(labels):
            row += f", {_ENCODER.encode(quad_fields(labels))[1:-1]}"
    if target.options.predicted:
        row += ', "predicted": true'
    if sentence.review_id is not None:
        row += f', "review_id": {encode_basestring(sentence.review_id)}'
    if sentence.position is not None:
        row += f', "position": {sentence.position}'
    if sentence.columns:
        row += f', "columns": {columns_json(sentence.columns)}'
    return one_line(row + "}")


def quad_fields(labels: Labels) -> dict[str, Any]:
    parts = labels.parts
    return {
        "quads": [*map(_quad_object, labels.quads)],
        "parts": [part for part in PARTS if part in parts],
    }


def _quad_object(quad: Quad) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "aspect": quad.aspect,
        "opinion": quad.opinion,
        "category": quad.category,
        "polarity": quad.polarity,
    }
    if quad.confidence:
        given = quad.confidence._asdict().items()
        fields["confidence"] = {part: round(float(p), 4) for part, p in given if p is not None}
    return fields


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
