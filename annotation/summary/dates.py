"""Reading a column's dates as people write them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Final, Literal, get_args

import pandas as pd
from dateutil.parser import parse, parserinfo

Order = Literal["day-first", "month-first", "year-first"]
ORDERS: Final[tuple[Order, ...]] = get_args(Order)

_TRIED_FIRST: Final = 30
_READABLE_SHARE: Final = 0.8
_LONGEST: Final = 80
# Without their times, the most detailed stamps are only a few thousand different days.
_TIME: Final = (
    r"(?i)(^|T|,?\s+(at\s+)?)\d\d?:\d\d(:\d\d(\.\d+)?)?(\s*[ap]\.?m\.?)?"
    r"(\s*(Z|UTC|GMT|[A-Z]{1,2}[SD]?T)\b)?(\s*[+-]\d\d:?\d\d(?:\s|$))?"
)
_LEAD_IN: Final = re.compile(r".* (?:on|el|am|le) (?=\S+ \S+ \S+)")
# A weekday in any language may stand before them, and a time such as 10h30 or 10.30 after.
_THREE_NUMBERS: Final = re.compile(
    r"(?P<before>(?:\D*[^\w.-]|\D*\.(?=\s))?\s*)(?P<first>\d{4}|\d\d?)(?P<mark>[-/. ]) ?"
    r"(?P<second>\d\d?)(?:(?P=mark)|,) ?(?P<third>\d{4}|\d\d?)(?P<after>\.?|[\s,].*)"
)
_NUMBERS_ALONE: Final = re.compile(r"[vV]?[-+\d.,/ ()]*")
_MONTH_ALONE: Final = re.compile(r"\d{4}[-/]\d\d|\d\d?[-/]\d{4}")
_TIME_COLUMN: Final = re.compile(
    r"(?<!up)(?<!candi)date|time|day|created|updated|posted|published|datum|fecha|\bat$"
)
_VERSION_COLUMN: Final = re.compile(r"version|\b(?:ver|build|release|firmware|os)\b")
_FIRST_SHORT_YEAR: Final = 1990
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
    """Set if the values do not show which of `orders` they have."""
    orders: tuple[Order, ...] = ()


def words_of(name: str) -> str:
    """Return a column's name in small letters, with spaces: "appVersion" is "app version"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def read_dates(name: str, values: Sequence[str], order: Order | None) -> Dates | None:
    """Return `None` unless most of the values are dates. `order` settles only what is in doubt."""
    words = words_of(name)
    is_named = bool(_TIME_COLUMN.search(words))
    # Google Play's "reviewCreatedVersion" is a version, and a "release date" is a date.
    if _VERSION_COLUMN.search(words) and (words.endswith("version") or not is_named):
        return None
    sample = _without_times([value for value in values[:_TRIED_FIRST] if value])
    readable = sum(bool(_readings(text, is_named)) for text in sample)
    if not sample or readable < _READABLE_SHARE * len(sample):
        return None
    texts = _without_times(values)
    readings = {text: _readings(text, is_named) for text in dict.fromkeys(texts)}
    orders, doubt = _orders_of(name, {text: found for text, found in readings.items() if found})
    preferred = (order, *orders) if order in orders else orders
    days = {
        text: next((found[one] for one in (*preferred, *ORDERS) if one in found), None)
        for text, found in readings.items()
    }
    return Dates([days[text] for text in texts], doubt, orders)


def _orders_of(
    name: str, readings: Mapping[str, Mapping[Order, date]]
) -> tuple[tuple[Order, ...], str | None]:
    """Return the orders that a column may have, and a question if they give different days."""
    fitting = tuple(one for one in ORDERS if all(one in found for found in readings.values()))
    only = {next(iter(found)): text for text, found in readings.items() if len(found) == 1}
    orders = fitting or tuple(one for one in ORDERS if one in only) or ORDERS
    for text, found in readings.items():
        days = list(dict.fromkeys(str(found[one]) for one in orders if one in found))
        if len(days) > 1:
            doubt = f'"{text}" in the column "{name}" could be {" or ".join(days)}'
            if not fitting and only:
                doubt += ", as it has both " + " and ".join(f'"{only[one]}"' for one in orders)
            return orders, doubt + "."
    return orders, None


def _without_times(values: Sequence[str]) -> list[str]:
    return list(pd.Series(values, dtype="str").str.replace(_TIME, " ", regex=True).str.strip())


def _readings(text: str, is_named: bool) -> dict[Order, date]:
    """Return the day that the text stands for in each order that makes sense of it."""
    if len(text) > _LONGEST:
        return {}
    found = _THREE_NUMBERS.fullmatch(text)
    if found is None or (found["mark"] == " " and not is_named):
        day = _day_in_words(text, is_named)
        return dict.fromkeys(ORDERS, day) if day else {}
    first, second, third = found["first"], found["second"], found["third"]
    # Where the name says nothing, 4.10.12 is a version and 03.04.24 is a date.
    if found["mark"] == "." and not is_named and len(first + second + third) < 6:
        return {}
    if len(first) == 4:
        day = _day(first, second, third)
        return dict.fromkeys(ORDERS, day) if day else {}
    days: dict[Order, date | None] = {
        "day-first": _day(third, second, first),
        "month-first": _day(third, first, second),
        # Those who write the year first write leading zeros.
        "year-first": _day(first, second, third)
        if len(first) == len(second) == len(third)
        else None,
    }
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    """A year of two digits is not in the future, since these are the dates of reviews."""
    number = int(year)
    if len(year) == 2:
        number += 2000 if number <= datetime.now(UTC).year - 1999 else 1900
    with suppress(ValueError):
        if (_FIRST_SHORT_YEAR if len(year) == 2 else 1900) <= number < 2200:
            return date(number, int(month), int(day))
    return None


def _day_in_words(text: str, is_named: bool) -> date | None:
    if is_named and text.isascii() and text.isdigit() and len(text) in (9, 10, 12, 13):
        return datetime.fromtimestamp(int(text) // (1000 if text[10:] else 1), UTC).date()
    is_compact = is_named and text.isdigit() and len(text) == len("20180731")
    if _NUMBERS_ALONE.fullmatch(text) and not (is_compact or _MONTH_ALONE.fullmatch(text)):
        return None
    with suppress(ValueError, ArithmeticError):
        found = parse(_LEAD_IN.sub("", text), _WORDS, default=_NO_YEAR, ignoretz=True)
        return found.date() if 1900 <= found.year < 2200 else None
    return None
