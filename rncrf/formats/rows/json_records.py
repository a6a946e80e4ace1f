"""Streaming the objects of a JSON Lines file or of a JSON list."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, Final

from rncrf.errors import RncrfError
from rncrf.formats.files.limits import RECORD_CHARACTERS
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.rows.raw import Row

Record = dict[str, Any]

_PIECE: Final = 1 << 18
_GLANCE: Final = 1_000
_OPENING: Final = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_BETWEEN: Final = re.compile(r"[\s,\ufeff]*")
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
    """Yield each object with its place. Only a piece of the file is in memory at a time."""
    pieces = source.lines(piece=_PIECE)
    buffer, at, line, count = "", 0, 1, 0
    in_list = False
    while True:
        between = _BETWEEN.match(buffer, at)
        start = between.end() if between else at
        line += buffer.count("\n", at, start)
        at = start
        if at == len(buffer):
            buffer, at = next(pieces, ""), 0
            if buffer:
                continue
            if in_list:
                raise source.refusal(
                    f"line {line}", "the JSON list never ends: the file is cut short"
                )
            return
        if buffer[at] == ("]" if in_list else "["):
            in_list = not in_list
            at += 1
            continue
        if buffer[at] != "{":
            found = quoted(buffer[at : at + 100].splitlines()[0])
            raise source.refusal(
                f"line {line}", f"expected a JSON object in braces, but found {found}"
            )
        try:
            record, end = _DECODER.raw_decode(buffer, at)
        except json.JSONDecodeError as error:
            # No string holds a raw line break, so a fault with one after it is not a cut record.
            is_fault = "\n" in buffer[error.pos :]
            if not is_fault and len(buffer) - at > RECORD_CHARACTERS:
                cause = f"the record is over the limit of {RECORD_CHARACTERS:,} characters"
                raise source.refusal(f"line {line}", cause) from error
            if is_fault or not (more := next(pieces, "")):
                fault = error.msg.removesuffix(" at").removesuffix(" starting")
                cause = f"the record that starts here is not valid JSON ({fault})"
                raise source.refusal(f"line {line}", cause) from error
            buffer, at = buffer[at:] + more, 0
            continue
        except (ValueError, ArithmeticError, RecursionError) as error:
            cause = "the record is nested too deeply, or holds a number that is too long"
            raise source.refusal(f"line {line}", cause) from error
        count += 1
        yield f"record {count}" if in_list else f"line {line}", record
        line += buffer.count("\n", at, end)
        at = end
