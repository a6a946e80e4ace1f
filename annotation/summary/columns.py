"""The other columns of a project's files, to filter and compare by."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, Final, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotation.accounts.roles import require_researcher
from annotation.summary.dates import Dates, Order, read_dates, words_of
from annotation.workspace import Workspace
from db import projects
from db.predictions import summaries
from db.records import Person
from db.texts import imports
from db.texts.imports import ImportedFile
from rncrf.errors import RncrfError

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Period = Literal["day", "week", "month", "quarter", "year"]
PERIODS: Final[tuple[Period, ...]] = get_args(Period)

RANGE: Final = ".."
FEW_NUMBERS: Final = 12
"""Up to this many different numbers are compared one by one, and more in ranges."""
_RANGES: Final = 5
_DECIMAL_COMMA: Final = r"[-+]?\d+,\d+"
_THOUSANDS: Final = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_IDENTIFIER: Final = re.compile(
    r"\b(?:id|no|nr|code|sku|asin|ean|upc|isbn|zip|postcode|version|build|release|model|store)$"
    r"|(?<!of )\b(?:number|num)$|^(?:id|version)\b|(?:product|user|order|item|review|app|store)id$"
)
_EXACT_DIGITS: Final = 15
_MOST_PERIODS: Final = 30
_DAYS: Final = dict(zip(PERIODS, (1, 7, 30, 91, 365), strict=True))


@dataclass(frozen=True, slots=True)
class Filters:
    """A row must have one of the values in each column. Numbers and dates also take "low..high"."""

    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    order: Order | None = None
    """How to read dates that could be either."""

    def __str__(self) -> str:
        return "; ".join(
            f"{name}: {', '.join(value or '(empty)' for value in values)}"
            for name, values in self.values.items()
        )


@dataclass(frozen=True, slots=True)
class Bins:
    """What a column is compared by."""

    names: list[str]
    of_row: Indices
    """An index into `names`, which are in their natural order if they have one."""
    is_ordered: bool = False
    period: Period | None = None
    """Set for dates. Each name is then a period, except for the empty one."""


class Column:
    """Each row's value, as an index into the different `values`."""

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name = name
        self.codes, values = pd.factorize(pd.Series(cells, dtype="str").str.strip())
        self.values: list[str] = values.tolist()
        self._dates: dict[Order | None, Dates | None] = {}

    def dates(self, order: Order | None) -> Dates | None:
        if order not in self._dates:
            self._dates[order] = read_dates(self.name, self.values, order)
        return self._dates[order]

    @cached_property
    def numbers(self) -> NDArray[np.float64] | None:
        """Each value's number, if nearly all rows that have a value have an amount.

        Ids and versions are no amounts: they have no ranges, and 4.1 is not 4.10.
        """
        values = pd.Series(self.values, dtype="str")
        is_code = values.str.fullmatch(rf"0\d+|\d{{{_EXACT_DIGITS + 1},}}").any()
        if is_code or _IDENTIFIER.search(words_of(self.name)):
            return None
        numbers = self._read_numbers(self.values)
        filled = (values != "").to_numpy()[self.codes].sum()
        return numbers if np.isfinite(numbers)[self.codes].sum() > 0.95 * filled else None

    @cached_property
    def has_few_numbers(self) -> bool:
        return self.numbers is not None and pd.Series(self.numbers).nunique() <= FEW_NUMBERS

    def choices(self, limit: int) -> list[str]:
        """Return the commonest values, in order."""
        # The first row stands for none.
        bins = self._each_value()
        counts = np.bincount(bins.of_row[1:], minlength=len(bins.names))
        common = [code for code in np.argsort(-counts, kind="stable")[:limit] if counts[code]]
        names = [bins.names[code] for code in sorted(common)]
        return names if bins.is_ordered else sorted(names, key=str.casefold)

    def matching(self, wanted: Sequence[str], order: Order | None) -> Mask:
        found: Mask = pd.Index(self.values).isin([value.strip() for value in wanted])
        if self.numbers is not None:
            found |= np.isin(self.numbers, self._read_numbers(wanted))
        for value in wanted:
            if RANGE in value and (self.dates(order) or self.numbers is not None):
                found |= self._within(value, order)
        return np.asarray(found[self.codes])

    def bins(self, order: Order | None, period: Period | None = None, rows: Any = None) -> Bins:
        """By default, dates get the shortest period that gives the `rows` few enough of them."""
        if self.dates(order):
            days = self._days(order)
            used = (days if rows is None else days[np.unique(self.codes[rows])]).dropna()
            spanned = (used.max() - used.min()).days if len(used) else 0
            fitting = (one for one in PERIODS if spanned <= _MOST_PERIODS * _DAYS[one])
            period = period or next(fitting, "year")
            dated = days.to_period(period[0].upper())
            periods = pd.period_range(dated.min(), dated.max())
            codes = periods.get_indexer(dated)
            names = (periods.start_time if period == "week" else periods).astype("str").tolist()
            return self._binned(names, codes, period)
        if self.numbers is None or self.has_few_numbers:
            return self._each_value()
        known = self.numbers[self.codes]
        edges = np.unique(np.nanquantile(known, np.arange(1, _RANGES) / _RANGES))
        numbers = pd.Series(self.numbers).dropna()
        ranges = numbers.groupby(edges.searchsorted(numbers))
        codes = ranges.ngroup().reindex(range(len(self.values)), fill_value=-1).to_numpy()
        limits = zip(ranges.min(), ranges.max(), strict=True)
        return self._binned([f"{low:.15g}{RANGE}{high:.15g}" for low, high in limits], codes)

    def _each_value(self) -> Bins:
        """Spellings of one number, such as 5 and 5.0, are one value under the shortest."""
        if self.numbers is None:
            return Bins(self.values, self.codes)
        cells = pd.DataFrame({"text": self.values, "number": self.numbers})
        cells = cells.assign(length=cells.text.str.len()).sort_values(["number", "length"])
        names = cells.groupby("number").text.transform("first").fillna(cells.text)
        codes, distinct = pd.factorize(names)
        return Bins(distinct.tolist(), codes[cells.index.argsort()][self.codes], True)

    def _read_numbers(self, texts: Sequence[str]) -> NDArray[np.float64]:
        written = pd.Series(texts, dtype="str").str.strip()
        is_grouped = written.str.fullmatch(_THOUSANDS) & (not self._has_decimal_commas)
        plain = written.str.replace(",", "").where(is_grouped, written.str.replace(",", "."))
        numbers = pd.to_numeric(plain, errors="coerce").to_numpy(float)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """One value such as 1,5 shows that 1,250 is not over a thousand."""
        values = pd.Series(self.values, dtype="str")
        return bool(
            (values.str.fullmatch(_DECIMAL_COMMA) & ~values.str.fullmatch(_THOUSANDS)).any()
        )

    def _binned(self, names: list[str], codes: Indices, period: Period | None = None) -> Bins:
        """The values that have no code come last, under an empty name."""
        return Bins([*names, ""], np.where(codes < 0, len(names), codes)[self.codes], True, period)

    def _days(self, order: Order | None) -> Any:
        dates = self.dates(order)
        assert dates
        if dates.doubt and order not in dates.orders:
            options = " or ".join(f"`--dates {one}`" for one in dates.orders)
            raise RncrfError(f"{dates.doubt} Add {options}.")
        return pd.DatetimeIndex(dates.days)

    def _within(self, limits: str, order: Order | None) -> Mask:
        is_date = bool(self.dates(order))
        values: Any = self._days(order) if is_date else self.numbers
        try:
            low, high = (self._limit(end, is_date) if end else None for end in limits.split(RANGE))
        except ValueError:
            example = "2024-01-01..2024-06-30" if is_date else "1..3"
            raise RncrfError(
                f'"{limits}" is not a range of "{self.name}", like {example}.'
            ) from None
        inside: Mask = ~pd.isna(values)
        if low is not None:
            inside &= values >= low
        if high is not None:
            inside &= values <= high
        return inside

    def _limit(self, text: str, is_date: bool) -> Any:
        if is_date:
            return pd.Timestamp(date.fromisoformat(text))
        (number,) = self._read_numbers([text])
        if np.isnan(number):
            raise ValueError(text)
        return number


class Columns:
    """A project's rows. The first is empty, and stands for the sentences that have none."""

    def __init__(self, row_ids: Sequence[int], cells: Sequence[Mapping[str, str]]) -> None:
        self.row_ids = np.array([0, *row_ids], np.int64)
        self._cells = [{}, *cells]
        self.names = list(
            {name: None for names in dict.fromkeys(map(tuple, cells)) for name in names}
        )
        self._columns: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self.names:
            known = ", ".join(f'"{one}"' for one in self.names) or "none besides the text"
            raise RncrfError(f'There is no column "{name}". The project\'s files have {known}.')
        if name not in self._columns:
            self._columns[name] = Column(name, [row.get(name, "") for row in self._cells])
        return self._columns[name]

    def matching(self, filters: Filters) -> Mask:
        found = np.ones(len(self.row_ids), bool)
        for name, wanted in filters.values.items():
            found &= self[name].matching(wanted, filters.order)
        return found

    def matching_ids(self, filters: Filters) -> tuple[int, ...] | None:
        """Return the rows for a `Search`."""
        return tuple(self.row_ids[self.matching(filters)].tolist()) if filters.values else None


def columns_of(workspace: Workspace, project_id: int, actor: Person | None) -> Columns:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        files = imports.files(connection, projects.get(connection, project_id))
    return columns_in(workspace, tuple(files))


@lru_cache(maxsize=4)
def columns_in(workspace: Workspace, files: tuple[ImportedFile, ...]) -> Columns:
    """An imported file's rows never change."""
    with workspace.database.read() as connection:
        return Columns(*summaries.rows_of(connection, [file.id for file in files]))
