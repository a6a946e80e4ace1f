from dataclasses import replace

import numpy as np
import pytest

from rncrf.model.vectors import Vectors
from rncrf.papers.reproduce.bundled_crf import BundledCrf
from rncrf.papers.reproduce.crf_features import CrfSettings
from rncrf.papers.wdemb.features import LINEAR_CONTEXT, Discretiser, TreeFeatures, WordFeatures
from rncrf.papers.wdemb.paths import PathModel
from rncrf.text.labels import ASPECT, Labels, Span
from tests.rncrf.papers.wdemb.reviews import DISHES, reviews, tree

pytestmark = pytest.mark.slow

VECTORS = Vectors(("very", "hot", "soup"), np.array([[0], [1], [3]], np.float32))
# ↑amod, ↓amod, ↑advmod and ↓advmod; a path is half its prefix plus its last step.
PATHS = PathModel(
    ("amod", "advmod"),
    np.array([[0.1], [0.2], [0.4], [0.8]], np.float32),
    np.array([[0.5, 1]], np.float32),
)
SOUP = tree("Very/2/advmod hot/3/amod soup/0/root")


def test_bins_are_equal_parts_of_each_dimensions_range():
    discretise = Discretiser(np.array([[0, -1, 7], [15, 2, 7]], np.float32), 15)
    values = np.array([[0, -1, 7], [0.99, 0.5, 7], [1, 1.9, 7], [15, 2, 7], [-5, 9, 7]], np.float32)
    assert discretise(values).tolist() == [
        [0, 0, 0],
        [0, 7, 0],
        [1, 14, 0],
        [14, 14, 0],
        [0, 14, 0],
    ]


def test_the_linear_context_is_two_words_on_each_side():
    sentence = tree("Very/2/advmod hot/4/amod leek/4/compound soup/0/root")
    word = WordFeatures(VECTORS, 0, bins=3)
    assert word(sentence) == [["w+0.0=0"], ["w+0.0=1"], ["w+0=unknown"], ["w+0.0=2"]]
    assert [WordFeatures(VECTORS, offset, bins=3)(sentence)[1] for offset in LINEAR_CONTEXT] == [
        ["w-2=outside"],
        ["w-1.0=0"],
        ["w+1=unknown"],
        ["w+2.0=2"],
    ]


def test_the_dependency_context_is_the_mean_of_path_plus_word():
    features = TreeFeatures(VECTORS, PATHS, [SOUP], bins=4)
    very = ((0.4 + 1) + (0.5 * 0.4 + 0.1 + 3)) / 2
    hot = ((0.8 + 0) + (0.1 + 3)) / 2
    soup = ((0.2 + 1) + (0.5 * 0.2 + 0.8 + 0)) / 2
    assert features.embed(SOUP)[:, 0] == pytest.approx([very, hot, soup])
    assert features(SOUP) == [["d.0=3"], ["d.0=2"], ["d.0=0"]]


def test_an_unknown_word_counts_as_zero_and_an_unknown_relation_not_at_all():
    features = TreeFeatures(VECTORS, PATHS, [SOUP])
    sentence = tree("cold/2/amod soup/0/root hot/2/appos")
    assert features.embed(sentence)[:, 0] == pytest.approx([3.1, 0.2, 0])
    assert features.embed(tree("soup/0/root")).tolist() == [[0]]


def test_a_crf_finds_aspects_that_it_knows_only_through_their_embeddings(trained):
    def with_dishes(sentence):
        tokens = zip(sentence.words, sentence.tokens, strict=True)
        spans = (Span(token.start, token.end, ASPECT) for word, token in tokens if word in DISHES)
        return replace(sentence, labels=Labels(tuple(spans), frozenset({ASPECT})))

    unseen = set(DISHES[:3])
    text = [with_dishes(sentence) for sentence in reviews(200, seed=1)]
    train = [sentence for sentence in text if unseen.isdisjoint(sentence.words)]
    test = [sentence for sentence in text if not unseen.isdisjoint(sentence.words)]
    settings = CrfSettings(l1=0.1, l2=0, iterations=30)
    crf = BundledCrf(train, [WordFeatures(trained.vectors, 0)], settings, frozenset({ASPECT}))
    assert len(test) > 10
    assert crf.predict(test) == [sentence.labels.spans for sentence in test]
