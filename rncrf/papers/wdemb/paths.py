"""Dependency paths as people write them, and the RNN that gives any of them a vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rncrf.errors import RncrfError

Floats = NDArray[np.float32]


class Step(NamedTuple):
    """One hop: up from a dependent to its head, or down from the head."""

    relation: str
    up: bool

    def __str__(self) -> str:
        return f"{'↑' if self.up else '↓'}{self.relation}"


Path = tuple[Step, ...]


def steps_of(relations: Sequence[str]) -> tuple[Step, ...]:
    """Return both directions of each relation, in the order of their vectors."""
    return tuple(Step(relation, up) for relation in relations for up in (True, False))


@dataclass(frozen=True, eq=False)
class PathModel:
    """`vectors` is (steps, d), in the order of `steps`. `weights` is (d, 2d)."""

    relations: tuple[str, ...]
    vectors: Floats
    weights: Floats

    def vector(self, path: Path) -> Floats:
        """Compose `h_1 = g_1`, `h_i = hardtanh(W [h_(i-1); g_i])`."""
        if not path:
            raise RncrfError("A path needs at least one step.")
        for step in path:
            if step.relation not in self.relations:
                known = ", ".join(sorted(self.relations))
                raise RncrfError(f'The trees had no relation "{step.relation}". They had {known}.')
        rows = [2 * self.relations.index(step.relation) + (not step.up) for step in path]
        state: Floats = self.vectors[rows[0]]
        for row in rows[1:]:
            state = np.clip(self.weights @ np.concatenate([state, self.vectors[row]]), -1, 1)
        return state
