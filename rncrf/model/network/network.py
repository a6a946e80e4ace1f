"""inputs -> tree -> context window -> the scores of a CRF."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from rncrf.model.features.examples import Examples, Vocabularies, flag_count
from rncrf.model.features.tokens import neighbours
from rncrf.model.network.composers import make_composer
from rncrf.model.network.crf import TRANSITIONS_SHAPE, invalid_transitions
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.embedding_sum import sum_rows
from rncrf.model.network.inputs import FeatureInputs, VectorInputs
from rncrf.model.settings import Settings
from rncrf.text.tags import TAGS


class Decoder(nn.Module):
    """The paper's equation 3 and its transition matrix, all starting at zero.

    Without the CRF the transitions stay zero and unconstrained, which is a softmax on each token.
    """

    penalties: Tensor

    def __init__(self, width: int, window: int, *, crf: bool) -> None:
        super().__init__()
        self._distances = range(-(window // 2), window // 2 + 1)
        self.weights = nn.Parameter(torch.zeros(window * len(TAGS), width))
        self.bias = nn.Parameter(torch.zeros(len(TAGS)))
        self.steps = nn.Parameter(torch.zeros(TRANSITIONS_SHAPE), requires_grad=crf)
        penalties = invalid_transitions() if crf else torch.zeros(TRANSITIONS_SHAPE)
        self.register_buffer("penalties", penalties, persistent=False)

    def transitions(self) -> Tensor:
        return self.steps + self.penalties

    def forward(self, hidden: Tensor, batch: Examples) -> Tensor:
        # Scoring before shifting moves five numbers a token, not a whole hidden vector.
        scores = nn.functional.linear(hidden, self.weights).view(-1, len(TAGS))
        window = len(self._distances)
        around = neighbours(batch.offsets, self._distances)
        rows = around * window + np.arange(window, dtype=np.int32)
        return sum_rows(scores, np.maximum(rows, -1)) + self.bias


class Network(nn.Module):
    def __init__(
        self, settings: Settings, known: Vocabularies, vector_width: int, state_width: int
    ) -> None:
        super().__init__()
        self.settings = settings
        self.vector_width, self.state_width = vector_width, state_width
        self.inputs: FeatureInputs | VectorInputs = (
            VectorInputs(settings, known, vector_width)
            if settings.inputs == "vectors"
            else FeatureInputs(settings, known, vector_width, state_width)
        )
        self.composer = make_composer(settings, self.inputs.width, len(known.relations) + 1)
        self.width = self.composer.width + flag_count(settings)
        self.decoder = Decoder(self.width, settings.window, crf=settings.decoder == "crf")
        self.tag_features = nn.Parameter(
            torch.zeros(len(known.tag_features), len(TAGS)), bool(settings.tag_features)
        )

    def feature_tables(self) -> list[nn.Parameter]:
        """Return the tables of which a batch touches few rows."""
        if isinstance(self.inputs, FeatureInputs):
            return [self.tag_features, self.inputs.features]
        return [self.tag_features]

    def shrink(self, factor: float) -> None:
        """Scale every weight but the word vectors, which the labels could not teach again."""
        for weights in self.parameters():
            if weights is not self.inputs.vectors:
                weights.data *= factor

    def forward(
        self,
        batch: Examples,
        encoded: Tensor | None = None,
        dropout: Dropout | None = None,
        decoder: Decoder | None = None,
    ) -> Tensor:
        """Return emission scores as (tokens, tags). `encoded` comes from a fine-tuned encoder."""
        hidden = self.composer(self.inputs(batch, encoded, dropout), batch)
        if batch.flags.shape[1]:
            hidden = torch.cat([hidden, torch.from_numpy(batch.flags).to(hidden.device)], dim=1)
        emissions: Tensor = (decoder or self.decoder)(hidden, batch)
        if not batch.tag_features.shape[1]:
            return emissions
        rows = batch.tag_features
        if dropout:
            rows = dropout.rows(rows, self.settings.feature_dropout)
        return emissions + sum_rows(self.tag_features, rows)


def inherit(module: nn.Module, earlier: Mapping[str, Tensor]) -> None:
    """Copy an earlier module's weights. What was added since keeps its initial values."""
    for name, tensor in module.state_dict().items():
        tensor[tuple(map(slice, earlier[name].shape))] = earlier[name]
