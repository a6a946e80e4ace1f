"""Which sentences each update learns from, and how strongly."""

import math
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import pairwise
from typing import Final

import numpy as np
from numpy.typing import NDArray

from rncrf.model.compiled import Indices, Keys, Masks
from rncrf.model.features.tokens import PackedTokens
from rncrf.model.features.vocabulary import as_keys
from rncrf.model.settings import Settings
from rncrf.text.labels import Label
from rncrf.text.sentences import Sentence

Epoch = list[Indices]

_SCARCE_SHARE: Final = 0.2
_MOST_REPEATS: Final = 5
_MOST_EPOCHS: Final = 40
_SMALLEST_BATCH: Final = 8
_WARM_EPOCHS: Final = 3
_REPLAYED: Final = 700
_REPLAYED_FOR_EACH_NEW: Final = 3
_MOST_SHRINKAGE: Final = 0.35
_REPLAYS_OFFSET_BY_EACH_NEW: Final = 2
_RISING_SHARE: Final = 0.1
_SORTED_TOGETHER: Final = 12
_MOST_BASE_SHRINKAGE: Final = 0.3
_HALF_SHRUNK_AT: Final = 200


def example_keys(tokens: PackedTokens, allowed: Masks) -> Keys:
    """Return a key for each sentence that changes with its words, its tree or its labels."""
    words, relations = tokens.attribute("spelling"), tokens.attribute("relation")
    table = np.column_stack((words, relations, allowed)).astype("<i8")
    return as_keys(
        blake2b(table[first:end].data, digest_size=8).digest()
        for first, end in pairwise(tokens.offsets.tolist())
    )


def repeats(sentences: Sequence[Sentence], labels: Sequence[Label]) -> Indices:
    """Return how often an epoch shows each sentence: more than once if its label is scarce.

    Otherwise a few sentences with opinions drown among thousands that have only aspects.
    """
    counts = np.ones(len(sentences), np.int64)
    for label in labels:
        covered = np.array([label in sentence.labels.covers for sentence in sentences])
        wanted = round(_SCARCE_SHARE / max(covered.mean(), _SCARCE_SHARE / _MOST_REPEATS))
        counts[covered] = np.maximum(counts[covered], wanted)
    return counts


def rise_and_fall(done: float) -> float:
    """Return Adam's share of its learning rate, when this share of the run is done."""
    return min(done / _RISING_SHARE, (1 - done) / (1 - _RISING_SHARE))


def plain_epochs(shown: Indices, count: int, size: int, random: np.random.Generator) -> list[Epoch]:
    return [_batches(random.permutation(shown), size) for _ in range(count)]


def cold_epochs(shown: Indices, settings: Settings, random: np.random.Generator) -> list[Epoch]:
    count, size = settings.epochs, settings.batch_size
    if settings.minimum_steps:
        size = _batch_size(count * len(shown), settings.minimum_steps, size)
        enough = math.ceil(settings.minimum_steps / math.ceil(len(shown) / size))
        passes = max(count, min(enough, _MOST_EPOCHS))
        if settings.learning_rate_decay:
            # The rate falls with each epoch, so further ones would learn next to nothing.
            shown = np.tile(shown, math.ceil(passes / count))
        else:
            count = passes
    return plain_epochs(shown, count, size, random)


def by_length(epoch: Epoch, lengths: Indices, random: np.random.Generator) -> Epoch:
    """Deal every few batches again by length, so that an encoder reads little padding."""
    batches: Epoch = []
    for first in range(0, len(epoch), _SORTED_TOGETHER):
        pool = np.concatenate(epoch[first : first + _SORTED_TOGETHER])
        batches += _batches(pool[np.argsort(lengths[pool], kind="stable")], len(epoch[0]))
    return [batches[index] for index in random.permutation(len(batches))]


def base_epochs(shown: Indices, settings: Settings, random: np.random.Generator) -> list[Epoch]:
    """Few sentences need fewer updates than from nothing."""
    return cold_epochs(shown, replace(settings, minimum_steps=settings.minimum_steps // 2), random)


def base_kept(sentences: int) -> float:
    """Return how much of a base's weights a fit keeps, leaving room for other conventions."""
    return 1 - _MOST_BASE_SHRINKAGE * sentences / (sentences + _HALF_SHRUNK_AT)


def warm_epochs(
    shown: Indices, new: NDArray[np.bool_], settings: Settings, random: np.random.Generator
) -> list[Epoch]:
    """Show each new sentence in every epoch, among a fresh sample of the old ones."""
    fresh, old = np.flatnonzero(new), shown[~new[shown]]
    replayed = min(len(old), max(_REPLAYED, _REPLAYED_FOR_EACH_NEW * len(fresh)))
    seen = _WARM_EPOCHS * (len(fresh) + replayed)
    size = _batch_size(seen, settings.minimum_steps // 3, settings.batch_size)
    return [
        _batches(random.permutation(np.append(fresh, random.choice(old, replayed, False))), size)
        for _ in range(_WARM_EPOCHS)
    ]


def kept_share(epoch: Epoch, shown: Indices, new: NDArray[np.bool_]) -> float:
    """Return how much of its parent's weights a warm retrain starts from.

    Going over the same few sentences round after round would make the model ever surer of them,
    while new ones make it less so. Only what the epochs rehearse can be learnt back, so a large
    training set keeps nearly all.
    """
    fresh = int(new.sum())
    surplus = sum(map(len, epoch)) - fresh - _REPLAYS_OFFSET_BY_EACH_NEW * fresh
    return 1 - _MOST_SHRINKAGE * max(surplus, 0) / len(shown)


def _batch_size(seen: int, steps: int, largest: int) -> int:
    return min(largest, max(_SMALLEST_BATCH, seen // max(steps, 1)))


def _batches(order: Indices, size: int) -> Epoch:
    return [order[first : first + size] for first in range(0, len(order), size)]
