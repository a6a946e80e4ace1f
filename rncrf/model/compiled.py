"""How the model's inner loops are compiled, and the array types that they take."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from rncrf.system.jit import Function, jit

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int64]
Keys = NDArray[np.int64]
Rows = NDArray[np.int32]
"""Rows of a table, or -1 for none."""
Masks = NDArray[np.uint8]
Halves = NDArray[np.int16]
"""The bits of bfloat16 numbers, which NumPy has no type for."""

# Sums may be reordered to vectorise, but NaN must still spread so that a failed run is noticed.
_RELAXATIONS = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first use and keep the machine code. A kernel does not check its indices."""
    return jit(nogil=True, error_model="numpy", fastmath=_RELAXATIONS)(function)


def floats(tensor: Tensor) -> Floats:
    """Return a tensor's values for a kernel, sharing its memory where possible."""
    return np.ascontiguousarray(tensor.numpy(force=True))
