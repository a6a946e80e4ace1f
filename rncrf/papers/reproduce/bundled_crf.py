"""CRFsuite's model, trained many times faster where a word brings hundreds of features.

A bundle is what one template gives one token. CRFsuite visits every feature of every token; here
a bundle that many tokens share, such as the bins of a word, is added up once.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rncrf.model.network.crf import TRANSITIONS_SHAPE, Taggings, mask_of
from rncrf.papers.reproduce.crf_features import CrfSettings, Template, bias, fully_labelled
from rncrf.papers.reproduce.owlqn import Point, minimise
from rncrf.text.labels import BOTH, Label, Span
from rncrf.text.sentences import Sentence
from rncrf.text.tags import TAGS, spans_to_tags, tags_to_spans


class BundledCrf:
    """As in CRFsuite, a feature has a weight only for the tags that it was seen with."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        templates: Sequence[Template],
        settings: CrfSettings,
        labels: frozenset[Label] = BOTH,
    ) -> None:
        self._templates, self._mask = (bias, *templates), mask_of(labels)
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        sentences = fully_labelled(sentences, labels)
        tokens, bundles = self._matrices(sentences)
        tags = [spans_to_tags(s.tokens, s.labels.only(labels).spans).tags for s in sentences]
        gold_moves = np.zeros(TRANSITIONS_SHAPE)
        for move in chain.from_iterable(map(pairwise, tags)):
            gold_moves[move] += 1

        def totals(by_token: NDArray[np.float64], moves: NDArray[np.float64]) -> Point:
            return np.vstack([bundles.T @ (tokens.T @ by_token), moves])

        gold = totals(np.eye(len(TAGS))[np.concatenate(tags)], gold_moves)
        free = gold > 0
        # The last rows are the transitions, and the very last, a sentence's start, stays zero.
        free[-len(gold_moves) : -1] = True
        self._weights = np.zeros_like(gold)

        def loss(point: Point) -> tuple[float, Point]:
            self._weights[free] = point
            taggings = self._taggings(sentences, tokens, bundles)
            expected = totals(taggings.marginals(), taggings.expected_transitions())
            value = taggings.log_partitions.sum() - point @ gold[free] + settings.l2 * point @ point
            return value, (expected - gold)[free] + 2 * settings.l2 * point

        self._weights[free] = minimise(loss, int(free.sum()), settings.l1, settings.iterations)

    def taggings(self, sentences: Sequence[Sentence]) -> Taggings:
        tokens, bundles = self._matrices(sentences)
        known = len(self._weights) - TRANSITIONS_SHAPE[0]
        return self._taggings(sentences, tokens, bundles[:, :known])

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        tags = np.split(self.taggings(sentences).best()[0], _offsets(sentences)[1:-1])
        return [
            tags_to_spans(sentence.tokens, own.tolist())
            for sentence, own in zip(sentences, tags, strict=True)
        ]

    def _taggings(
        self, sentences: Sequence[Sentence], tokens: csr_array, bundles: csr_array
    ) -> Taggings:
        weights, transitions = np.split(self._weights, [-TRANSITIONS_SHAPE[0]])
        emissions = (tokens @ (bundles @ weights)).astype(np.float32)
        masks = np.full(len(emissions), self._mask, np.uint8)
        return Taggings(emissions, transitions.astype(np.float32), masks, _offsets(sentences))

    def _matrices(self, sentences: Sequence[Sentence]) -> tuple[csr_array, csr_array]:
        """Return the counts of (tokens, bundles) and of (bundles, features)."""
        bundles: defaultdict[tuple[str, ...], int] = defaultdict(count().__next__)
        tokens = [
            [bundles[tuple(bundle)] for bundle in of_token]
            for sentence in sentences
            for of_token in zip(*(template(sentence) for template in self._templates), strict=True)
        ]
        features = [list(map(self._numbers.__getitem__, bundle)) for bundle in bundles]
        return _counts(tokens, len(bundles)), _counts(features, len(self._numbers))


def _counts(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(columns)), columns, starts), (len(rows), width))


def _offsets(sentences: Sequence[Sentence]) -> NDArray[np.int64]:
    return np.cumsum([0, *(len(sentence.tokens) for sentence in sentences)])
