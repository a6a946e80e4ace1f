"""Prodigy's `db-out` JSONL, from its manual span and relation interfaces."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import InputFile, listed, quoted
from rncrf.formats.records.reading import text_row
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record, json_rows
from rncrf.formats.rows.label_names import known_polarity
from rncrf.formats.rows.raw import RawLabels, RawLink, RawSpan, Row
from rncrf.text.labels import Extent

ANSWERS: Final = ("accept", "reject", "ignore")
NOT_ACCEPTED: Final = "Answers that were rejected or ignored in Prodigy gave no labels"
BINARY: Final = "Yes-or-no answers about one suggested span gave no labels"

_OWN_FIELDS: Final = frozenset(
    {"spans", "tokens", "relations", "answer", "meta", "versions", "sessions"}
)


def read(source: InputFile) -> Iterator[Row]:
    """Yield each text once, when its last answer has been read."""
    first_pass = json_rows(source, partial(_row, replace(source, report=Report())))
    answers_left = Counter(hash((row.id, row.text)) for row in first_pass)
    waiting: dict[tuple[str | None, str], Row] = {}
    for row in json_rows(source, partial(_row, source)):
        key = row.id, row.text
        waiting[key] = _merged(waiting[key], row) if key in waiting else row
        answers_left[hash(key)] -= 1
        if not answers_left[hash(key)]:
            yield waiting.pop(key)
    yield from waiting.values()


def _merged(earlier: Row, later: Row) -> Row:
    """Add up one person's answers, since teams often label one kind of span in each pass."""
    annotations = dict(earlier.annotations)
    for name, new in later.annotations.items():
        old = annotations.get(name, RawLabels(()))
        annotations[name] = old.joined(new)
    return replace(earlier, annotations=annotations)


def _row(source: InputFile, place: str, task: Record) -> Row:
    public = {name: value for name, value in task.items() if not name.startswith("_")}
    row = text_row(place, fields.object_in(task, "meta") | public, source.options, _OWN_FIELDS)
    answer = fields.as_text(task.get("answer")).strip().lower()
    if answer and answer not in ANSWERS:
        raise RncrfError(f'"answer" must be one of {listed(ANSWERS)}, but is {quoted(answer)}')
    if answer != "accept":
        source.report.warn(NOT_ACCEPTED, place, bool(answer))
    elif task.get("_view_id") in ("ner", "spans"):
        source.report.warn(BINARY, place)
    else:
        accepted = [
            span
            for span in fields.objects_in(task, "spans")
            if span.get("answer", "accept") == "accept"
        ]
        spans = [
            RawSpan(
                *_extent(span),
                fields.as_text(span.get("label")),
                term=fields.as_text(span.get("text")) or None,
            )
            for span in accepted
        ]
        links = [
            RawLink(
                _extent(fields.object_in(relation, "head_span")),
                _extent(fields.object_in(relation, "child_span")),
                known_polarity(fields.as_text(relation.get("label"))),
            )
            for relation in fields.objects_in(task, "relations")
        ]
        annotator = fields.as_text(task.get("_annotator_id") or task.get("_session_id"))
        row.annotations = {annotator: RawLabels(spans, links)}
    return row


def _extent(span: Record) -> Extent:
    return fields.whole_number(span.get("start"), "start"), fields.whole_number(
        span.get("end"), "end"
    )
