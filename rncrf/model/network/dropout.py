"""Dropout that draws one random number a token, not one a value."""

from typing import Final

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from rncrf.model.compiled import Floats, Indices, Rows

_PATTERNS: Final = 16_384


class Dropout:
    """Each token's mask is a random stretch of one long mask, which is drawn once."""

    def __init__(self, random: np.random.Generator) -> None:
        self.reseed(random)

    def reseed(self, random: np.random.Generator) -> None:
        self._random = random
        self._masks: dict[tuple[float, int], tuple[Floats, Floats]] = {}

    def stretches(self, count: int, width: int, rate: float) -> tuple[Floats, Indices]:
        """Return the long mask, and where each token's stretch of it starts."""
        return self._mask(width, rate)[0], self._random.integers(_PATTERNS, size=count)

    def values(self, values: Tensor, rate: float) -> Tensor:
        if not rate:
            return values
        count, width = values.shape
        masks = self._mask(width, rate)[1][self._random.integers(_PATTERNS, size=count)]
        return values * torch.from_numpy(masks).to(values.device)

    def rows(self, rows: Rows, rate: float) -> Rows:
        """Drop features whole. Nothing is rescaled: a dropped one looks like an unknown one."""
        return np.where(self._random.random(rows.shape, np.float32) < rate, np.int32(-1), rows)

    def _mask(self, width: int, rate: float) -> tuple[Floats, Floats]:
        if (rate, width) not in self._masks:
            kept = self._random.random(_PATTERNS + width) >= rate
            mask = (kept / (1 - rate)).astype(np.float32)
            self._masks[rate, width] = mask, sliding_window_view(mask, width)
        return self._masks[rate, width]
