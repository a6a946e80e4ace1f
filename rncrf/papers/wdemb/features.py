"""CRF features from embeddings: the word (W), its linear context (L) and its tree context (D).

`WordFeatures` and `TreeFeatures` are templates for `rncrf.papers.reproduce.crf_features`.
"""

from collections.abc import Sequence
from functools import cache
from typing import Final

import numpy as np
from numpy.typing import NDArray

from rncrf.model.vectors import Vectors
from rncrf.papers.wdemb.paths import Floats, PathModel, steps_of
from rncrf.papers.wdemb.settings import BINS
from rncrf.papers.wdemb.trees import plant, walk
from rncrf.text.sentences import Sentence

LINEAR_CONTEXT: Final = (-2, -1, 1, 2)


class Discretiser:
    """Cuts each dimension's range, as seen in (vectors, d) `sample`, into equal intervals."""

    def __init__(self, sample: Floats, bins: int) -> None:
        self._bins = bins
        self._lowest = sample.min(axis=0)
        widths = sample.max(axis=0) - self._lowest
        self._widths = np.where(widths > 0, widths, 1)

    def __call__(self, vectors: Floats) -> NDArray[np.int64]:
        """Return `min(l - 1, floor(l (x - min) / (max - min)))`. Lower values go to bin 0."""
        bins: Floats = np.floor(self._bins * (vectors - self._lowest) / self._widths)
        return bins.clip(0, self._bins - 1).astype(np.int64)


class WordFeatures:
    """The bins of the word `offset` places away: W at 0, and L at each of `LINEAR_CONTEXT`.

    A word without a vector, or a place outside the sentence, gets one feature that says so.
    """

    def __init__(self, vectors: Vectors, offset: int, bins: int = BINS) -> None:
        self._vectors, self._offset = vectors, offset
        names = _feature_names(f"w{offset:+}", vectors.dimension, bins)
        binned = Discretiser(vectors.matrix, bins)(vectors.matrix)
        self._of_word: list[list[str]] = names[np.arange(vectors.dimension), binned].tolist()

    def __call__(self, sentence: Sentence) -> list[list[str]]:
        words = sentence.words
        return [self._at(words, index + self._offset) for index in range(len(words))]

    def _at(self, words: Sequence[str], index: int) -> list[str]:
        if not 0 <= index < len(words):
            return [f"w{self._offset:+}=outside"]
        row = self._vectors.row_of(words[index])
        return [f"w{self._offset:+}=unknown"] if row is None else self._of_word[row]


class TreeFeatures:
    """D. Its intervals come from the tokens of `train`, since the vocabulary has no contexts."""

    def __init__(
        self, vectors: Vectors, paths: PathModel, train: Sequence[Sentence], bins: int = BINS
    ) -> None:
        self._vectors = vectors
        self._relations = paths.relations
        steps = steps_of(paths.relations)
        self._path_vector = cache(
            lambda numbers: paths.vector(tuple(steps[number - 1] for number in numbers if number))
        )
        sample = np.concatenate([self.embed(sentence) for sentence in train])
        self._discretise = Discretiser(sample, bins)
        self._names = _feature_names("d", vectors.dimension, bins)

    def __call__(self, sentence: Sentence) -> list[list[str]]:
        bins = self._discretise(self.embed(sentence))
        features: list[list[str]] = self._names[np.arange(bins.shape[1]), bins].tolist()
        return features

    def embed(self, sentence: Sentence) -> Floats:
        """Return (tokens, d): the mean of path + word over the tokens within three hops.

        An unknown word counts as zero, and a path with an unknown relation is left out.
        """
        words = np.zeros((len(sentence.tokens), self._vectors.dimension), np.float32)
        for index, word in enumerate(sentence.words):
            if (row := self._vectors.row_of(word)) is not None:
                words[index] = self._vectors.matrix[row]

        numbers = {relation: number for number, relation in enumerate(self._relations)}
        walks = walk(plant([sentence], {}, numbers))
        known = walks.steps.max(axis=1) <= 2 * len(self._relations)
        if not known.any():
            return np.zeros_like(words)
        paths = np.array([self._path_vector(tuple(row)) for row in walks.steps[known].tolist()])
        starts_at = (np.arange(len(words))[:, None] == walks.sources[known]).astype(np.float32)
        sums = starts_at @ (paths + words[walks.targets[known]])
        means: Floats = sums / np.maximum(starts_at.sum(axis=1, keepdims=True), 1)
        return means


def _feature_names(prefix: str, dimension: int, bins: int) -> NDArray[np.object_]:
    names = [[f"{prefix}.{axis}={value}" for value in range(bins)] for axis in range(dimension)]
    return np.array(names, dtype=object)
