"""A column of stars: finding it, and whether the mentions' signs agree with it."""

import re
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotation.summary.columns import Columns
from annotation.summary.dates import words_of
from annotation.summary.mentions import NEUTRAL

FEW_REVIEWS: Final = 20
LEAST_AGREEMENT: Final = 0.7

_NAMED: Final = re.compile(
    r"(?:(?:review|reviews|reviewer|overall|star|user|customer|my|number of) )*"
    r"(?:rating|ratings|stars?|score|overall|note|sterne|bewertung|estrellas|puntuación|valoración)"
)


@dataclass(frozen=True, slots=True)
class Stars:
    column: str
    of_row: NDArray[np.float64]
    """NaN where a row has none."""
    best: int
    """5 or 10."""

    @property
    def leaning(self) -> NDArray[np.float64]:
        """-1 for up to two stars of five, 1 for four or more, and 0 between and for none."""
        share = self.of_row / self.best
        return np.select([share <= 0.4, share >= 0.8], [-1.0, 1.0])


@dataclass(frozen=True, slots=True)
class Agreement:
    """Of the reviews whose mentions lean one way: those that lean as their stars do."""

    low_agreeing: int
    low: int
    high_agreeing: int
    high: int

    @property
    def is_poor(self) -> bool:
        sides = ((self.low_agreeing, self.low), (self.high_agreeing, self.high))
        return any(total >= FEW_REVIEWS and hits < LEAST_AGREEMENT * total for hits, total in sides)


def stars_in(columns: Columns) -> Stars | None:
    for name in columns.names:
        numbers = columns[name].numbers if _NAMED.fullmatch(words_of(name)) else None
        if numbers is not None and np.nanmin(numbers) >= 0 and 2 < np.nanmax(numbers) <= 10:
            return Stars(name, numbers[columns[name].codes], 5 if np.nanmax(numbers) <= 5 else 10)
    return None


def agreement(mentions: Any, stars: Stars) -> Agreement:
    votes = {"said": mentions.sign - NEUTRAL, "stars": stars.leaning[mentions.row]}
    reviews = np.sign(pd.DataFrame(votes).groupby(mentions.review).sum())
    low, high = (reviews.said[(reviews.stars == side) & (reviews.said != 0)] for side in (-1, 1))
    return Agreement(int((low < 0).sum()), len(low), int((high > 0).sum()), len(high))
