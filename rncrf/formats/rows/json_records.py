"""Streaming the records of a JSON file: lines, a list, or either under the keys of an object."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Final

from rncrf.errors import RncrfError
from rncrf.formats.files.limits import RECORD_CHARACTERS
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.rows import fields
from rncrf.formats.rows.raw import Row

Record = dict[str, Any]
Route = tuple[str | None, ...]
"""The way down to the records: a key, or None for every member of a list or an object."""

KEYED_LISTS: Final = 'Lists under different keys were read as one, with the key in the column "key"'
OTHER_LISTS: Final = "Lists of other objects, beside the records, were not read"

_PIECE: Final = 1 << 18
_GLANCE: Final = 1_000
_SEARCHED_CHARACTERS: Final = 20_000_000
_SEARCHED_MEMBERS: Final = 20
_OPENING: Final = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_BETWEEN: Final = re.compile(r"[\s,:\ufeff]*")
# Decimal keeps an id such as 1.10 as typed. Python and pandas write NaN for a missing value.
_DECODER: Final = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None)


def starts_as_json(source: InputFile) -> bool:
    return bool(_OPENING.match(next(source.lines(piece=_GLANCE), "")))


def json_rows(source: InputFile, to_row: Callable[[str, Record], Row]) -> Iterator[Row]:
    """Yield a row for each record, adding the place to whatever `to_row` raises."""
    for place, record in json_records(source):
        try:
            row = to_row(place, record)
        except RncrfError as error:
            raise source.refusal(place, str(error)) from error
        yield row


def json_records(source: InputFile) -> Iterator[tuple[str, Record]]:
    """Yield each record with its place. Only a piece of the file is in memory at a time."""
    route, has_several = _route_to_records(source)
    cursor, count = _Cursor(source), 0
    for in_list in cursor.outer_objects():
        if not route:
            count += 1
            yield f"record {count}" if in_list else f"line {cursor.line}", cursor.value()
            continue
        # What a lone wrapper says, such as its page number, is about no review.
        for record in _records_along(route, cursor, {}, inherits=in_list or has_several):
            count += 1
            yield f"record {count}", record


class _Cursor:
    """A place in a JSON text, from which a value is either decoded whole or entered."""

    def __init__(self, source: InputFile) -> None:
        self.source = source
        self.line = 1
        self._pieces = source.lines(piece=_PIECE)
        self._buffer, self._at, self._dropped = "", 0, 0

    @property
    def offset(self) -> int:
        return self._dropped + self._at

    def next_character(self) -> str:
        """Move to the start of the next value or to a closing bracket. At the end, return ""."""
        if self._buffer.startswith("{", self._at):
            return "{"
        while True:
            between = _BETWEEN.match(self._buffer, self._at)
            self._move_to(between.end() if between else self._at)
            if self._at < len(self._buffer):
                return self._buffer[self._at]
            if not self._read_more():
                return ""

    def outer_objects(self) -> Iterator[bool]:
        """Stop at each object that stands alone or in a list, and say whether it is in one."""
        while character := self.next_character():
            in_list = character == "["
            for _ in self.members() if in_list else [None]:
                if self.next_character() != "{":
                    found = quoted(self._buffer[self._at : self._at + 100].splitlines()[0])
                    raise self._refusal(f"expected a JSON object in braces, but found {found}")
                yield in_list

    def members(self) -> Iterator[str | None]:
        """Enter a list or an object, and stop at each value, with its key. The caller reads it."""
        closing = "]" if self.next_character() == "[" else "}"
        self._at += 1
        while (character := self.next_character()) != closing:
            if not character:
                kind = "list" if closing == "]" else "object"
                raise self._refusal(f"the JSON {kind} never ends: the file is cut short")
            yield None if closing == "]" else str(self.value())
        self._at += 1

    def value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                self._go_on_after(error)
                continue
            except (ValueError, ArithmeticError, RecursionError) as error:
                cause = "the record is nested too deeply, or holds a number that is too long"
                raise self._refusal(cause) from error
            # A number may go on in the next piece.
            may_be_cut = isinstance(value, int | Decimal) and end + 2 >= len(self._buffer)
            if not (may_be_cut and self._read_more()):
                self._move_to(end)
                return value

    def _go_on_after(self, error: json.JSONDecodeError) -> None:
        # No string holds a raw line break, so a fault with one after it is not a cut record.
        is_fault = "\n" in self._buffer[error.pos :]
        if not is_fault and len(self._buffer) - self._at > RECORD_CHARACTERS:
            cause = f"the record is over the limit of {RECORD_CHARACTERS:,} characters"
            raise self._refusal(cause) from error
        if is_fault or not self._read_more():
            fault = error.msg.removesuffix(" at").removesuffix(" starting")
            cause = f"the record that starts here is not valid JSON ({fault})"
            raise self._refusal(cause) from error

    def _move_to(self, at: int) -> None:
        self.line += self._buffer.count("\n", self._at, at)
        self._at = at

    def _read_more(self) -> bool:
        if more := next(self._pieces, ""):
            self._dropped += self._at
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _refusal(self, cause: str) -> RncrfError:
        return self.source.refusal(f"line {self.line}", cause)


def _records_along(
    route: Route, cursor: _Cursor, inherited: Record, *, inherits: bool
) -> Iterator[Record]:
    """Yield the records below the cursor, with what the objects around them have said so far."""
    step, rest = route[0], route[1:]
    if cursor.next_character() not in ("[", "{"):
        cursor.value()
        return
    inherited = dict(inherited)
    for key in cursor.members():
        if step is not None and key != step:
            if cursor.next_character() == "[":
                objects = sum(isinstance(cursor.value(), dict) for _ in cursor.members())
                cursor.source.report.warn(OTHER_LISTS, quoted(key), objects > 0)
            elif not isinstance(value := cursor.value(), dict) and inherits:
                inherited[f"parent_{key}"] = value
        elif rest:
            if step is None and key is not None:
                inherited["key"] = key
                if rest == (None,):
                    cursor.source.report.warn(KEYED_LISTS, quoted(key))
            yield from _records_along(rest, cursor, inherited, inherits=inherits or step is None)
        elif isinstance(record := cursor.value(), dict):
            has_id = key is None or fields.find_name(list(record), fields.ID_NAMES)
            yield inherited | ({} if has_id else {"id": key}) | record


def _route_to_records(source: InputFile) -> tuple[Route, bool]:
    """Return the route from an outer object, and whether the file has more than one of those.

    The route is empty where those objects are the records. Otherwise it leads to the objects
    that hold the most words.
    """
    text_names = (*fields.text_names(source.options), *fields.TOKEN_NAMES, "data")
    cursor, outer = _Cursor(source), []
    try:
        for _ in cursor.outer_objects():
            outer.append(_start_of_value(cursor))
            if _is_record(outer[-1], text_names):
                return (), False
            if cursor.offset > _SEARCHED_CHARACTERS or len(outer) == _SEARCHED_MEMBERS:
                break
        words = dict(_words_by_route(outer, (), text_names))
    except (RncrfError, RecursionError):
        return (), False  # Reading meets the same fault, and names it.
    return max(words, key=words.__getitem__, default=()), len(outer) > 1


def _start_of_value(cursor: _Cursor) -> Any:
    """Return the next value, with only the first members of each list and object in it."""
    opening = cursor.next_character()
    if opening not in ("[", "{"):
        return cursor.value()
    members: list[tuple[str | None, Any]] = []
    for key in cursor.members():
        if len(members) < _SEARCHED_MEMBERS:
            members.append((key, _start_of_value(cursor)))
        elif key and cursor.next_character() == '"':  # A wide record's text.
            members.append((key, cursor.value()))
        else:
            cursor.value()
        if cursor.offset > _SEARCHED_CHARACTERS:
            break
    return dict(members) if opening == "{" else [value for _, value in members]


def _is_record(candidate: Mapping[str, Any], text_names: Sequence[str]) -> bool:
    """Whether it has a text or tokens under a usual name, or is a task of Label Studio's."""
    is_task = isinstance(candidate.get("data"), dict) and "annotations" in candidate
    named = (fields.find_name(list(candidate), [name]) for name in text_names)
    values = [candidate[name] for name in named if name]
    is_blank = candidate.get("text", "") is None
    return is_task or is_blank or any(_text_in(value) is not None for value in values)


def _text_in(value: Any) -> str | None:
    if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
        return " ".join(value)
    return value if isinstance(value, str) else fields.inner_text(value)


def _words_by_route(
    values: Sequence[Any], route: Route, text_names: Sequence[str]
) -> Iterator[tuple[Route, tuple[int, int]]]:
    """Yield each route to objects, with their number of words and of texts under a usual name."""
    objects = [value for value in values if isinstance(value, dict)]
    if objects and (not route or route[-1] is None):
        texts = [
            _text_in(value) or ""
            for one in objects
            for key, value in one.items()
            if not isinstance(value, dict) or fields.find_name([key], text_names)
        ]
        named = sum(_is_record(one, text_names) for one in objects)
        yield route, (sum(text.count(" ") for text in texts), named)
        if named:
            return
    by_key: dict[str, list[Any]] = {}
    for one in objects:
        for key, value in one.items():
            if isinstance(value, list | dict):
                by_key.setdefault(key, []).append(value)
    for key, under_key in by_key.items():
        yield from _words_by_route(under_key, (*route, key), text_names)
    members = [member for value in values if isinstance(value, list) for member in value]
    members += [member for one in objects if _is_keyed(one) for member in one.values()]
    if members:
        yield from _words_by_route(members, (*route, None), text_names)


def _is_keyed(candidate: Mapping[str, Any]) -> bool:
    """Whether its members are all of a kind, as when the keys are ids or the names of products."""
    firsts = [
        value[0] if isinstance(value, list) else value for value in candidate.values() if value
    ]
    if not firsts or not all(isinstance(first, dict) for first in firsts):
        return False
    if len(firsts) == 1:
        return isinstance(next(iter(candidate.values())), dict)
    return 2 * len(set(firsts[0]).intersection(firsts[1])) >= len(firsts[0]) > 0
