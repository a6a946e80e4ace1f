"""Rows from records whose values have types, as in JSON and Parquet."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, ReadOptions, listed, peek, quoted
from rncrf.formats.records.labelling import Labeller
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawLink, Row, own_id
from rncrf.text.labels import LABELS, PARTS, Extent, Part

NOT_TEXT: Final = "Records whose text is a list or an object were skipped"

_ALWAYS_OURS: Final = frozenset({"covers", "predicted", "position", "columns", "tokens"})
_OURS_BESIDE_SPANS: Final = _ALWAYS_OURS | {"spans", "links", "parts", "tags"}


def record_rows(records: Iterable[tuple[str, Record]], source: InputFile) -> Iterable[Row]:
    sample, records = peek(records)
    if not sample:
        return ()
    first = [record for _, record in sample]
    names = list({name: None for record in first for name in record})
    text = fields.find_name(names, fields.text_names(source.options))
    labeller = Labeller(first, text, source)
    with source.at(sample[0][0]):
        fields.id_name(names, source.options)
        if source.options.text_column or not labeller.layout.tokens:
            fields.text_name(names, source.options)
    return labeller.without_repeats(_rows(records, labeller, source))


def _rows(
    records: Iterable[tuple[str, Record]], labeller: Labeller, source: InputFile
) -> Iterator[Row]:
    options = source.options
    text_column = options.first_text_column
    for place, record in records:
        ours = "spans" in record or "covers" in record
        used = _unused(labeller.used_in(record), ours)
        text, id, review, others = _roles(tuple(record), text_column, options.id_column, used)
        row = _row(
            place, record, None if text == labeller.layout.tokens else text, id, review, others
        )
        if text and text != labeller.layout.tokens and isinstance(record[text], list | dict):
            if (inner := fields.inner_text(record[text])) is None:
                source.report.warn(NOT_TEXT, place)
                continue
            row.text = inner
        try:
            labeller.label(row, record)
            _add_our_fields(row, record, ours and not options.ignore_labels)
        except RncrfError as error:
            raise source.refusal(place, str(error)) from error
        if text is None or text == "sentence":
            row.id, row.is_sentence = row.id if text else own_id(row.id), True
        yield row


@lru_cache(maxsize=16)
def _unused(labels: frozenset[str], ours: bool) -> frozenset[str]:
    return labels | (_OURS_BESIDE_SPANS if ours else _ALWAYS_OURS)


def text_row(place: str, record: Record, options: ReadOptions, used: frozenset[str]) -> Row:
    """Return a record's text and ids, with the fields that are not `used` as its columns."""
    text, id, review, others = _roles(
        tuple(record), options.first_text_column, options.id_column, used
    )
    text = text or fields.text_name(list(record), options)
    if id is None:
        fields.id_name(list(record), options)
    if isinstance(record[text], list | dict):
        raise RncrfError(
            f"{quoted(text)} must be text, but is {quoted(fields.as_text(record[text]))}"
        )
    return _row(place, record, text, id, review, others)


def _row(
    place: str,
    record: Record,
    text: str | None,
    id: str | None,
    review: str | None,
    others: Iterable[str],
) -> Row:
    return Row(
        place,
        fields.as_text(record[text]) if text else "",
        (fields.as_text(record[id]) or None) if id else None,
        review_id=(fields.as_text(record[review]) or None) if review else None,
        columns={name: fields.as_text(record[name]) for name in others if record[name] is not None},
    )


@lru_cache(maxsize=256)
def _roles(
    names: tuple[str, ...], text_column: str | None, id_column: str | None, used: frozenset[str]
) -> tuple[str | None, str | None, str | None, tuple[str, ...]]:
    """Return which fields hold the text, the id, the review's id, and the other columns."""
    text = fields.find_name(names, [text_column] if text_column else fields.TEXT_NAMES)
    id = fields.find_name(names, [id_column] if id_column else fields.ID_NAMES)
    review = fields.find_name(names, fields.REVIEW_ID_NAMES)
    return text, id, review, tuple(name for name in names if name not in {*used, text, id, review})


def _add_our_fields(row: Row, record: Record, with_labels: bool) -> None:
    """Read what our own exports say beside the spans and quads."""
    if "position" in record:
        row.position = fields.optional_number(record["position"], "position")
    if "columns" in record:
        row.columns = {
            **row.columns,
            **fields.other_fields(fields.object_in(record, "columns"), ()),
        }
    found = row.annotations.get(ANYONE)
    predicted = fields.means_predicted(record.get("predicted"))
    if with_labels and (record.get("spans") is not None or record.get("covers")):
        fields.list_in(record, "spans")
        found = found or RawLabels(())
        covers = LABELS if record.get("covers") is None else fields.list_in(record, "covers")
        links = [_link(link) for link in fields.objects_in(record, "links")]
        parts = _parts(record, found) if "parts" in record or found.quads else ()
        annotation = RawLabels(
            found.spans, links, [*map(str, covers)], predicted, found.quads, parts
        )
        row.annotations = {ANYONE: annotation}


def _parts(record: Record, found: RawLabels) -> list[Part]:
    if record.get("parts") is None:
        return ["links"] if "links" in found.parts else []
    named = fields.list_in(record, "parts")
    if unknown := [str(part) for part in named if part not in PARTS]:
        raise RncrfError(f'"parts" may hold {listed(PARTS)}, but holds {listed(unknown)}')
    return named


def _link(link: Record) -> RawLink:
    return RawLink(
        _extent(link, "aspect"), _extent(link, "opinion"), fields.as_text(link.get("polarity"))
    )


def _extent(link: Record, name: str) -> Extent:
    offsets = fields.list_in(link, name)
    if len(offsets) != 2:
        raise RncrfError(f'a link\'s "{name}" must be [start, end], but is {quoted(offsets)}')
    return fields.whole_number(offsets[0], name), fields.whole_number(offsets[1], name)
