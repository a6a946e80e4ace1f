"""Minimising a smooth function plus an L1 penalty: OWL-QN (Andrew and Gao, 2007)."""

from collections import deque
from collections.abc import Callable
from typing import Final

import numpy as np
from numpy.typing import NDArray

Point = NDArray[np.float64]

_MEMORY: Final = 6
_HALVINGS: Final = 20
_ENOUGH_DESCENT: Final = 1e-4


def minimise(
    smooth: Callable[[Point], tuple[float, Point]], size: int, l1: float, iterations: int
) -> Point:
    """Descend `smooth(x) + l1 |x|` from zero. `smooth` returns its value and its gradient."""
    point = np.zeros(size)
    value, gradient = smooth(point)
    history: deque[tuple[Point, Point]] = deque(maxlen=_MEMORY)
    for _ in range(iterations):
        at_zero = np.sign(gradient) * np.maximum(abs(gradient) - l1, 0)
        slope = np.where(point == 0, at_zero, gradient + l1 * np.sign(point))
        if not slope.any():
            break
        direction = -_times_inverse_hessian(slope, history)
        direction[direction * slope >= 0] = 0
        orthant = np.sign(np.where(point == 0, -slope, point))
        for halvings in range(_HALVINGS):
            tried = point + direction / 2**halvings
            tried[tried * orthant <= 0] = 0
            new_value, new_gradient = smooth(tried)
            new_value += l1 * abs(tried).sum()
            if new_value <= value + _ENOUGH_DESCENT * slope @ (tried - point):
                break
        else:
            break
        move, change = tried - point, new_gradient - gradient
        if move @ change > 0:
            history.append((move, change))
        point, value, gradient = tried, new_value, new_gradient
    return point


def _times_inverse_hessian(vector: Point, history: deque[tuple[Point, Point]]) -> Point:
    """L-BFGS's two loops. With no history, return the vector at unit length."""
    if not history:
        return vector / float(np.linalg.norm(vector))
    shares = []
    for move, change in reversed(history):
        shares.append(move @ vector / (move @ change))
        vector = vector - shares[-1] * change
    move, change = history[-1]
    vector = vector * (move @ change / (change @ change))
    for (move, change), share in zip(history, reversed(shares), strict=True):
        vector = vector + (share - change @ vector / (move @ change)) * move
    return vector
