"""How far a test score could be off, given the size of the test split."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Final

import numpy as np

from rncrf.metrics.scoring import Score

RESAMPLES: Final = 1_000


def f1_interval(sentences: Sequence[Score], *, seed: int = 0) -> tuple[float, float]:
    """Return the 95% percentile interval of F1 over resamples of the sentences' scores."""
    scores = list(map(astuple, sentences))
    # Sentences with equal counts are interchangeable, so a resample is one multinomial draw.
    kinds, frequencies = np.unique(scores, axis=0, return_counts=True)
    draws = np.random.default_rng(seed).multinomial(
        len(scores), frequencies / len(scores), RESAMPLES
    )
    hits, found, wanted = (draws @ kinds).T
    low, high = np.percentile(200 * hits / np.maximum(found + wanted, 1), [2.5, 97.5])
    return float(low), float(high)
