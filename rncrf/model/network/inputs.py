"""The network's first layer: a vector for each token, before any tree."""

from typing import Final

import numpy as np
import torch
from torch import Tensor, nn

from rncrf.model.compiled import Floats, Halves, Indices, floats, kernel
from rncrf.model.devices import fastest_precision
from rncrf.model.features.examples import Examples, Vocabularies, flag_count
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.embedding_sum import sum_rows
from rncrf.model.settings import Settings

_SAMPLED_TOKENS: Final = 8192
# A dimension that varies less than this share of the usual is noise, and is not amplified.
_LEAST_SPREAD: Final = 0.1


class VectorInputs(nn.Module):
    """The paper's word embeddings."""

    def __init__(self, settings: Settings, known: Vocabularies, vector_width: int) -> None:
        super().__init__()
        self.width = vector_width
        table = torch.empty(len(known.words) + 1, vector_width).uniform_(-0.1, 0.1)
        table[0] = 0
        self.vectors = nn.Parameter(table, settings.tune_vectors)
        self._rate = settings.input_dropout

    def forward(self, batch: Examples, encoded: Tensor | None, dropout: Dropout | None) -> Tensor:
        vectors = sum_rows(self.vectors, batch.words)
        return dropout.values(vectors, self._rate) if dropout else vectors


class FeatureInputs(nn.Module):
    """One hidden layer over the encoder's states, the features, any vectors and any flags."""

    state_mean: Tensor
    state_scale: Tensor

    def __init__(
        self, settings: Settings, known: Vocabularies, vector_width: int, state_width: int
    ) -> None:
        super().__init__()
        self.width = width = settings.dimension
        self._settings = settings
        self.features = nn.Parameter(torch.zeros(len(known.hidden_features), width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.from_states = _projection(state_width, width)
        self.from_vectors = _projection(vector_width, width)
        self.from_flags = _projection(flag_count(settings), width)
        self.vectors = nn.Parameter(
            torch.zeros(len(known.words) + 1, vector_width), settings.tune_vectors
        )
        self.register_buffer("state_mean", torch.zeros(state_width))
        self.register_buffer("state_scale", torch.ones(state_width))
        if not state_width:
            # With nothing else to tell the units apart, they would all stay at zero.
            nn.init.normal_(self.features, std=0.1)

    def standardise_by(self, states: Halves) -> None:
        self.state_mean, self.state_scale = standardisation(states)

    def forward(self, batch: Examples, encoded: Tensor | None, dropout: Dropout | None) -> Tensor:
        settings = self._settings
        rows = batch.hidden_features
        if dropout:
            rows = dropout.rows(rows, settings.feature_dropout)
        total = sum_rows(self.features, rows) + self.bias
        if batch.states is not None and dropout:
            total = total.addmm(self._dropped_out(batch.states, dropout), self.from_states)
        elif batch.states is not None:
            total += self._projected(batch.states)
        if encoded is not None:
            states = (encoded - self.state_mean) * self.state_scale
            if dropout:
                states = dropout.values(states, settings.input_dropout)
            total = total.addmm(states, self.from_states)
        if self.vectors.shape[1]:
            vectors = sum_rows(self.vectors, batch.words)
            if dropout:
                vectors = dropout.values(vectors, settings.input_dropout)
            total = total.addmm(vectors, self.from_vectors)
        if batch.flags.shape[1]:
            total = total.addmm(torch.from_numpy(batch.flags).to(total.device), self.from_flags)
        hidden = total.relu()
        return dropout.values(hidden, settings.dropout) if dropout else hidden

    def _dropped_out(self, states: Halves, dropout: Dropout) -> Tensor:
        count, width = states.shape
        mask, stretches = dropout.stretches(count, width, self._settings.input_dropout)
        values = torch.empty(count, width)
        mean, scale = floats(self.state_mean), floats(self.state_scale)
        _read_states(states, mean, scale, mask, stretches, values.numpy())
        return values

    def _projected(self, states: Halves) -> Tensor:
        """With no dropout, the weights can be standardised in place of every token's states."""
        precision = fastest_precision(self.from_states.device)
        weights = (self.from_states * self.state_scale[:, None]).to(precision)
        values = torch.from_numpy(states).view(torch.bfloat16).to(precision)
        return values @ weights - self.state_mean @ weights.float()


def standardisation(states: Halves) -> tuple[Tensor, Tensor]:
    """Return each dimension's mean, and what to multiply it by once that is taken off."""
    sample = states[:: 1 + len(states) // _SAMPLED_TOKENS]
    values = torch.from_numpy(sample.copy()).view(torch.bfloat16).float()
    mean = values.mean(0)
    spread = (values - mean).square_().mean(0).sqrt()
    usual = float(spread.median()) or 1.0
    return mean, 1 / spread.where(spread >= _LEAST_SPREAD * usual, usual)


def _projection(height: int, width: int) -> nn.Parameter:
    weights = torch.empty(height, width).uniform_(-1, 1) / max(height, 1) ** 0.5
    return nn.Parameter(weights, requires_grad=height > 0)


@kernel
def _read_states(
    states: Halves,
    mean: Floats,
    scale: Floats,
    mask: Floats,
    stretches: Indices,
    values: Floats,
) -> None:
    """Widen, standardise and drop out in one pass over memory."""
    for token in range(len(states)):
        kept = mask[stretches[token] :]
        for column in range(states.shape[1]):
            value = np.int32(states[token, column] << 16).view(np.float32)
            values[token, column] = (value - mean[column]) * scale[column] * kept[column]
