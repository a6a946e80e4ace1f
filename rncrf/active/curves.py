"""What a study's runs amount to: mean curves, where they reach a level, and when they stop."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean, stdev
from typing import Final

import pandas as pd

from rncrf.active.simulation import DECODING, Mode, Point
from rncrf.active.strategies import RANDOM, STRATEGIES
from rncrf.active.study import Run, Study
from rncrf.metrics.scoring import Measure

NEARLY_FULL: Final = 0.99
RANDOM_YARDSTICK: Final = 30
"""The percentage of tokens at which random's F1 is the level to reach."""


@dataclass(frozen=True, slots=True)
class MeanPoint:
    """One checkpoint, as the mean of the seeds that got there."""

    percent: int
    seeds: int
    tokens: float
    sentences: float
    corrections: float
    f1: float
    standard_error: float
    calibration_error: float | None
    from_blank: float = 0.0


@dataclass(frozen=True, slots=True)
class Stopped:
    """Where the advice first said stop in one run, and the F1 given up against all the data."""

    seed: int
    percent: float
    cost: float


@dataclass(frozen=True, slots=True)
class Curve:
    strategy: str
    points: Sequence[MeanPoint]
    reaches_full_data: int | None
    """The checkpoint from which F1 stays at `NEARLY_FULL` of the full-data F1."""
    reaches_random: int | None
    """The checkpoint from which F1 stays at what random has at `RANDOM_YARDSTICK`."""
    stops: Sequence[Stopped]
    """One for each run in which the advice said stop."""


@dataclass(frozen=True, slots=True)
class Summary:
    mode: Mode
    measure: str
    """Which F1 this is, and how it was decoded."""
    full_data: float
    curves: Sequence[Curve]


def summarise(study: Study, mode: Mode) -> Summary:
    """Summarise a mode that has runs. F1 is the mean over the labels that were asked for."""
    runs = study.runs_of(mode)
    references = [by_mode[mode] for by_mode in study.full_data.values()]
    full_data = fmean(mean_f1(f1) for f1 in references)
    points = {strategy: _mean_points(runs[strategy]) for strategy in runs}
    yardstick = next((p.f1 for p in points.get(RANDOM, ()) if p.percent == RANDOM_YARDSTICK), None)
    curves = [
        Curve(
            strategy,
            points[strategy],
            reaches_full_data=stays_from(points[strategy], NEARLY_FULL * full_data),
            reaches_random=None if yardstick is None else stays_from(points[strategy], yardstick),
            stops=[
                Stopped(run.seed, stop.percent, full_data - mean_f1(stop.f1))
                for run in runs[strategy]
                if (stop := run.points[-1].stop)
            ],
        )
        for strategy in sorted(runs, key=lambda name: (name != RANDOM, name))
    ]
    return Summary(mode, f"{f1_name(references[0])}, {DECODING[mode]}", full_data, curves)


def mean_f1(f1: Mapping[Measure, float]) -> float:
    return fmean(f1.values())


def f1_name(labels: Iterable[Measure]) -> str:
    names = sorted(label.lower() for label in labels)
    return f"{names[0].capitalize()} F1" if len(names) == 1 else "Mean of aspect and opinion F1"


def stays_from(points: Sequence[MeanPoint], level: float) -> int | None:
    """Return the first checkpoint at the level after which none falls below it."""
    above = list(takewhile(lambda point: point.f1 >= level, reversed(points)))
    return above[-1].percent if above else None


def _mean_points(runs: Sequence[Run]) -> list[MeanPoint]:
    at: dict[int, list[Point]] = {}
    for run in runs:
        for point in run.points:
            at.setdefault(point.percent, []).append(point)
    return [_mean_point(percent, points) for percent, points in sorted(at.items())]


def _mean_point(percent: int, points: Sequence[Point]) -> MeanPoint:
    f1 = [mean_f1(point.f1) for point in points]
    errors = [point.calibration_error for point in points if point.calibration_error is not None]
    return MeanPoint(
        percent,
        seeds=len(points),
        tokens=fmean(point.tokens for point in points),
        sentences=fmean(point.sentences for point in points),
        corrections=fmean(point.corrections for point in points),
        f1=fmean(f1),
        standard_error=stdev(f1) / len(f1) ** 0.5 if len(f1) > 1 else 0.0,
        calibration_error=fmean(errors) if errors else None,
        from_blank=fmean(point.from_blank or 0 for point in points),
    )


def table(summary: Summary) -> pd.DataFrame:
    """Return a row for each strategy and checkpoint."""
    rows = pd.DataFrame(
        {
            "Strategy": curve.strategy,
            "% of tokens": point.percent,
            "Tokens": round(point.tokens),
            "Sentences": round(point.sentences),
            "Corrections": round(point.corrections),
            "F1": point.f1,
            "Standard error": point.standard_error if point.seeds > 1 else None,
            "Seeds": point.seeds,
            "Calibration error": point.calibration_error,
        }
        for curve in summary.curves
        for point in curve.points
    )
    digits = {"F1": 1, "Standard error": 2, "Calibration error": 3}
    return rows.dropna(axis="columns", how="all").round(digits)


def findings(summary: Summary) -> list[str]:
    """Say in a few short sentences for each strategy what it reaches, and what that costs."""
    lines = [f"All the data gives {summary.full_data:.1f}."]
    for curve in summary.curves:
        at = {point.percent: point for point in curve.points}
        last = curve.points[-1]
        nearly = f"{NEARLY_FULL:.0%} of that F1"
        if curve.reaches_full_data is None:
            said = [f"It has {last.f1:.1f} after {_cost(last)}, which is under {nearly}."]
        else:
            said = [f"It has {nearly} after {_cost(at[curve.reaches_full_data])}."]
        if curve.reaches_random is not None and curve.strategy != RANDOM:
            said.append(
                f"What random order has at {RANDOM_YARDSTICK}%, it has after "
                f"{_cost(at[curve.reaches_random])}."
            )
        if last.from_blank:
            said.append(
                f"Its corrections are {last.corrections / last.from_blank:.0%} of the edits "
                "that marking from blank would take."
            )
        if stops := curve.stops:
            percent, cost = fmean(one.percent for one in stops), fmean(one.cost for one in stops)
            said.append(
                f"The advice to stop came in {len(stops)} of {curve.points[0].seeds} runs, at "
                f"{percent:.0f}% of the tokens and {abs(cost):.1f} F1 "
                f"{'below' if cost > 0 else 'above'} all the data."
            )
        lines.append(f"{STRATEGIES[curve.strategy].title}: {' '.join(said)}")
    return lines


def _cost(point: MeanPoint) -> str:
    return f"{point.percent}% of the tokens and {point.corrections:,.0f} corrections"
