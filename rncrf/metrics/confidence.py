"""Temperature scaling for the probability of a span."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

RIVALS: Final = 4
"""Chosen on development splits, where it halves the calibration error that one rival leaves."""


def soften(probabilities: NDArray[np.float64], temperature: float) -> NDArray[np.float64]:
    """Apply a softmax temperature to each span and to rival readings that share the rest equally.

    With a single rival, a span of 0.5 would stay at 0.5, though it is right less often than that.
    """
    bounded = probabilities.clip(1e-12, 1 - 1e-12)
    log_odds = np.log(RIVALS * bounded / (1 - bounded)) / temperature - np.log(RIVALS)
    softened: NDArray[np.float64] = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return softened
