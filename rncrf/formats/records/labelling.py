"""From a record's label fields to its row's annotation."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, Final

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import InputFile, listed, quoted
from rncrf.formats.records.items import LABEL_OF_ROLE, Items
from rncrf.formats.records.positions import Positions, aligned
from rncrf.formats.records.roles import Layout, as_list, as_sequence, is_flat_table, usual_role
from rncrf.formats.records.tuples import tuple_roles
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.label_names import known_polarity
from rncrf.formats.rows.raw import (
    ANYONE,
    CATEGORIES,
    RawLabels,
    RawSpan,
    Row,
    spaced,
    without_repeats,
)
from rncrf.formats.rows.tag_schemes import UNTYPED, parse_tag
from rncrf.text.labels import Part

TOKENS_AS_TEXT: Final = "Texts that their tokens do not spell were replaced by the tokens"

_NO_TAG: Final = -100


class Labeller:
    """Labels one file's rows. The layout follows the first records, and any that add a field."""

    def __init__(self, sample: Sequence[Record], text: str | None, source: InputFile) -> None:
        self._sample, self._text, self._source = list(sample), text, source
        self._options = source.options
        self._covers: set[str | None] = set()
        self._parts: set[Part] = set()
        self._learn()

    def _learn(self) -> None:
        self.layout = layout = Layout(self._sample, self._text, self._options)
        if layout.category_keys:
            roles = {**self._options.fields, **layout.category_keys}
            self._source = replace(self._source, options=replace(self._options, fields=roles))
        self._decided = {
            name
            for record in self._sample
            for name, value in record.items()
            if not usual_role(name) or value not in (None, "", [], "[]")
        }
        names = list({name for record in self._sample for name in record})
        self._predicted = fields.find_name(names, ["predicted"]) or "predicted"
        self._tuple_roles: dict[tuple[str, int], list[str]] = {}
        # A row with an empty list was labelled for whatever the other rows were.
        quiet = replace(self._source, report=Report())
        for record in self._sample if layout.used else ():
            with suppress(RncrfError):
                self._gather(Row("", layout.text_of(record)), record, quiet)

    def may_use(self, names: Iterable[str]) -> bool:
        return bool(self.layout.used) or not self._decided.issuperset(names)

    def used_in(self, record: Mapping[str, Any]) -> frozenset[str]:
        """Return the fields that are no columns."""
        if not self._decided.issuperset(record):
            new = [name for name in record if name not in self._decided]
            self._decided.update(name for name in new if not usual_role(name))
            if any(usual_role(name) and record[name] not in (None, "", [], "[]") for name in new):
                self._sample.append(dict(record))
                self._learn()
        return self.layout.used

    def label(self, row: Row, record: Record) -> None:
        """Give the row its annotation, and its text if it has only tokens."""
        if not self.layout.used:
            return
        try:
            items = self._gather(row, record, self._source)
            for name in self.layout.category_lists:
                self._keep_categories(row, name, record.get(name))
        except RncrfError as error:
            if error.remedy:
                raise
            row.fault, items = error, Items(row, self._source, Positions(row, self._source))
        if items is not None:
            covers = None if None in self._covers or not self._covers else [*map(str, self._covers)]
            parts = items.parts if items.spans and not items.quads else self._parts
            predicted = fields.means_predicted(record.get(self._predicted))
            annotation = RawLabels(items.spans, (), covers, predicted, items.quads, parts)
            row.annotations = {ANYONE: annotation}

    def _keep_categories(self, row: Row, name: str, value: Any) -> None:
        """With no terms, they say nothing of the spans. They become a column, as in SemEval."""
        items = Items(row, self._source, Positions(row, self._source))
        for entry in as_list(value) or ():
            if isinstance(entry, dict):
                items.add_object(entry, None)
        entries = {
            f"{quad.category}={known_polarity(quad.polarity) or ''}": None
            for quad in items.quads
            if quad.category
        }
        if entries:
            row.columns = {**row.columns, CATEGORIES: "; ".join(entries)}
            what = f"Rows have categories and no terms in {quoted(name)}"
            self._source.report.warn(f"{what}, which were kept in the column {quoted(CATEGORIES)}")

    def without_repeats(self, rows: Iterable[Row]) -> Iterable[Row]:
        """Where each row holds one span or quad, make one sentence of the rows with one text."""
        names = {name for record in self._sample for name in record}
        undecided = {usual_role(name) for name in names - self._decided - self.layout.used}
        if not self.layout.single and not undecided & {"aspect", "opinion", "term"}:
            return rows
        # Ids that never repeat belong to the rows, and not to their sentences.
        id = fields.find_name(list(names), [self._source.options.id_column or "", *fields.ID_NAMES])
        ids = [str(record[id]) for record in self._sample if id and record.get(id)]
        texts = {self.layout.text_of(record) for record in self._sample}
        by_id = len(set(ids)) < len(ids) or len(texts) == len(ids)
        is_ours = is_flat_table(names)
        return without_repeats(rows, by_id=by_id or is_ours, by_columns=is_ours)

    def _gather(self, row: Row, record: Record, source: InputFile) -> Items | None:
        layout = self.layout
        has_spans = "spans" in layout.lists and record.get("spans") is not None
        tags = {} if has_spans else layout.tags
        has_text = self._text is not None and self._text != layout.tokens
        if layout.tokens and not (has_text and (source.options.ignore_labels or not tags)):
            _tokenise(row, as_sequence(record.get(layout.tokens)), has_text, source)
        if source.options.ignore_labels or not row.text.strip():
            return None
        words, counts_tokens = record.get(layout.tokens or ""), bool(layout.tokens) and not has_text
        items = Items(row, source, Positions(row, source, words, counts_tokens=counts_tokens))
        found = bool(layout.single)
        for name, role in tags.items():
            if record.get(name) not in (None, ""):
                found = True
                items.add_tags(_tags(name, record[name], source), LABEL_OF_ROLE.get(role, UNTYPED))
        for name, role in layout.lists.items():
            if record.get(name) not in (None, ""):
                found = True
                value = record[name]
                if layout.beside and name == layout.terms_beside:
                    value = _side_by_side(record, {name: "term", **layout.beside})
                self._add_list(items, name, value, LABEL_OF_ROLE.get(role))
        if layout.single:
            items.add({role: record.get(name) for name, role in layout.single.items()}, None)
        self._covers |= items.covers
        self._parts |= items.parts
        return items if found else None

    def _add_list(self, items: Items, name: str, value: Any, label: str | None) -> None:
        entries = value if type(value) is list else as_list(value)
        if entries is None:
            raise RncrfError(f'"{name}" must be a list, but is {quoted(fields.as_text(value))}')
        if label and not entries and not self._covers:
            items.covers.add(label)
        for entry in entries:
            if isinstance(entry, dict):
                if (span := _plain_span(entry)) and not items.positions.counts_tokens:
                    items.covers.add(None)
                    items.spans.append(span)
                else:
                    items.add_object(entry, label)
            elif isinstance(entry, list) and entry:
                items.add_list(entry, label, self._roles_of(name, entry, items.text))
            elif isinstance(entry, str) and label:
                items.add({"term": entry}, label)
            else:
                found = quoted(fields.as_text(entry))
                raise RncrfError(f'"{name}" must hold objects or lists, but holds {found}')

    def _roles_of(self, name: str, entry: Sequence[Any], text: str) -> list[str]:
        if (name, len(entry)) not in self._tuple_roles:
            alike = [
                (self.layout.text_of(record), other)
                for record in self._sample
                for other in as_list(record.get(name)) or ()
                if isinstance(other, list) and len(other) == len(entry)
            ]
            self._tuple_roles[name, len(entry)] = tuple_roles(alike or [(text, entry)])
        return self._tuple_roles[name, len(entry)]


def _side_by_side(record: Record, roles: Mapping[str, str]) -> list[Any]:
    lists = {role: as_list(record.get(name)) or [] for name, role in roles.items()}
    items = as_list(lists)
    if items is None:
        raise RncrfError(f"the lists {listed(roles)} must be of one length")
    return items


def _plain_span(entry: Record) -> RawSpan | None:
    """Most spans are of our own shape, which needs no search for its fields."""
    try:
        return _checked_span(**entry)
    except TypeError:  # Other fields, or values that cannot be looked up.
        return None


@lru_cache(maxsize=1 << 14, typed=True)
def _checked_span(start: Any, end: Any, label: Any, polarity: Any = None) -> RawSpan | None:
    is_plain = type(start) is type(end) is int and type(label) is str
    return (
        RawSpan(start, end, label, polarity)
        if is_plain and isinstance(polarity, str | None)
        else None
    )


def _tokenise(row: Row, tokens: Sequence[Any], has_text: bool, source: InputFile) -> None:
    words = [fields.as_text(token) for token in tokens]
    row.is_sentence = True
    if has_text and (found := aligned(row.text, words)):
        row.tokens = found
    elif words:
        source.report.warn(TOKENS_AS_TEXT, row.place, has_text)
        row.text, row.tokens = spaced(words)


def _tags(name: str, value: Any, source: InputFile) -> list[tuple[str, str]]:
    names = source.options.tag_names
    tags = []
    for given in as_sequence(value):
        if not (tag := parse_tag(str(given))) and str(given).removeprefix("-").isdecimal():
            number = int(given)
            if number != _NO_TAG and not 0 <= number < len(names):
                advice = "Name them in order, as in --tag-names O,B-ASPECT,I-ASPECT"
                known = f"only {len(names)} are named" if names else "the file does not name them"
                raise RncrfError(
                    f"the tags in {quoted(name)} are numbers, and {known}. {advice}",
                    remedy=Remedy("tag_names", advice),
                )
            given = "O" if number == _NO_TAG else names[number]
            tag = parse_tag(given)
        if tag is None:
            raise RncrfError(f"{quoted(given)} in {quoted(name)} is no tag such as B-ASPECT or O")
        tags.append(tag)
    return tags
