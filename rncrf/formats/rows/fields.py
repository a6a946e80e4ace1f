"""Finding a record's fields by name, and reading their values as they were typed."""

import ast
import json
import re
import warnings
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any, Final

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.source import ReadOptions, listed, quoted

TEXT_NAMES: Final = (
    "text",
    "sentence",
    "reviewtext",
    "review",
    "reviewbody",
    "body",
    "comment",
    "content",
    "rawtext",
    "rawwords",
)
ID_NAMES: Final = ("id", "sentenceid", "sentid", "sid")
TOKEN_NAMES: Final = ("tokens", "words", "token")
REVIEW_ID_NAMES: Final = ("reviewid", "rid")

_NO: Final = frozenset(
    {"", "0", "0.0", "no", "n", "f", "false", "falsch", "faux", "falso", "onwaar", "falsk"}
    | {"falskt", "usann", "epätosi", "fałsz", "nepravda", "hamis", "yanliş", "yanlış", "ложь"}
)
"""With what Excel writes for FALSE in the languages that translate it."""
_ITEM: Final = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d++)(\s++(?=['"\d-]))?""")


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Return what is equal for `Review Text`, `review_text` and `reviewText`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name).casefold()


def find_name(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    """Return the name that matches the earliest of `wanted`. An exact match comes first."""
    plain = {plain_name(name): name for name in reversed(names)}
    for name in wanted:
        if name in names:
            return name
        if plain_name(name) in plain:
            return plain[plain_name(name)]
    return None


def text_names(options: ReadOptions) -> Sequence[str]:
    return [first] if (first := options.first_text_column) else TEXT_NAMES


def text_name(names: Sequence[str], options: ReadOptions) -> str:
    """Return the first text column, once it is sure that all those that were named exist."""
    for wanted in options.text_columns:
        if find_name(names, [wanted]) is None:
            raise _no_column(wanted, "text", names)
    name = find_name(names, text_names(options))
    if name is None:
        raise _no_column("text", "text", names)
    return name


def id_name(names: Sequence[str], options: ReadOptions) -> str | None:
    name = find_name(names, [options.id_column] if options.id_column else ID_NAMES)
    if name is None and options.id_column:
        raise _no_column(options.id_column, "id", names)
    return name


def _no_column(wanted: str, role: str, names: Sequence[str]) -> RncrfError:
    advice = f"Choose the one that holds the {role} with --{role}-column: {listed(names) or 'none'}"
    remedy = Remedy(f"{role}_column", advice, tuple(names))
    return RncrfError(f"there is no column {quoted(wanted)}. {advice}", remedy=remedy)


def as_text(value: object) -> str:
    """Return a JSON value as text: a string as it is, null as nothing, the rest as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return str(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=_plain_value)


def inner_text(value: object) -> str | None:
    """Return the text in an object such as `{"text": "Fine tea", "languageCode": "en"}`."""
    if not isinstance(value, dict):
        return None
    inner = value.get(find_name(list(value), TEXT_NAMES))
    return inner if isinstance(inner, str) else None


def _plain_value(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value)


def other_fields(record: Mapping[str, Any], used: Container[str | None]) -> dict[str, str]:
    return {
        name: as_text(value)
        for name, value in record.items()
        if name not in used and value is not None
    }


def whole_number(value: object, what: str) -> int:
    if type(value) is int:
        return value
    if type(value) is str and value.isdecimal() and len(value) < 10:
        return int(value)
    with suppress(ValueError):
        # Spreadsheets and pandas write 12 as 12.0.
        if (number := float(str(value))).is_integer():
            return int(number)
    given = "missing" if _is_blank(value) else quoted(value)
    raise RncrfError(f'"{what}" must be a whole number, but is {given}')


def optional_number(value: object, what: str) -> int | None:
    number = None if _is_blank(value) else whole_number(value, what)
    if number is not None and not 0 <= number < 2**31:
        raise RncrfError(f'"{what}" must be from 0 to {2**31 - 1:,}, but is {quoted(value)}')
    return number


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def confidence(value: object) -> float | None:
    if _is_blank(value):
        return None
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        raise RncrfError(f'"confidence" must be a number, but is {quoted(value)}') from None


def means_predicted(value: object) -> bool:
    """Anything but a plain no does, since each spreadsheet has its own word for yes."""
    return value is not None and str(value).strip().casefold() not in _NO


def list_in(record: Mapping[str, Any], name: str) -> list[Any]:
    """Return a field that holds a list, where null or no field is an empty one."""
    value = record.get(name)
    if value is not None and not isinstance(value, list):
        raise RncrfError(f'"{name}" must be a list, but is {quoted(as_text(value))}')
    return value or []


def objects_in(record: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    values = list_in(record, name)
    for value in values:
        if not isinstance(value, dict):
            raise RncrfError(f'"{name}" must hold objects, but holds {quoted(as_text(value))}')
    return values


def object_in(record: Mapping[str, Any], name: str) -> dict[str, Any]:
    value = record.get(name)
    if value is not None and not isinstance(value, dict):
        raise RncrfError(f'"{name}" must be an object, but is {quoted(as_text(value))}')
    return value or {}


def decoded(text: str, what: str) -> Any:
    """Return the JSON that a cell, attribute or comment holds."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise RncrfError(f'"{what}" must be JSON, but is {quoted(text)}') from None


def literal(text: str) -> Any:
    """Return the list that JSON, Python or numpy wrote as text, or None. Nothing is run."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    # numpy puts no commas between items, and Python would join such strings into one.
    text = _ITEM.sub(lambda item: f"{item[1]}," if item[2] else item[1], text.strip())
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return json.loads(json.dumps(ast.literal_eval(text)))
    return None


def decoded_columns(text: str | None) -> dict[str, str]:
    if not text:
        return {}
    return other_fields(object_in({"columns": decoded(text, "columns")}, "columns"), ())
