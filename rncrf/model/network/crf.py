"""The masked linear-chain CRF: its distribution over taggings, and its loss."""

from collections.abc import Iterable
from typing import Any, Final

import numpy as np
import torch
from torch import Tensor

from rncrf.model.compiled import Doubles, Floats, Indices, Masks, floats
from rncrf.model.network import chain
from rncrf.text.labels import LABELS, Label
from rncrf.text.tags import BEGIN, INSIDE, OUTSIDE, TAGS

TRANSITIONS_SHAPE: Final = (len(TAGS) + 1, len(TAGS))
"""From a row's tag to a column's. The last row starts a sentence."""


def invalid_transitions() -> Tensor:
    """Return -inf where an `I-` would continue nothing, and zero elsewhere."""
    penalties = torch.zeros(TRANSITIONS_SHAPE)
    for label in LABELS:
        penalties[:, INSIDE[label]] = -torch.inf
        penalties[[BEGIN[label], INSIDE[label]], INSIDE[label]] = 0
    return penalties


def mask_of(labels: Iterable[Label]) -> int:
    """Return the mask that allows `O` and the tags of these labels."""
    return 1 << OUTSIDE | sum(1 << BEGIN[label] | 1 << INSIDE[label] for label in set(labels))


class Taggings:
    """The distribution over the taggings that the masks allow, for sentences packed end to end."""

    def __init__(
        self, emissions: Floats, transitions: Floats, masks: Masks, offsets: Indices
    ) -> None:
        self._emissions, self._masks, self._offsets = emissions, masks, offsets
        self._transitions = transitions.astype(np.float64)
        self._moves = np.exp(self._transitions)
        self._weights, self._forward, self._backward = np.empty((3, *emissions.shape))
        self.log_partitions: Doubles = np.empty(len(offsets) - 1)
        chain.sweep(emissions, self._moves, masks, offsets, *self._sums, self.log_partitions)

    @property
    def _sums(self) -> tuple[Doubles, Doubles, Doubles]:
        return self._weights, self._forward, self._backward

    def marginals(self) -> Doubles:
        """Return P(tag | sentence) as (tokens, tags)."""
        marginals: Doubles = self._forward * self._backward
        return marginals

    def expected_transitions(self) -> Doubles:
        counts = np.zeros(TRANSITIONS_SHAPE)
        chain.add_expected_moves(self._moves, self._offsets, *self._sums, counts)
        return counts

    def best(self) -> tuple[Indices, Doubles]:
        """Return each token's tag in the best tagging, and each such tagging's log-probability."""
        tags = np.empty(len(self._masks), np.int64)
        scores = np.zeros_like(self.log_partitions)
        pointers = np.zeros(self._emissions.shape, np.uint8)
        chain.viterbi(
            self._emissions, self._transitions, self._masks, self._offsets, pointers, tags, scores
        )
        return tags, np.minimum(scores - self.log_partitions, 0)

    def spans(self, tags: Indices) -> tuple[Indices, Doubles]:
        """Return rows of (sentence, first token, last token, begin tag), and P(each exact span)."""
        spans, probabilities = np.empty((len(tags), 4), np.int64), np.empty(len(tags))
        count = chain.read_spans(
            tags, self._moves, self._offsets, *self._sums, spans, probabilities
        )
        return spans[:count], np.minimum(probabilities[:count], 1)


def crf_loss(
    emissions: Tensor,
    transitions: Tensor,
    allowed: Masks,
    offsets: Indices,
    possible: int,
    margin: float = 0.0,
) -> Tensor:
    """Return the sum over sentences of `log Z - log Z_allowed`.

    `Z` sums over the tags in the mask `possible`. In it, `O` gains `margin` on every token that
    the labels put in a span, which trades precision for recall.
    """
    loss: Tensor = _Loss.apply(emissions, transitions, allowed, offsets, possible, margin)
    return loss


class _Loss(torch.autograd.Function):
    """The gradient of a log-partition is the expected count of each tag and transition."""

    @staticmethod
    def forward(
        ctx: Any,
        emissions: Tensor,
        transitions: Tensor,
        allowed: Masks,
        offsets: Indices,
        possible: int,
        margin: float,
    ) -> Tensor:
        scores, steps = floats(emissions), floats(transitions)
        labelled = Taggings(scores, steps, allowed, offsets)
        if margin:
            scores = scores.copy()
            scores[allowed & 1 << OUTSIDE == 0, OUTSIDE] += margin
        free = Taggings(scores, steps, np.full_like(allowed, possible), offsets)
        by_emission = np.empty_like(scores)
        chain.subtract_marginals(free.marginals(), labelled.marginals(), by_emission)
        by_transition = free.expected_transitions() - labelled.expected_transitions()
        ctx.gradients = (
            torch.from_numpy(by_emission).to(emissions.device),
            torch.from_numpy(by_transition.astype(np.float32)).to(transitions.device),
        )
        return emissions.new_tensor((free.log_partitions - labelled.log_partitions).sum())

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        by_emission, by_transition = ctx.gradients
        return by_emission * outer[0], by_transition * outer[0], None, None, None, None
