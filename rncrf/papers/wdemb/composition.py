"""The path RNN over every distinct path at once, forwards and backwards.

`W [h; g]` is `W_h h + W_g g`. So each prefix and each step is multiplied once, and a longer path
costs only a sum and a clip.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rncrf.papers.wdemb.corpus import RARE
from rncrf.papers.wdemb.paths import Floats
from rncrf.papers.wdemb.settings import MAX_HOPS
from rncrf.papers.wdemb.trees import Integers
from rncrf.system.jit import jit


class PathGradients(NamedTuple):
    steps: Floats
    weights: Floats


class PathTable:
    """Numbers the frequent paths and their prefixes, shortest first.

    The first rows are the single steps, so row `i` is step `i + 1`. A row that is there only as
    a step or a prefix has a count of zero.
    """

    def __init__(self, path_counts: Mapping[tuple[int, ...], int], step_count: int) -> None:
        needed: set[tuple[int, ...]] = {(step + 1,) for step in range(step_count)}
        needed.update(path[:hops] for path in path_counts for hops in range(1, len(path) + 1))
        self.paths = sorted(needed, key=lambda path: (len(path), path))
        rows = {path: row for row, path in enumerate(self.paths)}
        self.counts = np.array([path_counts.get(path, 0) for path in self.paths], np.int64)
        self.hops = np.array([len(path) for path in self.paths], np.int32)
        self._prefixes = np.array([rows.get(path[:-1], RARE) for path in self.paths], np.int32)
        self._last_steps = np.array([path[-1] - 1 for path in self.paths], np.int32)
        self._levels = np.searchsorted(self.hops, np.arange(1, MAX_HOPS + 2)).tolist()

        # A trie. Padding stays where it is, and the last row, which is RARE, leads nowhere.
        self._extended = np.full((len(rows) + 1, step_count + 1), RARE, np.int32)
        self._extended[:-1, 0] = np.arange(len(rows))
        longer = np.flatnonzero(self.hops > 1)
        self._extended[self._prefixes[longer], self._last_steps[longer] + 1] = longer
        self._if_frequent = np.append(
            np.where(self.counts > 0, np.arange(len(rows)), RARE), RARE
        ).astype(np.int32)

    def __len__(self) -> int:
        return len(self.paths)

    def rows_of(self, steps: Integers) -> Integers:
        """Return the row of each of (walks, MAX_HOPS) padded steps, or `RARE`."""
        rows = steps[:, 0] - 1
        for hop in range(1, MAX_HOPS):
            rows = self._extended[rows, steps[:, hop]]
        return self._if_frequent[rows]

    def compose(self, steps: Floats, weights: Floats, vectors: Floats) -> None:
        """Fill `vectors` (paths, d) from `steps` (steps, d) and `weights` (d, 2d)."""
        on_prefix, on_step = np.hsplit(weights, 2)
        from_steps = steps @ on_step.T
        vectors[: len(steps)] = steps
        for shorter, level in self._successive_levels():
            _add_and_clip(
                vectors[shorter] @ on_prefix.T,
                from_steps,
                self._prefixes[level] - shorter.start,
                self._last_steps[level],
                vectors[level],
            )

    def backpropagate(self, weights: Floats, vectors: Floats, gradients: Floats) -> PathGradients:
        """Turn gradients on the composed `vectors` into ones on the RNN. Overwrites `gradients`."""
        on_prefix, on_step = np.hsplit(weights, 2)
        steps = vectors[: self._levels[1]]
        to_steps = np.zeros_like(steps)
        to_on_prefix = np.zeros_like(on_prefix)
        for shorter, level in reversed(self._successive_levels()):
            to_prefixes = np.zeros_like(vectors[shorter])
            _share_unclipped(
                vectors[level],
                gradients[level],
                self._prefixes[level] - shorter.start,
                self._last_steps[level],
                to_prefixes,
                to_steps,
            )
            to_on_prefix += to_prefixes.T @ vectors[shorter]
            gradients[shorter] += to_prefixes @ on_prefix
        return PathGradients(
            steps=gradients[: len(steps)] + to_steps @ on_step,
            weights=np.hstack([to_on_prefix, to_steps.T @ steps]),
        )

    def _successive_levels(self) -> list[tuple[slice, slice]]:
        levels = [slice(*self._levels[hops : hops + 2]) for hops in range(MAX_HOPS)]
        return [(levels[hops - 1], levels[hops]) for hops in range(1, MAX_HOPS)]


@jit(nogil=True, fastmath=True)
def _add_and_clip(
    from_prefixes: Floats, from_steps: Floats, prefixes: Integers, steps: Integers, out: Floats
) -> None:
    one = np.float32(1)
    for path in range(len(out)):
        prefix, step = prefixes[path], steps[path]
        for axis in range(out.shape[1]):
            out[path, axis] = min(
                one, max(-one, from_prefixes[prefix, axis] + from_steps[step, axis])
            )


@jit(nogil=True, fastmath=True)
def _share_unclipped(
    vectors: Floats,
    gradients: Floats,
    prefixes: Integers,
    steps: Integers,
    to_prefixes: Floats,
    to_steps: Floats,
) -> None:
    for path in range(len(vectors)):
        prefix, step = prefixes[path], steps[path]
        for axis in range(vectors.shape[1]):
            passed = gradients[path, axis] * np.float32(abs(vectors[path, axis]) < np.float32(1))
            to_prefixes[prefix, axis] += passed
            to_steps[step, axis] += passed
