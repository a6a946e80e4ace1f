"""One span, term or tuple of a record, in any of the ways that datasets spell it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.roles import IMPLICIT, is_tagged_words, item_roles, terms_in
from rncrf.formats.rows import fields
from rncrf.formats.rows.label_names import IGNORE, known_polarity
from rncrf.formats.rows.placing import occurrences
from rncrf.formats.rows.raw import (
    UNPLACED,
    Mark,
    Row,
    Said,
    between_spaces,
    joined_pieces,
    over_tokens,
)
from rncrf.formats.rows.tag_schemes import UNTYPED, parse_tag, tagged_marks
from rncrf.text.labels import ASPECT, OPINION, Part, QuadConfidence
from rncrf.text.sentences import Token

End = Mark | str | None
_LABEL_OF_ROLE: Final = {"aspect": ASPECT, "opinion": OPINION}


def label_of_role(role: str) -> str | None:
    return _LABEL_OF_ROLE.get(role)


def tuple_roles(tuples: Iterable[tuple[str, Sequence[Any]]]) -> list[str]:
    """Return what each place holds, given tuples of one length, each with its text.

    The polarity is told by its values, and the category by not being in the text.
    """
    texts, rows = zip(*tuples, strict=True)
    columns = [[fields.as_text(value) for value in column] for column in zip(*rows, strict=True)]
    places = list(range(len(columns)))

    def share(place: int, test: Any) -> float:
        return sum(map(bool, map(test, texts, columns[place]))) / len(texts)

    def in_text(place: int) -> float:
        return share(place, lambda text, term: term in IMPLICIT or occurrences(text, term))

    def signed(place: int) -> float:
        return share(place, lambda _, name: known_polarity(name) or name.lstrip("+-").isdigit())

    roles = {}
    polarity = max(reversed(places), key=signed)
    if signed(polarity) > 0.5 or len(places) > 3:
        roles[places.pop(polarity)] = "polarity"
    if len(places) > 1:
        category = min([*places[1:], places[0]], key=in_text)
        if len(places) > 2 or in_text(category) < 0.5:
            roles[category] = "category"
            places.remove(category)
    roles.update(zip(places, ("aspect", "opinion"), strict=False))
    return [roles.get(place, f"item {place + 1}") for place in range(len(columns))]


class Items:
    """Gathers one row's marks and quads, and notes what they show to have been looked for."""

    def __init__(self, row: Row, source: InputFile, *, counts_tokens: bool = False) -> None:
        self.marks: list[Mark] = []
        self.said: list[Said] = []
        self.covers: set[str | None] = set()
        """None stands for whichever labels the file's own names turn out to mean."""
        self.parts: set[Part] = set()
        self.text = row.text
        self.counts_tokens = counts_tokens
        """Whether offsets count tokens, as they do where a record has no text."""
        self._row, self._source = row, source

    @cached_property
    def _tokens(self) -> Sequence[Token]:
        self._row.tokens = self._row.tokens or between_spaces(self._row.text)
        return self._row.tokens

    def add_tags(self, tags: Sequence[tuple[str, str]], untyped: str) -> None:
        self.covers.add(None if untyped == UNTYPED else untyped)
        self.marks += self._tagged(tags, untyped)

    def _tagged(self, tags: Sequence[tuple[str, str]], untyped: str) -> list[Mark]:
        if len(tags) != len(self._tokens):
            raise RncrfError(f"there are {len(tags)} tags for {len(self._tokens)} words")
        return tagged_marks(self._tokens, tags, self._source.options, untyped)

    def add_object(self, item: Mapping[str, Any], label: str | None) -> None:
        self.add(self._by_role(item), label)

    def add_list(self, item: Sequence[Any], label: str | None, roles: Sequence[str]) -> None:
        """Add `[start, end, label]`, ASTE's `[[1], [3, 4], "POS"]`, or a tuple of terms."""
        if type(item[0]) is int:
            self.add(dict(zip(("start", "end", "label", "term"), item, strict=False)), label)
        elif isinstance(item[0], list):
            if len(item) > 3:
                raise RncrfError(f"{quoted(fields.as_text(item))} is no triplet of word indices")
            ends = [self._indexed(*pair) for pair in zip(item, (ASPECT, OPINION), strict=False)]
            self.add(
                dict(zip(("aspect", "opinion", "polarity"), [*ends, *item[2:]], strict=False)), None
            )
        else:
            given = dict(zip(roles, item, strict=True))
            if label == OPINION and "opinion" not in given:
                given["opinion"] = given.pop("aspect", None)
            self.add_object(given, label)

    def add(self, given: Mapping[str, Any], label: str | None) -> None:
        """Add what is given by role. `label` is for a term or span that names none."""
        polarity = fields.as_text(given.get("polarity")) or None
        named = fields.as_text(given.get("category"))
        category = None if named in IMPLICIT else named
        slots = [role for role in ("aspect", "opinion") if role in given]
        if len(slots) < 2 and ("start" in given or "term" in given) and _has_offsets(given):
            name = self._name(given, _LABEL_OF_ROLE[slots[0]] if slots else label)
            term = given.get("term") or (given[slots[0]] if slots else None)
            if mark := self._mark({**given, "term": term}, name):
                self.marks.append(mark._replace(polarity=polarity, category=category))
                return
            ends: list[list[End]] = [[None], [None]]
        elif slots:
            if not polarity and known_polarity(fields.as_text(given.get("label"))):
                polarity = given["label"]
            self._left_out(given, ["term", *["label"] * (given.get("label") != polarity)])
            self.covers.update(_LABEL_OF_ROLE[role] for role in slots)
            ends = [
                self._ends(_with_offsets(given, role), name)
                for role, name in _LABEL_OF_ROLE.items()
            ]
            if "start" in given and _has_offsets(given) and len(slots) > 1:
                ends[0] = [self._mark({**given, "term": given["aspect"]}, ASPECT)]
            if len(slots) > 1:
                self.parts.add("links")
        elif "term" in given or "start" in given:
            name = self._name(given, label or ASPECT)
            terms = self._ends(given.get("term"), name)
            ends = [[_unplaced(term, name) for term in terms], [None]]
        elif category or "category" in given:
            ends = [[None], [None]]
        else:
            raise RncrfError(f"{quoted(fields.as_text(given))} has neither offsets nor a term")
        if category:
            self.parts.add("categories")
        if known_polarity(polarity):
            self.parts.add("polarities")
        confidence = _quad_confidence(given.get("confidence"))
        self.said += [
            Said(one, other, category, polarity, confidence) for one, other in product(*ends)
        ]
        if not all(ends):
            self.marks += [end for some in ends for end in some if isinstance(end, Mark)]

    def _by_role(self, item: Mapping[str, Any]) -> dict[str, Any]:
        given = {}
        for name, role in item_roles(tuple(item), self._source.options).items():
            if role in (None, "tokens", "tags", "labels"):
                self._left_out(item, [name])
            elif role and role != IGNORE:
                given[role] = item[name]
        return given

    def _left_out(self, item: Mapping[str, Any], names: Iterable[str]) -> None:
        for name in names:
            if item.get(name) not in (None, "", [], [[], []]):
                what = f"Labels have {quoted(name)}, which was left out"
                self._source.report.warn(what, self._row.place)

    def _name(self, given: Mapping[str, Any], label: str | None) -> str:
        name = given.get("label")
        name = name[0] if isinstance(name, list) and len(name) == 1 else name
        if name is None or name == "":
            if label is None:
                raise RncrfError(f'the span {quoted(fields.as_text(given))} has no "label"')
            self.covers.add(label)
            return label
        self.covers.add(None)
        return fields.as_text(name).strip()

    def _mark(self, given: Mapping[str, Any], name: str) -> Mark | None:
        """Return a span with offsets, or None for an implicit one."""
        start = fields.whole_number(given.get("start"), "start")
        end = fields.whole_number(given.get("end"), "end")
        term = given.get("term")
        words = term if isinstance(term, list) else None
        term = " ".join(map(str, words)) if words else fields.as_text(term)
        if term in IMPLICIT and (start == end == -1 or (term and start == end)):
            return None
        if words or (self.counts_tokens and self._row.text[start:end] != term):
            last = start + len(words) - 1 if words else end - 1
            start, end = over_tokens(self._tokens, start, last, name)[:2]
        confidence = fields.confidence(given.get("confidence"))
        return Mark(start, end, name, None, confidence, term or None)

    def _ends(self, value: Any, name: str) -> list[End]:
        """Return what stands at one end of a quad: nothing, if it cannot be represented."""
        if value is None or isinstance(value, Mark):
            return [value]
        if isinstance(value, dict):
            given = self._by_role(value)
            self._left_out(given, ("polarity", "category"))
            return (
                [self._mark(given, name)]
                if "start" in given
                else self._ends(given.get("term"), name)
            )
        if is_tagged_words(value):
            tags = [parse_tag(word[-1]) or ("O", "") for word in value.split()]
            return [*self._tagged(tags, name)] or [None]
        if not isinstance(value, list):
            term = fields.as_text(value).strip()
            return [None] if term in IMPLICIT else [*terms_in(self._row.text, term)[0]]
        if all(isinstance(term, str) for term in value):
            return [None if term in IMPLICIT else term for term in value] or [None]
        if len(value) == 2 and all(isinstance(pieces, list) for pieces in value):
            return self._pieces(value[0], value[1], name)
        if len(value) != 2:
            raise RncrfError(f"an {name.lower()} must be [start, end], but is {quoted(value)}")
        return [self._mark({"start": value[0], "end": value[1]}, name)]

    def _pieces(self, terms: Sequence[Any], offsets: Sequence[Any], name: str) -> list[End]:
        """Read SemEval-2022's `[["soup"], ["4:8"]]`. Pieces with only space between are one."""
        marks: list[Mark] = []
        for term, extent in zip(terms, offsets, strict=False):
            start, _, end = str(extent).partition(":")
            marks += filter(None, [self._mark({"start": start, "end": end, "term": term}, name)])
        if len(marks) < 2:
            return [*marks] or [None]
        whole = joined_pieces(self._row, sorted(marks), self._source.report)
        return [whole] if whole else []

    def _indexed(self, indices: Any, name: str) -> Mark | None:
        if not isinstance(indices, list) or not all(type(index) is int for index in indices):
            raise RncrfError(f"expected the indices of words, but found {quoted(indices)}")
        if set(indices) <= {-1}:
            return None
        return over_tokens(self._tokens, min(indices), max(indices), name)


def _has_offsets(given: Mapping[str, Any]) -> bool:
    """In a table, the row of a sentence with no span has empty cells."""
    return any(given.get(role) not in (None, "") for role in ("start", "end"))


def _with_offsets(given: Mapping[str, Any], role: str) -> Any:
    """Join a term to fields such as `aspect_start` and `aspect_end`, if it has them."""
    start, end = given.get(f"{role} start"), given.get(f"{role} end")
    if start in (None, "") or end in (None, ""):
        return given.get(role)
    return {"start": start, "end": end, "term": given.get(role)}


def _unplaced(end: End, name: str) -> Mark | None:
    return Mark(UNPLACED, UNPLACED, name, term=end) if isinstance(end, str) else end


def _quad_confidence(value: Any) -> QuadConfidence | None:
    if not isinstance(value, dict):
        return None
    return QuadConfidence(*(fields.confidence(value.get(name)) for name in QuadConfidence._fields))
