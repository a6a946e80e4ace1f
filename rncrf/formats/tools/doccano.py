"""doccano's JSONL exports of sequence labelling, with or without relations."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Final

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.reading import text_row
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record, json_rows
from rncrf.formats.rows.label_names import known_polarity
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawLink, RawSpan, Row

SPAN_FIELDS: Final = ("entities", "label", "labels", "annotations")
"""Where the spans are, depending on the version and the kind of project."""
_ALL_FINISHED: Final = Remedy("covers", "say which labels with --covers")
NO_SPANS: Final = (
    "Texts with no spans were read as unlabelled, since doccano also exports those that nobody "
    f"opened; if all were finished, {_ALL_FINISHED.advice}"
)

_OWN_FIELDS: Final = frozenset({*SPAN_FIELDS, "relations", "meta", "annotation_approver"})


def read(source: InputFile) -> Iterator[Row]:
    return json_rows(source, partial(_row, source))


def is_span_list(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, list):
        return bool(first) and not isinstance(first[0], list) and str(first[0]).isdigit()
    return isinstance(first, dict) and "start_offset" in first


def _row(source: InputFile, place: str, record: Record) -> Row:
    record = {name: value for name, value in record.items() if value != [] or name in _OWN_FIELDS}
    if "text" not in record and "data" in record:
        record["text"] = record.pop("data")
    filled = [name for name in SPAN_FIELDS if record.get(name)]
    name = next((name for name in filled if is_span_list(record[name])), [*filled, "label"][0])
    row = text_row(place, record, source.options, _OWN_FIELDS.difference({*filled} - {name}))
    row.columns = {**fields.other_fields(fields.object_in(record, "meta"), ()), **row.columns}
    if source.options.ignore_labels:
        return row
    by_user: dict[str, list[RawSpan]] = {}
    by_id: dict[str, RawSpan] = {}
    for entry in fields.list_in(record, name):
        span = _span(entry)
        details = entry if isinstance(entry, dict) else {}
        by_user.setdefault(fields.as_text(details.get("user", ANYONE)), []).append(span)
        by_id[str(details.get("id"))] = span
    links = [_link(relation, by_id) for relation in fields.objects_in(record, "relations")]
    row.annotations = {user: RawLabels(spans, links) for user, spans in by_user.items()}
    if not by_user and source.options.covers:
        row.annotations = {ANYONE: RawLabels(())}
    source.report.warn(NO_SPANS, place, not row.annotations, _ALL_FINISHED)
    return row


def _span(entry: Any) -> RawSpan:
    if isinstance(entry, dict):
        entry = [entry.get("start_offset"), entry.get("end_offset"), entry.get("label")]
    if not isinstance(entry, list) or len(entry) != 3:
        raise RncrfError(
            f"a span must be [start, end, label], but is {quoted(fields.as_text(entry))}"
        )
    start, end, name = entry
    return RawSpan(
        fields.whole_number(start, "start_offset"),
        fields.whole_number(end, "end_offset"),
        fields.as_text(name),
    )


def _link(relation: Record, by_id: dict[str, RawSpan]) -> RawLink:
    ends = [by_id.get(str(relation.get(end))) for end in ("from_id", "to_id")]
    one, other = [span[:2] if span else (0, 0) for span in ends]
    return RawLink(one, other, known_polarity(fields.as_text(relation.get("type"))))
