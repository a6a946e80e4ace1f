"""Stored results, gathered into the papers' tables."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rncrf.metrics.significance import compare_scores
from rncrf.papers.reproduce.experiment import Column, Experiment
from rncrf.papers.reproduce.runner import Plan
from rncrf.papers.reproduce.runs import Result, Run, read_result
from rncrf.papers.reproduce.vector_choices import short_name
from rncrf.text.labels import LABELS

_RowKey = tuple[str, str | None]
"""A system's name and its choice of vectors."""


@dataclass(frozen=True, slots=True)
class Cell:
    """Our F1 for each seed that is done, and the paper's."""

    f1s: tuple[float, ...] = ()
    planned: int = 0
    published: float | None = None

    @property
    def mean(self) -> float:
        return statistics.fmean(self.f1s)

    @property
    def spread(self) -> float:
        """The sample standard deviation over seeds."""
        return statistics.stdev(self.f1s) if len(self.f1s) > 1 else 0.0

    @property
    def ours(self) -> str:
        if not self.f1s:
            return "not run" if self.planned else "-"
        text = f"{self.mean:.2f}" + (f" ± {self.spread:.2f}" if len(self.f1s) > 1 else "")
        return text + (f" [{len(self.f1s)}/{self.planned}]" if len(self.f1s) < self.planned else "")

    def __str__(self) -> str:
        return self.ours if self.published is None else f"{self.ours} ({self.published:.2f})"


@dataclass(frozen=True, slots=True)
class Row:
    system: str
    vectors: str
    cells: Mapping[Column, Cell]
    position: float | None = None


@dataclass(frozen=True, slots=True)
class Gap:
    """The mean lead of one system over another, and a p-value for each seed."""

    points: float
    p_values: tuple[float, ...]

    def __str__(self) -> str:
        low, high = (f"{pick(self.p_values):.2g}" for pick in (min, max))
        return f"{self.points:+.2f} (p {low if low == high else f'{low} to {high}'})"


@dataclass(frozen=True, slots=True)
class Contest:
    """Two systems, tested against each other in every column that both have."""

    systems: str
    vectors: str
    gaps: Mapping[Column, Gap]


@dataclass(frozen=True, slots=True)
class Table:
    experiment: Experiment
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    contests: tuple[Contest, ...]


def column_title(column: Column) -> str:
    return f"{column[0]} {column[1].lower()}"


def gather(planned: Plan) -> list[Table]:
    """Return a table for each experiment, from the runs that are done."""
    return [_table(experiment, planned.runs[experiment.name]) for experiment in planned.experiments]


def _table(experiment: Experiment, runs: list[Run]) -> Table:
    columns = tuple(
        (dataset, label)
        for dataset in experiment.datasets
        for label in LABELS
        if any(label in system.labels for system in experiment.systems)
    )
    by_row: dict[_RowKey, list[tuple[Run, Result | None]]] = defaultdict(list)
    for run in runs:
        by_row[run.system.name, run.vectors].append((run, read_result(run)))

    def results(key: _RowKey, column: Column) -> dict[int, Result | None]:
        return {
            run.seed: result
            for run, result in by_row[key]
            if run.dataset == column[0] and column[1] in run.system.labels
        }

    rows = [
        Row(name, "", {column: Cell(published=figures.get(column)) for column in columns})
        for name, figures in experiment.quoted.items()
    ]
    for key, of_row in by_row.items():
        system = of_row[0][0].system
        cells = {}
        for column in columns:
            by_seed = results(key, column)
            f1s = tuple(result.f1(column[1]) for result in by_seed.values() if result)
            cells[column] = Cell(f1s, len(by_seed), system.published.get(column))
        rows.append(Row(system.name, short_name(key[1] or ""), cells, system.position))

    contests = []
    for first, second in _pairs(experiment, list(by_row)):
        gaps = {
            column: gap
            for column in columns
            if (gap := _gap(results(first, column), results(second, column), column))
        }
        if gaps:
            vectors = short_name(first[1] or second[1] or "")
            contests.append(Contest(f"{first[0]} against {second[0]}", vectors, gaps))
    return Table(experiment, columns, tuple(rows), tuple(contests))


def _pairs(experiment: Experiment, keys: list[_RowKey]) -> Iterator[tuple[_RowKey, _RowKey]]:
    """Pair the rows to compare. Systems that both take vectors get the same ones."""
    for names in experiment.comparisons:
        for first in keys:
            for second in keys:
                alike = first[1] == second[1] or None in (first[1], second[1])
                if alike and (first[0], second[0]) == names:
                    yield first, second


def _gap(
    first: Mapping[int, Result | None], second: Mapping[int, Result | None], column: Column
) -> Gap | None:
    """Compare seed with seed. A system with a single run meets each of the other's."""

    def of_seed(results: Mapping[int, Result | None], seed: int) -> Result | None:
        return next(iter(results.values())) if len(results) == 1 else results.get(seed)

    comparisons = [
        compare_scores(ours.scores[column[1]], theirs.scores[column[1]])
        for seed in max(first, second, key=len)
        if (ours := of_seed(first, seed)) and (theirs := of_seed(second, seed))
    ]
    if not comparisons:
        return None
    points = statistics.fmean(comparison.difference for comparison in comparisons)
    return Gap(points, tuple(comparison.p_value for comparison in comparisons))
