"""What each of a record's fields holds, told from its name and its first values."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, Final

from rncrf.formats.files.source import ReadOptions
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.label_names import IGNORE, known_polarity, usual_meaning
from rncrf.formats.rows.placing import occurrences
from rncrf.formats.rows.tag_schemes import parse_tag

ROLES: Final = {
    "aspect": "Aspect terms or tags",
    "opinion": "Opinion terms or tags",
    "category": "Category",
    "polarity": "Polarity",
    "start": "Start offset",
    "end": "End offset",
    "term": "Term",
    "occurrence": "Which occurrence of the term, from 0",
    "label": "The term's label",
    "tokens": "Tokens",
    "tags": "The tokens' tags",
    "labels": "A list of spans, triplets or quads",
    IGNORE: "No labels",
}

_IMPLICIT: Final = frozenset({"", "NULL", "null", "noaspectterm", "noopinionterm"})
_EMPTY_CELLS: Final = frozenset({"", "n/a", "#n/a", "na", "nan", "none", "null", "nil", "-"})
_FEWEST_TO_JUDGE: Final = 3
"""With fewer values than this, one that is not in its text is a slip and not a category."""
_NAMES: Final = {
    "aspect": "aspect aspects aspectterm aspectterms aspecttags target targets targettags",
    "opinion": "opinion opinions opinionterm opinionterms opiniontags opinionwords "
    "opinionwordstags opinionphrase polarexpression",
    "category": "category categories aspectcategory",
    "polarity": "polarity polarities sentiment sentiments sentimentpolarity",
    "start": "start from begin startoffset startchar",
    "end": "end to endoffset endchar",
    "term": "term span",
    "occurrence": "ordinal occurrenceindex",
    "label": "label",
    "tokens": " ".join(fields.TOKEN_NAMES),
    "tags": "tags nertags ner biotags iobtags",
    "labels": "spans entities ents annotation annotations labels triplet triplets "
    "triples quads quadruples quadruplet quadruplets tuples aspectva",
    "confidence": "confidence",
    **{
        f"{end} {edge}": " ".join(first + second for first in ends for second in edges)
        for end, ends in (("aspect", ("aspect", "target", "at")), ("opinion", ("opinion", "ot")))
        for edge, edges in (("start", ("start", "from")), ("end", ("end", "to")))
    },
}
_ROLE_OF_NAME: Final = {name: role for role, names in _NAMES.items() for name in names.split()}
_INSIDE_AN_ITEM: Final = {
    **_ROLE_OF_NAME,
    **dict.fromkeys(("text", "word"), "term"),
    **dict.fromkeys(("type", "tag", "entity", "entitygroup", "labels"), "label"),
    **dict.fromkeys(("location", "position", "offset", "offsets", "range"), "offsets"),
    "occurrence": "occurrence",
    **dict.fromkeys(("id", "uid", "tokenstart", "tokenend"), IGNORE),
}
_TAGGED_WORDS: Final = re.compile(r"(?:\S+\\[BIO]\s+)*\S+\\[BIO]\s*")
_NUMBER: Final = re.compile(r"\s*-?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?\s*")


def usual_role(name: str) -> str | None:
    return _ROLE_OF_NAME.get(fields.plain_name(name))


def is_flat_table(names: Collection[str]) -> bool:
    """Whether these are the columns of our own table with a quad in each row."""
    return all(name in names for name in ("sentence", "predicted", "aspect_start", "opinion_end"))


def item_roles(names: tuple[str, ...], options: ReadOptions) -> Mapping[str, str | None]:
    """Return the role of each key of a span or quad, or None for one that means nothing to us."""
    if not options.fields:
        return _usual_item_roles(names)
    usual = _usual_item_roles(tuple(name for name in names if name not in options.fields))
    return usual | {name: role for name, role in options.fields.items() if name in names}


@lru_cache(maxsize=256)
def _usual_item_roles(names: tuple[str, ...]) -> dict[str, str | None]:
    roles: dict[str, str | None] = dict.fromkeys(names)
    for name in sorted(names, key=lambda name: name not in _NAMES):
        role = _INSIDE_AN_ITEM.get(fields.plain_name(name))
        roles[name] = None if role != IGNORE and role in roles.values() else role
    return roles


def is_empty_cell(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _EMPTY_CELLS)


def is_no_term(text: str, value: str) -> bool:
    """Whether the value says that there is no term. A text may really have the word "none"."""
    if value in _IMPLICIT:
        return True
    return is_empty_cell(value) and not (value[0].isalpha() and occurrences(text, value))


def is_tagged_words(value: object) -> bool:
    r"""Return whether this is TOWE's `soup\B was\O`."""
    return isinstance(value, str) and "\\" in value and bool(_TAGGED_WORDS.fullmatch(value))


def as_list(value: Any) -> list[Any] | None:
    """Return a list that came as itself, as a cell's text, or as one list for each key."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        value = fields.literal(value)
    if isinstance(value, dict) and [*map(usual_role, value)] == ["labels"]:
        [value] = value.values()
    if isinstance(value, dict) and value and all(isinstance(one, list) for one in value.values()):
        if len({len(one) for one in value.values()}) > 1:
            return None
        return [dict(zip(value, item, strict=True)) for item in zip(*value.values(), strict=True)]
    return value if isinstance(value, list) else None


def as_sequence(value: Any) -> list[Any]:
    """Return tokens or tags, which may also be one text with spaces between them."""
    items = as_list(value)
    return fields.as_text(value).split() if items is None else items


class Layout:
    """The fields that hold labels. The others are a row's columns."""

    def __init__(self, sample: Sequence[Record], text: str | None, options: ReadOptions) -> None:
        self.tokens: str | None = None
        self.tags: dict[str, str] = {}
        self.lists: dict[str, str] = {}
        self.single: dict[str, str] = {}
        """The fields that together give one span or quad in each row."""
        self.beside: dict[str, str] = {}
        """Lists that give a polarity or a category for each term in a list of terms."""
        self.category_keys: dict[str, str] = {}
        """Keys inside items that are called `aspect` but hold categories, with that role."""
        self.category_lists: list[str] = []
        """Lists whose items have such a key and no term."""
        self._options, self._text = options, text
        self._filled: dict[str, list[tuple[Record, Any]]] = {}
        for record in sample:
            for name, value in record.items():
                filled = self._filled.setdefault(name, [])
                filled += [] if value is None or value == "" else [(record, value)]
        roles = {
            name: options.fields.get(name) or usual_role(name)
            for name in self._filled
            if name != options.id_column and (name == text or name not in options.text_columns)
        }
        self._names_terms = bool({"aspect", "opinion", "term"} & set(roles.values()))
        if text and self._filled.get(text) and self._mostly(text, _is_word_list):
            roles[text] = "tokens"
        elif text:
            roles.pop(text, None)
        self._find_tokens(roles)
        for name, role in roles.items():
            if role and role != IGNORE and name != self.tokens:
                self._add(name, role)
        self._find_category_column(roles)
        self._find_category_keys()
        self._drop_lone_details()
        labelled = (*self.tags, *self.lists, *self.single, *self.beside, *self.category_lists)
        self.used = frozenset({*labelled, self.tokens or ""} - {""})

    def _mostly(self, name: str, test: Any) -> bool:
        values = [value for _, value in self._filled[name]]
        return 2 * sum(bool(test(value)) for value in values) > len(values) or not values

    def _find_tokens(self, roles: Mapping[str, str | None]) -> None:
        for name, role in roles.items():
            if role == "tokens" and (
                name in self._options.fields
                or self._mostly(name, _is_word_list)
                or (self._text is None and self._mostly(name, lambda value: " " in str(value)))
            ):
                self.tokens = self.tokens or name

    def _add(self, name: str, role: str) -> None:
        named = name in self._options.fields
        has_values = any(value not in ([], "[]") for _, value in self._filled[name])
        may_be_list = role in ("aspect", "opinion", "tags", "labels", "label", "term")
        if (named and role == "tags") or (may_be_list and has_values and self._holds_tags(name)):
            self.tags[name] = role
        elif (may_be_list and self._holds_items(name, role)) or (
            role == "labels" and (named or self._is_ours(name))
        ):
            self.lists[name] = role
        elif role in ("polarity", "category") and has_values and self._mostly(name, _is_list):
            self.beside[name] = role
        elif role == "label" and has_values and not named and self._holds_polarities(name):
            self.single.setdefault(name, "polarity")
        elif role not in ("tags", "labels", "tokens") and (named or self._holds_one(name, role)):
            if named:
                self.single = {n: r for n, r in self.single.items() if r != role}
            if role not in self.single.values():
                self.single[name] = role

    def _is_ours(self, name: str) -> bool:
        """Broken `spans` of our own shape are a fault to report, and no column."""
        return name == "spans" and any(isinstance(value, list) for _, value in self._filled[name])

    def _holds_polarities(self, name: str) -> bool:
        """Beside terms, a column called `label` is often their polarity, unless it is mapped."""
        mapped = (self._options.label_names.get(str(value)) for _, value in self._filled[name])
        is_label = any(usual_meaning((target or "").partition(":")[0]) for target in mapped)
        return self._names_terms and not is_label and self._mostly(name, _is_polarity)

    def _holds_tags(self, name: str) -> bool:
        def fits(record: Record, value: Any) -> bool:
            tags = as_sequence(value)
            if self.tokens and all(_NUMBER.fullmatch(str(tag)) for tag in tags):
                return len(tags) == len(as_sequence(record.get(self.tokens))) or len(tags) > 1
            return all(isinstance(tag, str) and parse_tag(tag) for tag in tags) and (
                len(tags) > 1 or bool(self.tokens)
            )

        filled = self._filled[name]
        return 2 * sum(fits(record, value) for record, value in filled) > len(filled)

    def _holds_items(self, name: str, role: str) -> bool:
        if not self._mostly(name, _is_list):
            return False
        items = [
            (record, item) for record, value in self._filled[name] for item in as_list(value) or ()
        ]
        if not items:
            return role in ("aspect", "opinion", "labels") and bool(self._filled[name])
        if role in ("aspect", "opinion") and all(isinstance(item, str) for _, item in items):
            return name in self._options.fields or self._are_terms(items)
        return any(self._is_item(item) for _, item in items)

    def _is_item(self, item: Any) -> bool:
        if isinstance(item, dict):
            roles = set(item_roles(tuple(item), self._options).values())
            return bool(roles & {"start", "term", "aspect", "opinion"})
        return isinstance(item, list) and len(item) > 1

    def _holds_one(self, name: str, role: str) -> bool:
        if role.endswith(("start", "end", "occurrence")):
            return self._mostly(name, lambda one: _NUMBER.fullmatch(str(one)) or is_empty_cell(one))
        if role in ("aspect", "opinion", "term"):
            filled = self._filled[name]
            has_offsets = any(usual_role(n) == "start" for n in self._filled)
            # With offsets, a term that is not in its text is a fault to report.
            if has_offsets and self._mostly(name, lambda value: not _NUMBER.fullmatch(str(value))):
                return True
            return bool(filled) and self._are_terms(filled)
        return self._mostly(name, lambda value: not isinstance(value, list | dict))

    def _are_terms(self, values: Sequence[tuple[Record, Any]]) -> bool:
        """A column called `aspect` often holds categories, and one called `target` a class."""
        found = [
            is_tagged_words(value)
            or (isinstance(value, str) and bool(terms_in(self.text_of(record), value)[1]))
            for record, value in values
            if not (isinstance(value, str) and is_no_term(self.text_of(record), value))
        ]
        # Categories such as "food" and "service" are often in their texts too.
        needed = 0.5 if len(found) < 10 else 0.7
        return any(found) and sum(found) >= needed * len(found) and self._text_is_no_term(values)

    def _find_category_column(self, roles: Mapping[str, str | None]) -> None:
        for name, role in roles.items():
            if (
                role == "aspect" == fields.plain_name(name)
                and name not in self.single
                and "category" not in self.single.values()
                and self._filled[name]
                and self._holds_one(name, "category")
                and not self._are_terms(self._filled[name])
            ):
                self.single[name] = "category"

    def _find_category_keys(self) -> None:
        for name in list(self.lists):
            items = [
                (record, item)
                for record, value in self._filled[name]
                for item in as_list(value) or ()
                if isinstance(item, dict)
            ]
            keys = tuple({key: None for _, item in items for key in item})
            key = fields.find_name(keys, ["aspect"])
            others = set(item_roles(tuple(k for k in keys if k != key), self._options).values())
            if key is None or key in self._options.fields or others & {"category", "aspect start"}:
                continue
            if others & {"start", "offsets"} and not others & {"term", "aspect"}:
                continue  # The offsets are the aspect's own.
            values = [(record, item.get(key)) for record, item in items]
            names = [
                (record, value)
                for record, value in values
                if isinstance(value, str) and not is_no_term(self.text_of(record), value)
            ]
            if len(names) >= _FEWEST_TO_JUDGE and not self._are_terms(names):
                self.category_keys[key] = "category"
                if not others & {"term", "aspect", "opinion"}:
                    del self.lists[name]
                    self.category_lists.append(name)

    def _text_is_no_term(self, values: Sequence[tuple[Record, Any]]) -> bool:
        return any(
            value != self.text_of(record) and not _NUMBER.fullmatch(str(value))
            for record, value in values
        )

    def text_of(self, record: Record) -> str:
        if self._text and self._text != self.tokens:
            return fields.as_text(record.get(self._text))
        return " ".join(map(str, as_sequence(record.get(self.tokens or ""))))

    def _drop_lone_details(self) -> None:
        """A review's own polarity, category or times are columns, and no labels."""
        roles = set(self.single.values())
        if not {"start", "end"} <= roles:
            self.single = {n: r for n, r in self.single.items() if r not in ("start", "end")}
        if not ({"start", "end", "label"} <= roles or roles & {"aspect", "opinion", "term"}):
            self.single = {}
        self.beside = {name: role for name, role in self.beside.items() if self._is_parallel(name)}

    def _is_parallel(self, name: str) -> bool:
        terms = self.terms_beside
        return terms is not None and all(
            len(as_list(value) or ()) == len(found := as_list(record.get(terms)) or ())
            and all(isinstance(term, str) for term in found)
            for record, value in self._filled[name]
        )

    @property
    def terms_beside(self) -> str | None:
        """The list of terms that the lists in `beside` go with."""
        names = (n for role in ("aspect", "opinion") for n in self.lists if self.lists[n] == role)
        return next(names, None)


def terms_in(text: str, cell: str) -> tuple[list[str], bool]:
    """Return a cell's terms, which may be several, and whether any is in the text."""
    if occurrences(text, cell):
        return [cell], True
    terms = [term.strip() for term in re.split("[,;|]", cell) if term.strip()]
    found = len(terms) > 1 and any(occurrences(text, term) for term in terms)
    return terms if found else [cell], found


def _is_list(value: Any) -> bool:
    return as_list(value) is not None


def _is_word_list(value: Any) -> bool:
    items = as_list(value)
    return items is not None and all(isinstance(item, str) for item in items)


def _is_polarity(value: Any) -> bool:
    return bool(known_polarity(str(value)) or _NUMBER.fullmatch(str(value)))
