"""A filled dataset's precision, recall and F1, from the errors in a random sample of it.

People's labels count as right, so all that is unknown is how many of the model's items are wrong,
and how many it missed. A Pólya urn carries the sample's errors over to the other sentences. As in
Clopper and Pearson's interval, the lower end imagines one more sentence that is bad and the upper
end one more that is perfect, so a sample with no error still leaves doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

DRAWS: Final = 4_000
_TAILS: Final = 2.5, 97.5


class Errors(NamedTuple):
    """The spans or tuples that a model should not have given, and those that it should have."""

    wrong: int = 0
    missed: int = 0

    @classmethod
    def between(cls, predicted: set[object], right: set[object]) -> "Errors":
        return cls(len(predicted - right), len(right - predicted))


@dataclass(frozen=True, slots=True)
class Interval:
    """A percentage, and the 95% interval around it."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Estimate:
    precision: Interval
    recall: Interval
    f1: Interval


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known of one measure in a filled dataset."""

    sample: Sequence[Errors]
    """Of each sentence that was drawn. There must be one."""
    undrawn: int
    """How many sentences could have been drawn, and were not."""
    items: int
    """The spans or tuples in the whole dataset, people's included."""
    predicted: int
    """Those of them that are still the model's."""
    mended: Errors = Errors()  # noqa: RUF009 (a tuple)
    """In the undrawn sentences that people have labelled since. However those were chosen, the
    sample speaks for the errors that there were at the draw, and these are known to be gone."""
    changed: int = 0
    """The model's items that have come or gone since the draw, each for better or for worse."""


def estimate(evidence: Evidence) -> Estimate:
    sample = np.array(evidence.sample)
    generator = np.random.default_rng(0)
    bad = np.maximum(sample[sample.sum(axis=1).argmax()], 1)
    worst = _totals(np.vstack([sample, bad]), evidence.undrawn, generator) + evidence.changed
    best = _totals(np.vstack([sample, (0, 0)]), evidence.undrawn, generator) - evidence.changed
    values = _scores(evidence.undrawn * sample.mean(axis=0, keepdims=True), evidence)[0]
    lows = np.percentile(_scores(worst, evidence), _TAILS[0], axis=0)
    highs = np.percentile(_scores(best, evidence), _TAILS[1], axis=0)
    return Estimate(
        *(
            Interval(float(value), float(min(low, value)), float(max(high, value)))
            for value, low, high in zip(values, lows, highs, strict=True)
        )
    )


def _totals(
    urn: NDArray[np.int64], sentences: int, generator: np.random.Generator
) -> NDArray[np.int64]:
    """Return (draws, 2): the errors in so many more sentences like those in the urn."""
    kinds, frequencies = np.unique(urn, axis=0, return_counts=True)
    counts = generator.multinomial(sentences, generator.dirichlet(frequencies, DRAWS))
    totals: NDArray[np.int64] = counts @ kinds
    return totals


def _scores(totals: NDArray[np.number], evidence: Evidence) -> NDArray[np.float64]:
    """Return (draws, 3): precision, recall and F1, given the undrawn sentences' errors."""
    left = np.maximum(totals - np.array(evidence.mended), 0)
    wrong, missed = np.minimum(left[:, 0], evidence.predicted), left[:, 1]
    hits = evidence.items - wrong
    right = np.column_stack([hits, hits, 2 * hits]).astype(float)
    whole = right + np.column_stack([wrong, missed, wrong + missed])
    scores: NDArray[np.float64] = np.divide(right, whole, np.ones_like(right), where=whole > 0)
    return 100 * scores
