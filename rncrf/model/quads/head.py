"""One small classifier of candidates: for links, for polarities or for categories."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rncrf.model.compiled import Floats, Halves, Indices, Keys, Rows, floats, kernel
from rncrf.model.features.tokens import PackedTokens
from rncrf.model.features.vocabulary import Vocabulary, as_keys, digest
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.embedding_sum import sum_rows
from rncrf.model.network.network import inherit
from rncrf.model.quads.candidates import Candidates
from rncrf.model.quads.features import ABSENT, is_negated, link_features, word_features
from rncrf.text.labels import Part

_REACH: Final = 3
_FEATURE_WIDTH: Final = 24
_NAME_PARTS: Final = 3
_HIDDEN_DROPOUT: Final = 0.2
_LONE_FEATURE_DROPOUT: Final = 0.2


class _Shape(NamedTuple):
    regions: int
    width: int
    state_weight: float
    """Thousands of states would drown the features, above all those that decide a link."""
    state_dropout: float
    feature_dropout: float
    """Beside an encoder. Words alone teach polarity by accidents that other domains lack."""


_SHAPES: Final[dict[Part, _Shape]] = {
    "links": _Shape(4, 48, 0.03, 0.6, 0.2),
    "polarities": _Shape(5, 64, 0.25, 0.4, 0.8),
    "categories": _Shape(4, 128, 0.25, 0.3, 0.3),
}


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a head reads. `regions` are ranges of the rows of `states`, whose means it takes."""

    keys: Keys
    regions: Indices
    states: Halves | None

    @classmethod
    def of(
        cls, part: Part, candidates: Candidates, tokens: PackedTokens, states: Halves | None
    ) -> "Evidence":
        features = link_features if part == "links" else word_features
        # The judging words come again where they are negated, so that they can count against.
        negated = candidates.judging() * is_negated(candidates, tokens)[:, None]
        regions = np.concatenate([candidates.regions(_REACH), negated[:, None]], axis=1)
        return cls(features(candidates, tokens), regions, states)

    def take(self, rows: Indices) -> "Evidence":
        return Evidence(self.keys[rows], self.regions[rows], self.states)


class Head(nn.Module):
    """A hidden layer over the means of the encoder's states and a sum of features' vectors.

    A class is scored by its name and by the name's parts, so FOOD#PRICES learns from DRINKS#PRICES.
    """

    state_mean: Tensor
    state_scale: Tensor
    feature_keys: Tensor
    class_keys: Tensor

    def __init__(
        self, part: Part, classes: Sequence[str], features: Keys, names: Keys, state_width: int
    ) -> None:
        """`features` and `names` are the keys that have a row; `names` grows to fit `classes`."""
        super().__init__()
        self.classes, self._shape = tuple(classes), _SHAPES[part]
        parts = _name_keys(classes)
        self.vocabulary, named = (
            Vocabulary(features),
            Vocabulary(names).grown(parts[parts != ABSENT]),
        )
        self._class_rows = torch.from_numpy(named.rows(parts)).long()
        self.register_buffer("feature_keys", torch.tensor(features))
        self.register_buffer("class_keys", torch.tensor(named.keys))
        self.register_buffer("state_mean", torch.zeros(state_width))
        self.register_buffer("state_scale", torch.ones(state_width))
        self.features = nn.Parameter(torch.zeros(len(features), _FEATURE_WIDTH))
        self.from_features = nn.Linear(_FEATURE_WIDTH, self._shape.width)
        self.from_states = nn.Parameter(
            torch.zeros(self._shape.regions * state_width, self._shape.width)
        )
        self.outputs = nn.Parameter(torch.zeros(len(named), self._shape.width + 1))

    @classmethod
    def from_tensors(
        cls, part: Part, classes: Sequence[str], saved: Mapping[str, Tensor]
    ) -> "Head":
        keys = saved["feature_keys"].numpy(), saved["class_keys"].numpy()
        head = cls(part, classes, *keys, len(saved["state_mean"]))
        # A head of format 2 has no weights for negated words, which then stay at zero.
        inherit(head, saved)
        return head

    def forward(self, evidence: Evidence, dropout: Dropout | None = None) -> Tensor:
        """Return scores as (candidates, classes)."""
        rows: Rows = self.vocabulary.rows(evidence.keys)
        if dropout:
            rate = self._shape.feature_dropout
            rows = dropout.rows(
                rows, min(rate, _LONE_FEATURE_DROPOUT) if evidence.states is None else rate
            )
        hidden = self.from_features(sum_rows(self.features, rows))
        if evidence.states is not None:
            means = torch.zeros(len(rows), len(self.from_states))
            _read_means(
                evidence.states,
                evidence.regions[:, : self._shape.regions].reshape(-1, 2),
                floats(self.state_mean),
                floats(self.state_scale),
                means.numpy().reshape(len(rows) * self._shape.regions, -1),
            )
            means = dropout.values(means, self._shape.state_dropout) if dropout else means
            hidden = hidden.addmm(means, self.from_states, alpha=self._shape.state_weight)
        hidden = dropout.values(hidden.relu(), _HIDDEN_DROPOUT) if dropout else hidden.relu()
        weights = (self.outputs[self._class_rows] * (self._class_rows >= 0)[..., None]).sum(1)
        return nn.functional.linear(hidden, weights[:, 1:], weights[:, 0])


def _name_keys(classes: Sequence[str]) -> Keys:
    keys = np.full((len(classes), 1 + _NAME_PARTS), ABSENT, np.int64)
    for row, name in zip(keys, classes, strict=True):
        parts = re.split(r"[#\s/]+", name.casefold())[:_NAME_PARTS]
        own = [f"name {name}", *(f"part {part}" for part in parts if len(parts) > 1)]
        row[: len(own)] = as_keys(map(digest, own))
    return keys


@kernel
def _read_means(states: Halves, ranges: Indices, mean: Floats, scale: Floats, out: Floats) -> None:
    """Add each range's standardised mean to a row of zeros. An empty range leaves it so."""
    for row in range(len(ranges)):
        first, end = ranges[row, 0], ranges[row, 1]
        if first < end:
            for token in range(first, end):
                for column in range(states.shape[1]):
                    out[row, column] += np.int32(states[token, column] << 16).view(np.float32)
            share = np.float32(1 / (end - first))
            for column in range(states.shape[1]):
                out[row, column] = (out[row, column] * share - mean[column]) * scale[column]
