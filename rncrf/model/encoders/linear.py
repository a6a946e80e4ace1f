"""An encoder's linear layers, where nearly all of its time goes."""

from typing import Final

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from rncrf.model.compiled import Floats, kernel

# AVX2 adds each two products in 16 bits, which holds 2 x 255 x 63 and no more.
_LARGEST_WEIGHT: Final = 63
_LARGEST_INPUT: Final = 127
_ZERO: Final = 128
_TINY: Final = 1e-6


class Linear:
    """Multiplies at the precision of its weights."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._weight, self._bias = weight, bias

    def __call__(self, values: Tensor) -> Tensor:
        return functional.linear(values, self._weight, self._bias)


class PackedLinear:
    """Keeps bfloat16 weights in oneDNN's layout, into which torch would copy them at every call."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(weight, 1024), bias

    def __call__(self, values: Tensor) -> Tensor:
        multiply = torch.ops.mkldnn._linear_pointwise
        product: Tensor = multiply(values, self._weight, self._bias, "none", [], "")
        return product


class Int8Linear:
    """Rounds the weights and each piece's input to bytes. Its first call is its calibration.

    A few of an encoder's dimensions are many times the size of the rest, and would take all of a
    byte's range. So each input's mean moves into the bias, and part of its spread into the
    weights, as in SmoothQuant (Xiao et al., 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._exact: tuple[Tensor, Tensor] | None = weight, bias

    def __call__(self, values: Tensor) -> Tensor:
        if self._exact:
            self._calibrate(values, *self._exact)
            self._exact = None
        rounded = torch.empty(values.shape, dtype=torch.uint8)
        steps = torch.empty(len(values), 1)
        _round_rows(values.numpy(), self._means, self._shrinking, rounded.numpy(), steps.numpy())
        # Not `torch._int_mm`, which is a plain loop on processors without AVX-512.
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, _ZERO),
            *(self._weight, self._steps, self._zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return torch.addcmul(self._bias, product, steps, out=product)

    def _calibrate(self, sample: Tensor, weight: Tensor, bias: Tensor) -> None:
        means, spreads = sample.mean(0), sample.std(0)
        # A dimension that was quiet in so small a sample need not stay so.
        spreads = spreads.clamp(min=spreads.median().clamp(min=_TINY))
        sizes = weight.square().mean(0).sqrt().clamp(min=_TINY)
        moved = (spreads / sizes).sqrt()
        self._means, self._shrinking = means.numpy(), moved.reciprocal().numpy()
        self._bias = bias + weight @ means
        weight = weight * moved
        self._steps = weight.abs().amax(1).clamp(min=_TINY) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = weight.div_(self._steps[:, None]).round_().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, None)


@kernel
def _round_rows(
    values: Floats, means: Floats, shrinking: Floats, rounded: NDArray[np.uint8], steps: Floats
) -> None:
    """Round each row on a scale of its own, so that no piece depends on the others of its batch."""
    row = np.empty(values.shape[1], np.float32)
    # Positive floats order as their bits do, and only the maximum of integers is vectorised.
    bits, largest = row.view(np.int32), np.empty(1, np.int32)
    for piece in range(len(values)):
        for column in range(len(row)):
            row[column] = (values[piece, column] - means[column]) * shrinking[column]
        top = np.int32(0)
        for column in range(len(row)):
            top = max(top, np.int32(bits[column] & 0x7FFFFFFF))
        largest[0] = top
        step = np.float32(largest.view(np.float32)[0] / _LARGEST_INPUT + _TINY)
        steps[piece, 0] = step
        for column in range(len(row)):
            rounded[piece, column] = np.int32(row[column] / step + np.float32(_ZERO + 0.5))
