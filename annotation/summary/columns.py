"""The other columns of a project's files, to filter and compare by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, Final, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotation.accounts.roles import require_researcher
from annotation.summary.dates import Dates, Order, read_dates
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
        """Each value's number, if nearly all rows that have a value have a number."""
        values = pd.Series(self.values, dtype="str")
        numbers = pd.to_numeric(values, errors="coerce").to_numpy(float)
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        filled = (values != "").to_numpy()[self.codes].sum()
        return numbers if np.isfinite(numbers)[self.codes].sum() > 0.95 * filled else None

    def choices(self, limit: int) -> list[str]:
        """Return the commonest values, in order."""
        # The first row stands for none.
        counts = np.bincount(self.codes[1:], minlength=len(self.values))
        common = [code for code in np.argsort(-counts, kind="stable")[:limit] if counts[code]]
        if self.numbers is None:
            return sorted((self.values[code] for code in common), key=str.casefold)
        return [self.values[common[place]] for place in np.argsort(self.numbers[common])]

    def matching(self, wanted: Sequence[str], order: Order | None) -> Mask:
        found: Mask = pd.Index(self.values).isin([value.strip() for value in wanted])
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
        if self.numbers is None:
            return Bins(self.values, self.codes)
        if len(self.values) <= FEW_NUMBERS + 1:
            places = np.argsort(self.numbers)
            return Bins([self.values[at] for at in places], places.argsort()[self.codes], True)
        known = self.numbers[self.codes]
        edges = np.unique(np.nanquantile(known, np.arange(1, _RANGES) / _RANGES))
        numbers = pd.Series(self.numbers).dropna()
        ranges = numbers.groupby(edges.searchsorted(numbers))
        codes = ranges.ngroup().reindex(range(len(self.values)), fill_value=-1).to_numpy()
        limits = zip(ranges.min(), ranges.max(), strict=True)
        return self._binned([f"{low:.15g}{RANGE}{high:.15g}" for low, high in limits], codes)

    def _binned(self, names: list[str], codes: Indices, period: Period | None = None) -> Bins:
        """The values that have no code come last, under an empty name."""
        return Bins([*names, ""], np.where(codes < 0, len(names), codes)[self.codes], True, period)

    def _days(self, order: Order | None) -> Any:
        dates = self.dates(order)
        assert dates
        if dates.doubt and order is None:
            raise RncrfError(f"{dates.doubt} Add `--dates day-first` or `--dates month-first`.")
        return pd.DatetimeIndex(dates.days)

    def _within(self, limits: str, order: Order | None) -> Mask:
        is_date = bool(self.dates(order))
        values: Any = self._days(order) if is_date else self.numbers
        try:
            low, high = (
                None
                if not end
                else pd.Timestamp(date.fromisoformat(end))
                if is_date
                else float(end)
                for end in limits.split(RANGE)
            )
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
