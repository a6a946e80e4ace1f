"""The items in a record's lists of labels, in any of the ways that datasets spell them.

An item's keys, or a tuple's places, are first renamed to their roles. Those say what it is:

| Roles | Example | Becomes |
|---|---|---|
| Offsets, and one term at most | `{"start": 4, "end": 7, "label": "ASPECT"}` | A span |
| An aspect, an opinion or both | `{"aspect": "tea", "opinion": "hot"}` | A quad |
| A term with no offsets | `{"term": "tea", "polarity": "positive"}` | A quad with one end |
| Only a category | `{"category": "drinks"}` | A quad with no end |
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.positions import Positions
from rncrf.formats.records.roles import (
    is_empty_cell,
    is_no_term,
    is_tagged_words,
    item_roles,
    terms_in,
)
from rncrf.formats.rows import fields
from rncrf.formats.rows.label_names import IGNORE, known_polarity
from rncrf.formats.rows.raw import UNPLACED, RawQuad, RawSpan, Row
from rncrf.formats.rows.tag_schemes import UNTYPED, parse_tag
from rncrf.text.labels import ASPECT, OPINION, Part, QuadConfidence

Item = Mapping[str, Any]
"""An item's values, each under its role."""
End = RawSpan | str | None
"""One end of a quad: a span, a term that is still to be found, or nothing."""

LABEL_OF_ROLE: Final = {"aspect": ASPECT, "opinion": OPINION}


class Items:
    """Gathers one row's spans and quads, and notes what they show to have been looked for.

    Each `label` below is the one that the item's list is named after, as in `"aspects": [...]`.
    """

    def __init__(self, row: Row, source: InputFile, positions: Positions) -> None:
        self.spans: list[RawSpan] = []
        self.quads: list[RawQuad] = []
        self.covers: set[str | None] = set()
        """None stands for whichever labels the file's own names turn out to mean."""
        self.parts: set[Part] = set()
        self.text = row.text
        self.positions = positions
        self._place, self._source = row.place, source

    def add_tags(self, tags: Sequence[tuple[str, str]], label: str) -> None:
        self.covers.add(None if label == UNTYPED else label)
        self.spans += self.positions.from_tags(tags, label)

    def add_object(self, entry: Mapping[str, Any], label: str | None) -> None:
        self.add(self._by_role(entry), label)

    def add_list(self, entry: Sequence[Any], label: str | None, roles: Sequence[str]) -> None:
        """Add `[start, end, label]`, ASTE's `[[1], [3, 4], "POS"]`, or a tuple with these roles."""
        if type(entry[0]) is int:
            self.add(dict(zip(("start", "end", "label", "term"), entry, strict=False)), label)
        elif isinstance(entry[0], list):
            self.add(self._indexed_triplet(entry), None)
        else:
            item = dict(zip(roles, entry, strict=True))
            if label == OPINION and "opinion" not in item:
                item["opinion"] = item.pop("aspect", None)
            self.add_object(item, label)

    def add(self, item: Item, label: str | None) -> None:
        end_roles = [role for role in LABEL_OF_ROLE if role in item]
        if _has_offsets(item) and len(end_roles) < 2:
            self._add_span(item, end_roles[0] if end_roles else None, label)
        elif end_roles:
            self._add_quad(item, end_roles)
        elif "term" in item or "start" in item:
            self._add_term(item, label or ASPECT)
        elif "category" in item:
            self._add_quads(item, [None], [None])
        else:
            raise RncrfError(f"{quoted(fields.as_text(item))} has neither offsets nor a term")

    def _add_span(self, item: Item, end_role: str | None, label: str | None) -> None:
        name = self._label_name(item, LABEL_OF_ROLE[end_role] if end_role else label)
        term = item.get("term") or item.get(end_role or "")
        span = self.positions.from_offsets(item.get("start"), item.get("end"), term, name)
        if span is None:
            self._add_quads(item, [None], [None])
            return
        confidence = fields.confidence(item.get("confidence"))
        start, end, name, _, _, term, _ = span
        details = _polarity(item), confidence, term, _category(item)
        self.spans.append(RawSpan(start, end, name, *details))

    def _add_quad(self, item: Item, end_roles: Sequence[str]) -> None:
        if not _polarity(item) and known_polarity(fields.as_text(item.get("label"))):
            item = {**item, "polarity": item["label"], "label": None}
        self._report_left_out(item, ["term"])
        if item.get("label") != _polarity(item):
            self._report_left_out(item, ["label"])
        self.covers.update(LABEL_OF_ROLE[role] for role in end_roles)
        if len(end_roles) == 2:
            self.parts.add("links")
        aspects, opinions = (
            self._ends(_end_with_its_place(item, role, is_first=role == end_roles[0]), label)
            for role, label in LABEL_OF_ROLE.items()
        )
        self._add_quads(item, aspects, opinions)

    def _add_term(self, item: Item, label: str) -> None:
        name = self._label_name(item, label)
        ends = self._ends(_end_with_its_place(item, "term", is_first=True), name)
        # A bare term at a quad's first end would be an aspect, so each carries its own name.
        named = [
            RawSpan(UNPLACED, UNPLACED, name, term=end) if isinstance(end, str) else end
            for end in ends
        ]
        self._add_quads(item, named, [None])

    def _add_quads(self, item: Item, aspects: Sequence[End], opinions: Sequence[End]) -> None:
        """Add a quad for each pair of ends, since one cell may list several terms."""
        polarity, category = _polarity(item), _category(item)
        if category:
            self.parts.add("categories")
        if known_polarity(polarity):
            self.parts.add("polarities")
        confidence = _quad_confidence(item.get("confidence"))
        for aspect, opinion in product(aspects, opinions):
            self.quads.append(RawQuad(aspect, opinion, category, polarity, confidence))
        if not (aspects and opinions):
            # One end cannot be represented. The quad goes, but its other span stays.
            self.spans += [end for end in (*aspects, *opinions) if isinstance(end, RawSpan)]

    def _ends(self, value: Any, name: str) -> list[End]:
        """Return what stands at one end: `[None]` if it is implicit, `[]` if we cannot hold it."""
        if value is None or isinstance(value, RawSpan):
            return [value]
        if isinstance(value, dict):
            return self._ends_in_object(self._by_role(value), name)
        if isinstance(value, list):
            return self._ends_in_list(value, name)
        if is_tagged_words(value):
            tags = [parse_tag(word[-1]) or ("O", "") for word in value.split()]
            return [*self.positions.from_tags(tags, name)] or [None]
        cell = fields.as_text(value).strip()
        return [None] if is_no_term(self.text, cell) else [*terms_in(self.text, cell)[0]]

    def _ends_in_object(self, end: Item, name: str) -> list[End]:
        self._report_left_out(end, ("polarity", "category"))
        term = end.get("term")
        if _has_offsets(end):
            span = self.positions.from_offsets(end.get("start"), end.get("end"), term, name)
            if span and "confidence" in end:
                span = span._replace(confidence=fields.confidence(end["confidence"]))
            return [span]
        has_term = isinstance(term, str) and not is_no_term(self.text, term)
        if has_term and not is_empty_cell(end.get("occurrence")):
            return [self.positions.from_occurrence(str(term), end["occurrence"], name)]
        return self._ends(term, name)

    def _ends_in_list(self, value: Sequence[Any], name: str) -> list[End]:
        if all(isinstance(term, str) for term in value):
            return [None if is_no_term(self.text, term) else term for term in value] or [None]
        if len(value) != 2:
            raise RncrfError(f"an {name.lower()} must be [start, end], but is {quoted(value)}")
        if all(isinstance(pieces, list) for pieces in value):
            return [*self.positions.from_pieces(value[0], value[1], name)]
        return [self.positions.from_offsets(value[0], value[1], None, name)]

    def _indexed_triplet(self, entry: Sequence[Any]) -> Item:
        if len(entry) > 3:
            raise RncrfError(f"{quoted(fields.as_text(entry))} is no triplet of word indices")
        item: dict[str, Any] = {
            role: self.positions.from_indices(indices, label)
            for (role, label), indices in zip(LABEL_OF_ROLE.items(), entry, strict=False)
        }
        return item | {"polarity": entry[2]} if len(entry) == 3 else item

    def _by_role(self, entry: Mapping[str, Any]) -> Item:
        item: dict[str, Any] = {}
        for key, role in item_roles(tuple(entry), self._source.options).items():
            if role == "offsets" and (offsets := self._nested_offsets(entry[key])):
                item = offsets | item
            elif role in (None, "offsets", "tokens", "tags", "labels"):
                self._report_left_out(entry, [key])
            elif role and role != IGNORE:
                item[role] = entry[key]
        return item

    def _nested_offsets(self, value: Any) -> dict[str, Any]:
        """Read `"location": {"begin": 4, "end": 7}` or `"offsets": [4, 7]`."""
        if isinstance(value, dict):
            inner = self._by_role(value)
            value = [inner.get("start"), inner.get("end")]
        is_pair = isinstance(value, list) and [*map(type, value)] == [int, int]
        return {"start": value[0], "end": value[1]} if is_pair else {}

    def _label_name(self, item: Item, label: str | None) -> str:
        """Return the item's own name for its label, or else that of its list."""
        name = item.get("label")
        if isinstance(name, list) and len(name) == 1:
            [name] = name
        if name is not None and name != "":
            self.covers.add(None)
            return fields.as_text(name).strip()
        if label is None:
            raise RncrfError(f'the span {quoted(fields.as_text(item))} has no "label"')
        self.covers.add(label)
        return label

    def _report_left_out(self, entry: Mapping[str, Any], keys: Iterable[str]) -> None:
        for key in keys:
            if entry.get(key) not in (None, "", [], [[], []]):
                what = f"Labels have {quoted(key)}, which was left out"
                self._source.report.warn(what, self._place)


def _polarity(item: Item) -> str | None:
    return fields.as_text(item.get("polarity")) or None


def _category(item: Item) -> str | None:
    name = fields.as_text(item.get("category"))
    return None if not name or is_no_term("", name) else name


def _has_offsets(item: Item) -> bool:
    """In a table, the row of a sentence with no span has empty cells."""
    return ("start" in item or "term" in item) and not (
        is_empty_cell(item.get("start")) and is_empty_cell(item.get("end"))
    )


def _end_with_its_place(item: Item, role: str, *, is_first: bool) -> Any:
    """Join a term to the fields beside it that say where it is, such as `aspect_start`.

    Plain offsets and an occurrence are about the item's first term.
    """
    term = item.get(role)
    start, end = item.get(f"{role} start"), item.get(f"{role} end")
    if is_first and _has_offsets(item):
        start, end = item.get("start"), item.get("end")
    if not (is_empty_cell(start) or is_empty_cell(end)):
        return {"start": start, "end": end, "term": term}
    if is_first and "occurrence" in item and isinstance(term, str):
        return {"term": term, "occurrence": item["occurrence"]}
    return term


def _quad_confidence(value: Any) -> QuadConfidence | None:
    if not isinstance(value, dict):
        return None
    return QuadConfidence(*(fields.confidence(value.get(name)) for name in QuadConfidence._fields))
