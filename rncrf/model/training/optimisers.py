"""SGD, AdaGrad and AdamW in one pass over only the rows that have a gradient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal

import numpy as np
import torch
from torch import Tensor

from rncrf.model.compiled import Floats, Indices, floats, kernel

_MOMENTUM: Final = 0.9
_SQUARE_MOMENTUM: Final = 0.99
_EPSILON: Final = 1e-6
_WHOLE: Final = np.zeros(1, np.int64)


@dataclass(frozen=True, slots=True)
class Rule:
    """How a group of parameters is updated."""

    method: Literal["adam", "adagrad", "sgd"]
    learning_rate: float
    weight_decay: float = 0.0
    """Each step shrinks the weights by this times the learning rate. Adam only."""
    initial_square: float = 0.0
    """Where AdaGrad's sums start. Above zero, a small first gradient makes a small first step."""


class CompiledOptimiser:
    """For parameters on the CPU. Rows that a sparse gradient leaves out are not touched."""

    def __init__(self, parameters: Sequence[Tensor], rule: Rule) -> None:
        self.parameters, self._rule, self._steps = parameters, rule, 0
        self._values = [parameter.detach().numpy() for parameter in parameters]
        self._means = [np.zeros_like(v) for v in self._values if rule.method == "adam"]
        self._squares = [
            np.full_like(v, rule.initial_square) for v in self._values if rule.method != "sgd"
        ]

    def step(self, gradients: Sequence[Tensor], share: float) -> None:
        """Update by `share` of the learning rate."""
        self._steps += 1
        rule, rate = self._rule, self._rule.learning_rate * share
        for index, gradient in enumerate(gradients):
            values = self._values[index]
            if gradient.is_sparse:
                rows, change = gradient._indices().numpy()[0], floats(gradient._values())
                height = len(values)
            else:
                rows, change, height = _WHOLE, floats(gradient), 1
            if not change.size:
                continue
            values, change = values.reshape(height, -1), change.reshape(len(rows), -1)
            if rule.method == "sgd":
                _sgd(values, rows, change, np.float32(rate))
                continue
            squares = self._squares[index].reshape(height, -1)
            if rule.method == "adagrad":
                _adagrad(values, squares, rows, change, np.float32(rate))
                continue
            factors = (
                np.float32(rate / (1 - _MOMENTUM**self._steps)),
                np.float32(1 / (1 - _SQUARE_MOMENTUM**self._steps)),
                np.float32(1 - rate * rule.weight_decay),
            )
            _adam(values, self._means[index].reshape(height, -1), squares, rows, change, *factors)

    def state_dict(self) -> dict[str, Any]:
        averages = [torch.from_numpy(values) for values in self._means + self._squares]
        return {"steps": self._steps, "averages": averages}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._steps = state["steps"]
        for values, saved in zip(self._means + self._squares, state["averages"], strict=True):
            values[...] = saved.numpy()


class TorchOptimiser:
    """The same rules for parameters on any device."""

    def __init__(self, parameters: Sequence[Tensor], rule: Rule) -> None:
        self.parameters, self._rule = parameters, rule
        self._optimiser: torch.optim.Optimizer
        if rule.method == "adam":
            betas = (_MOMENTUM, _SQUARE_MOMENTUM)
            self._optimiser = torch.optim.AdamW(
                parameters, betas=betas, eps=_EPSILON, weight_decay=rule.weight_decay
            )
        elif rule.method == "adagrad":
            self._optimiser = torch.optim.Adagrad(
                parameters, initial_accumulator_value=rule.initial_square, eps=_EPSILON
            )
        else:
            self._optimiser = torch.optim.SGD(parameters)

    def step(self, gradients: Sequence[Tensor], share: float) -> None:
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.grad = gradient
        self._optimiser.param_groups[0]["lr"] = self._rule.learning_rate * share
        self._optimiser.step()
        self._optimiser.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return self._optimiser.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._optimiser.load_state_dict(dict(state))


Optimiser = CompiledOptimiser | TorchOptimiser


def make_optimiser(parameters: Sequence[Tensor], rule: Rule) -> Optimiser:
    on_cpu = all(parameter.device.type == "cpu" for parameter in parameters)
    return (CompiledOptimiser if on_cpu else TorchOptimiser)(parameters, rule)


@kernel
def _sgd(values: Floats, rows: Indices, change: Floats, rate: np.float32) -> None:
    for index in range(len(rows)):
        row = rows[index]
        for column in range(change.shape[1]):
            values[row, column] -= rate * change[index, column]


@kernel
def _adagrad(
    values: Floats, squares: Floats, rows: Indices, change: Floats, rate: np.float32
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        for column in range(change.shape[1]):
            gradient = change[index, column]
            square = squares[row, column] + gradient * gradient
            squares[row, column] = square
            values[row, column] -= rate * gradient / (np.sqrt(square) + np.float32(_EPSILON))


@kernel
def _adam(
    values: Floats,
    means: Floats,
    squares: Floats,
    rows: Indices,
    change: Floats,
    rate: np.float32,
    square_correction: np.float32,
    kept: np.float32,
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        for column in range(change.shape[1]):
            # The tiny addend keeps idle averages from decaying into slow denormal numbers.
            gradient = change[index, column] + np.float32(1e-15)
            mean, square = means[row, column], squares[row, column]
            mean += np.float32(1 - _MOMENTUM) * (gradient - mean)
            square += np.float32(1 - _SQUARE_MOMENTUM) * (gradient * gradient - square)
            means[row, column], squares[row, column] = mean, square
            spread = np.sqrt(square * square_correction) + np.float32(_EPSILON)
            values[row, column] = values[row, column] * kept - rate * mean / spread
