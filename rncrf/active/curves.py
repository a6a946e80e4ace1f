"""What a study's runs amount to: mean curves, where they reach a level, and when they stop."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean
from typing import Final

import numpy as np
import pandas as pd

from rncrf.active.forecast import headline, headline_name
from rncrf.active.simulation import DECODING, Mode, Point
from rncrf.active.strategies import RANDOM, STRATEGIES
from rncrf.active.study import Run, Study
from rncrf.metrics.scoring import Measure

NEARLY_FULL: Final = 0.99
RANDOM_YARDSTICK: Final = 30
"""The percentage of tokens at which random's F1 is the level to reach."""
CHECKED_SHARES: Final = (0, 10, 25, 50, 75, 100)
FORETOLD_FROM: Final = 10
"""The percentage of the sentences from which the forecast is held to account."""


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
class Finished:
    """The filled pool's F1 with a share of it checked, as the mean of the seeds that got there."""

    percent: int
    seeds: int
    by_sentences: float
    standard_error: float
    by_tokens: float
    """With that share of the tokens checked instead."""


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
    finished: Sequence[Finished]
    forecast_error: float | None
    """The mean gap between the forecast and the filled pool's F1."""
    worst_forecast_error: float | None


@dataclass(frozen=True, slots=True)
class Summary:
    mode: Mode
    measure: str
    """Which F1 this is, and how it was decoded."""
    full_data: float
    curves: Sequence[Curve]
    finished_measure: str | None
    """Which F1 the filled pool has. Runs of an earlier release have none."""


def summarise(study: Study, mode: Mode) -> Summary:
    """Summarise a mode that has runs. F1 is the mean over the labels that were asked for."""
    runs = study.runs_of(mode)
    references = [by_mode[mode] for by_mode in study.full_data.values()]
    full_data = fmean(mean_f1(f1) for f1 in references)
    points = {strategy: _mean_points(runs[strategy]) for strategy in runs}
    yardstick = next((p.f1 for p in points.get(RANDOM, ()) if p.percent == RANDOM_YARDSTICK), None)
    gaps = {strategy: _forecast_gaps(study, runs[strategy]) for strategy in runs}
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
            finished=_finished(study, runs[strategy]),
            forecast_error=fmean(gaps[strategy]) if gaps[strategy] else None,
            worst_forecast_error=max(gaps[strategy], default=None),
        )
        for strategy in sorted(runs, key=lambda name: (name != RANDOM, name))
    ]
    first = next((run.filled[0] for each in runs.values() for run in each if run.filled), None)
    measure = f"{f1_name(references[0])}, {DECODING[mode]}"
    finished_measure = headline_name(list(first.f1)) if first else None
    return Summary(mode, measure, full_data, curves, finished_measure)


def _finished(study: Study, runs: Sequence[Run]) -> list[Finished]:
    found = []
    for percent in CHECKED_SHARES:
        sentences, tokens = percent * study.sentences / 100, percent * study.tokens / 100
        by_sentences, by_tokens = [], []
        for trace in (run.filled for run in runs if run.filled):
            if trace[-1].sentences >= sentences and trace[-1].tokens >= tokens:
                f1 = [headline(each.f1) for each in trace]
                by_sentences.append(np.interp(sentences, [one.sentences for one in trace], f1))
                by_tokens.append(np.interp(tokens, [one.tokens for one in trace], f1))
        if by_sentences:
            mean, error = fmean(by_sentences), _standard_error(by_sentences)
            found.append(Finished(percent, len(by_sentences), mean, error, fmean(by_tokens)))
    return found


def _forecast_gaps(study: Study, runs: Sequence[Run]) -> list[float]:
    return [
        abs(each.forecast - headline(each.f1))
        for run in runs
        for each in run.filled
        if each.forecast is not None and 100 * each.sentences >= FORETOLD_FROM * study.sentences
    ]


def _standard_error(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1) / len(values) ** 0.5) if len(values) > 1 else 0.0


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
        standard_error=_standard_error(f1),
        calibration_error=fmean(errors) if errors else None,
        from_blank=fmean(point.from_blank or 0 for point in points),
    )


def finished_heading(summary: Summary) -> str:
    return (
        f"The finished dataset's {summary.finished_measure} F1, with a share of the pool checked "
        "and the rest filled in by the model. The simulated annotator makes no mistakes."
    )


def finished_table(summary: Summary) -> pd.DataFrame:
    """Return a row for each strategy and share."""
    rows = pd.DataFrame(
        {
            "Strategy": curve.strategy,
            "% checked": each.percent,
            "F1, by sentences": round(each.by_sentences, 1),
            "Standard error": round(each.standard_error, 2) if each.seeds > 1 else None,
            "F1, by tokens": round(each.by_tokens, 1),
            "Seeds": each.seeds,
        }
        for curve in summary.curves
        for each in curve.finished
    )
    return rows.dropna(axis="columns", how="all")


def in_words(study: Study, summary: Summary) -> str:
    """Return all that a terminal shows of a summary."""
    parts = [study.description]
    if summary.finished_measure:
        parts += [finished_heading(summary), finished_table(summary).to_string(index=False)]
    parts += [
        f"The model on the test sentences. {summary.measure}.",
        table(summary).to_string(index=False, na_rep=""),
        "\n".join(findings(summary)),
    ]
    return "\n\n".join(parts)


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
        if curve.forecast_error is not None:
            said.append(
                f"From {FORETOLD_FROM}% on, the estimate of the finished dataset was off by "
                f"{curve.forecast_error:.1f} F1 on average, and {curve.worst_forecast_error:.1f} "
                "at most."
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
