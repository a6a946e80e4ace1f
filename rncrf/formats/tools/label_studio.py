"""Label Studio's JSON, JSON-MIN, CSV and TSV exports of text spans."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.reading import text_row
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record, json_rows, starts_as_json
from rncrf.formats.rows.label_names import known_polarity
from rncrf.formats.rows.markup import ADDRESS
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawLink, RawSpan, Row
from rncrf.formats.tables import reading as tables

SKIPPED: Final = "Annotations that were skipped in Label Studio were left out"
PREDICTIONS: Final = "Label Studio's predictions were left out"
OTHER_RESULTS: Final = (
    "Label Studio results that are not spans, relations or polarities were left out"
)

_BOOKKEEPING: Final = frozenset(
    {"annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
)


def read(source: InputFile) -> Iterator[Row]:
    rows = (
        json_rows(source, partial(_row, source)) if starts_as_json(source) else _table_rows(source)
    )
    # All but the full JSON repeat a task for each of its annotations.
    for _, group in groupby(rows, lambda row: (row.id or row.place, row.text)):
        same = list(group)
        if ADDRESS.match(same[0].text) and source.options.markup != "keep":
            raise source.refusal(
                same[0].place,
                f"the task holds the address of a file, {quoted(same[0].text)}, and not its text. "
                "Put each file's text in place of its address",
            )
        yield replace(
            same[0],
            annotations={name: each for row in same for name, each in row.annotations.items()},
        )


def is_span_list(value: Any) -> bool:
    """Return whether a JSON-MIN field holds spans. It is named after the project's own control."""
    return isinstance(value, list) and any(
        isinstance(each, dict) and {"start", "labels"} <= each.keys() for each in value
    )


def _table_rows(source: InputFile) -> Iterator[Row]:
    """Read JSON-MIN's fields from columns, where a cell holds the spans as JSON."""
    for row in tables.plain_rows(source):
        try:
            cells = {
                name: fields.decoded(cell, name) if cell.startswith('[{"') else cell
                for name, cell in row.columns.items()
            }
            _annotate(row, cells)
        except RncrfError as error:
            raise source.refusal(row.place, str(error)) from error
        yield row


def _row(source: InputFile, place: str, task: Record) -> Row:
    if not isinstance(task.get("data"), dict):
        row = text_row(place, task, source.options, frozenset())
        _annotate(row, task)
        return row
    data = task["data"]
    if len(data) == 1 and not source.options.text_column:
        data = {"text": next(iter(data.values()))}
    row = text_row(place, {"id": task.get("id"), **data}, source.options, frozenset())
    source.report.warn(PREDICTIONS, place, bool(task.get("predictions")))
    given = fields.objects_in(task, "annotations") or fields.objects_in(task, "completions")
    finished = [each for each in given if not each.get("was_cancelled")]
    source.report.warn(SKIPPED, place, len(given) - len(finished))
    if source.options.from_annotator is None:
        finished = [each for each in finished if each.get("ground_truth")] or finished
    finished.sort(key=lambda each: str(each.get("updated_at", "")))
    row.annotations = {
        _annotator(each.get("completed_by")): _annotation(each, place, source) for each in finished
    }
    return row


def _annotate(row: Row, task: Record) -> None:
    """Move a flat task's spans from the row's columns to its annotation."""
    controls = [name for name, value in task.items() if is_span_list(value)]
    row.columns = fields.other_fields(row.columns, _BOOKKEEPING.union(controls))
    if controls or task.get("annotation_id"):
        values = [value for name in controls for value in fields.objects_in(task, name)]
        spans = [span for value in values for span in _spans(value)]
        row.annotations = {_annotator(task.get("annotator")): RawLabels(spans)}


def _annotator(person: Any) -> str:
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    return fields.as_text(person) or ANYONE


def _annotation(annotation: Record, place: str, source: InputFile) -> RawLabels:
    regions: dict[str, list[RawSpan]] = {}
    polarities: dict[str, str] = {}
    relations = []
    for index, result in enumerate(fields.objects_in(annotation, "result")):
        value, id = fields.object_in(result, "value"), str(result.get("id", index))
        if result.get("type") == "relation":
            relations.append(result)
        elif "labels" in value:
            regions.setdefault(id, []).extend(_spans(value))
        elif "start" in value and (polarity := _polarity(fields.list_in(value, "choices"))):
            polarities[id] = polarity
        else:
            source.report.warn(OTHER_RESULTS, place)
    extents = {id: spans[0][:2] for id, spans in regions.items() if spans}
    links = [
        RawLink(
            extents.get(str(relation.get("from_id")), (0, 0)),
            extents.get(str(relation.get("to_id")), (0, 0)),
            _polarity(fields.list_in(relation, "labels")),
        )
        for relation in relations
    ]
    spans = [
        span._replace(polarity=polarities.get(id)) for id, each in regions.items() for span in each
    ]
    return RawLabels(spans, links)


def _spans(value: Record) -> list[RawSpan]:
    if "startOffset" in value:
        raise RncrfError(
            "the spans are in HTML or paragraphs, and only those of a <Text> tag can be read"
        )
    start, end = (fields.whole_number(value.get(name), name) for name in ("start", "end"))
    term = fields.as_text(value.get("text")) or None
    return [
        RawSpan(start, end, fields.as_text(name), term=term)
        for name in fields.list_in(value, "labels")
    ]


def _polarity(names: list[Any]) -> str | None:
    return next(filter(None, (known_polarity(fields.as_text(name)) for name in names)), None)
