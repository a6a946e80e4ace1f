"""The layers that put each token's vector together with those around it."""

from typing import Final

import torch
from torch import Tensor, nn

from rncrf.model.features.examples import Examples
from rncrf.model.features.tokens import neighbours
from rncrf.model.network.embedding_sum import sum_rows
from rncrf.model.network.tree import propagate
from rncrf.model.settings import Settings

# A relation's own part of its matrix learns this much more slowly than the shared part.
_RELATION_SHARE: Final = 0.3


class Tree(nn.Module):
    """The paper's equation 1, with its initialisation. Matrices act on row vectors."""

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.width = width
        bound = (6 / (2 * width + 1)) ** 0.5
        self.word_matrix = nn.Parameter(torch.empty(width, width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(width))
        matrices = torch.empty(relations, width, width).uniform_(-bound, bound)
        matrices[0] = 0  # A relation that was never seen sends nothing.
        self.relation_matrices = nn.Parameter(matrices)

    def forward(self, vectors: Tensor, batch: Examples) -> Tensor:
        inputs = torch.addmm(self.bias, vectors, self.word_matrix)
        return propagate(inputs, self.relation_matrices, batch.forest.upward())


class TwoWayTree(nn.Module):
    """Gated passes up and then down the tree, whose states stand beside the token's own vector.

    Each relation's matrix is a shared one plus a small part of its own. All start at zero, so the
    tree says nothing until the labels give it a reason to.
    """

    def __init__(self, width: int, size: int, relations: int) -> None:
        super().__init__()
        self.width = width + 2 * size
        self._parts = [size, size, 2]
        self.entry = nn.Linear(width, sum(self._parts))
        self.up_shared = nn.Parameter(torch.zeros(size, size))
        self.down_shared = nn.Parameter(torch.zeros(size, size))
        self.up_matrices = nn.Parameter(torch.zeros(relations, size, size))
        self.down_matrices = nn.Parameter(torch.zeros(relations, size, size))

    def forward(self, vectors: Tensor, batch: Examples) -> Tensor:
        up_inputs, down_inputs, gates = self.entry(vectors).split(self._parts, dim=1)
        up_gates, down_gates = gates.sigmoid().unbind(1)
        up_matrices = self.up_shared.add(self.up_matrices, alpha=_RELATION_SHARE)
        down_matrices = self.down_shared.add(self.down_matrices, alpha=_RELATION_SHARE)
        up = propagate(up_inputs, up_matrices, batch.forest.upward(), up_gates)
        down = propagate(down_inputs + up, down_matrices, batch.forest.downward(), down_gates)
        return torch.cat([vectors, up, down], dim=1)


class Lstm(nn.Module):
    """A left-to-right LSTM that reads each word together with its two neighbours."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.width = size
        self.lstm = nn.LSTM(3 * width, size, batch_first=True)

    def forward(self, vectors: Tensor, batch: Examples) -> Tensor:
        around = neighbours(batch.offsets, (-1, 0, 1)).reshape(-1, 1)
        triples = sum_rows(vectors, around).view(len(vectors), -1)
        lengths = torch.from_numpy(batch.offsets).diff().to(vectors.device)
        real = torch.arange(int(lengths.max()), device=vectors.device) < lengths[:, None]
        padded = triples.new_zeros(*real.shape, triples.shape[1]).index_put((real,), triples)
        states: Tensor = self.lstm(padded)[0]
        return states[real]


class Unchanged(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, vectors: Tensor, batch: Examples) -> Tensor:
        return vectors


def make_composer(
    settings: Settings, width: int, relations: int
) -> Tree | TwoWayTree | Lstm | Unchanged:
    match settings.composer:
        case "tree":
            return Tree(width, relations)
        case "two-way tree":
            return TwoWayTree(width, settings.composer_size, relations)
        case "lstm":
            return Lstm(width, settings.composer_size)
        case "none":
            return Unchanged(width)
