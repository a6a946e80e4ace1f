"""Reading a column's dates as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Final, Literal, get_args

import pandas as pd
from dateutil.parser import parse, parserinfo

Order = Literal["day-first", "month-first"]
ORDERS: Final[tuple[Order, ...]] = get_args(Order)

_TRIED_FIRST: Final = 30
_READABLE_SHARE: Final = 0.8
_LONGEST: Final = 80
# Without their times, the most detailed stamps are only a few thousand different days.
_TIME: Final = (
    r"(?i)(T|,?\s+(at\s+)?)\d\d?:\d\d(:\d\d(\.\d+)?)?(\s*[ap]\.?m\.?)?"
    r"(\s*(Z|UTC|GMT|[A-Z]{1,2}[SD]?T)\b)?(\s*[+-]\d\d:?\d\d)?"
)
_LEAD_IN: Final = re.compile(r".* (?:on|el|am|le) (?=\S+ \S+ \S+)")
_ALL_NUMBERS: Final = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)(?:\2|,) ?(?:\d{4}|\d\d)")
_ONE_NUMBER: Final = re.compile(r"[-+]?\d*[.,]?\d*")
_TIME_COLUMN: Final = re.compile("date|time|day|created|posted|published", re.IGNORECASE)
_NO_YEAR: Final = datetime(1, 1, 1)


class _Words(parserinfo):  # type: ignore[misc]
    JUMP = [*parserinfo.JUMP, "de", "del"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())
        for english, others in zip(
            parserinfo.MONTHS,
            (
                *("enero januar janvier", "febrero februar février", "marzo märz mars"),
                *("abril avril", "mayo mai", "junio juni juin", "julio juli juillet"),
                *("agosto août", "septiembre septembre", "octubre oktober octobre"),
                *("noviembre novembre", "diciembre dezember décembre"),
            ),
            strict=True,
        )
    ]


_WORDS: Final = _Words()


@dataclass(frozen=True, slots=True)
class Dates:
    days: list[date | None]
    """For each value. `None` where it is no date."""
    doubt: str | None = None
    """Set if the values do not show whether the day or the month comes first."""


def read_dates(name: str, values: Sequence[str], order: Order | None) -> Dates | None:
    """Return `None` unless most of the values are dates. `order` settles only what is in doubt."""
    is_stamp = bool(_TIME_COLUMN.search(name))
    sample = _without_times([value for value in values[:_TRIED_FIRST] if value])
    readable = sum(_day(text, False, is_stamp) is not None for text in sample)
    if not sample or readable < _READABLE_SHARE * len(sample):
        return None
    texts = _without_times(values)
    distinct = dict.fromkeys(texts)
    numeric = {text: found for text in distinct if (found := _ALL_NUMBERS.fullmatch(text))}
    day_first = next((text for text, found in numeric.items() if int(found[1]) > 12), None)
    month_first = next((text for text, found in numeric.items() if int(found[3]) > 12), None)
    either = next((t for t, f in numeric.items() if 12 >= int(f[1]) != int(f[3]) <= 12), None)
    doubt = None
    if either and bool(day_first) == bool(month_first):
        readings = [_day(either, first, False) for first in (True, False)]
        doubt = f'"{either}" in the column "{name}" could be {readings[0]} or {readings[1]}'
        doubt += f', as it has both "{day_first}" and "{month_first}".' if day_first else "."
    is_day_first = order == "day-first" if doubt else bool(day_first)
    days = {text: _day(text, is_day_first and text in numeric, is_stamp) for text in distinct}
    return Dates([days[text] for text in texts], doubt)


def _without_times(values: Sequence[str]) -> list[str]:
    return list(pd.Series(values, dtype="str").str.replace(_TIME, "", regex=True).tolist())


def _day(text: str, day_first: bool, is_stamp: bool) -> date | None:
    if is_stamp and text.isascii() and text.isdigit() and len(text) in (9, 10, 12, 13):
        return datetime.fromtimestamp(int(text) // (1000 if text[10:] else 1), UTC).date()
    is_number = _ONE_NUMBER.fullmatch(text) and not (is_stamp and len(text) == len("20180731"))
    if is_number or len(text) > _LONGEST:
        return None
    with suppress(ValueError, ArithmeticError):
        found = parse(
            _LEAD_IN.sub("", text), _WORDS, default=_NO_YEAR, dayfirst=day_first, ignoretz=True
        )
        return found.date() if 1900 <= found.year < 2200 else None
    return None
