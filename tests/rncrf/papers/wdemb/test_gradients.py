"""Each compiled step against central differences of its loss, written out in double precision."""

import numpy as np
import pytest

from rncrf.papers.wdemb.baselines.depemb import descend_logistic
from rncrf.papers.wdemb.composition import PathTable
from rncrf.papers.wdemb.examples import NO_NEGATIVE, Pairs, Triples
from rncrf.papers.wdemb.losses import descend_pairs, descend_triples
from rncrf.papers.wdemb.paths import PathModel, steps_of

pytestmark = pytest.mark.slow

SIZE = 6
RATE = np.float32(0.125)
SEEDS = pytest.mark.parametrize("seed", range(8))
PATHS = [(1,), (2,), (3,), (1, 2), (1, 3), (4, 4), (1, 2, 3), (1, 2, 1), (2, 3, 4)]


def numbers(random, *shape):
    return random.normal(scale=0.7, size=shape).astype(np.float32)


def integers(*arrays):
    return [np.array(array, np.int32) for array in arrays]


def differences(loss, *arrays):
    arrays = [array.astype(float) for array in arrays]
    gradients = [np.zeros_like(array) for array in arrays]
    for array, gradient in zip(arrays, gradients, strict=True):
        for place in np.ndindex(array.shape):
            for sign in 1, -1:
                array[place] += sign * 1e-6
                gradient[place] += sign * loss(*arrays) / 2e-6
                array[place] -= sign * 1e-6
    return gradients


def assert_descended(before, after, gradients):
    for old, new, gradient in zip(before, after, gradients, strict=True):
        np.testing.assert_allclose((old - new) / RATE, gradient, atol=1e-4)


@SEEDS
def test_the_context_step_is_the_gradient_of_its_hinge_loss(seed):
    random = np.random.default_rng(seed)
    before = numbers(random, 6, SIZE), numbers(random, 6, SIZE)

    def loss(words, contexts):
        scores = contexts @ words[0]
        return sum(max(0, 1 - scores[1] + scores[other]) for other in (0, 2, 3, 4))

    after = [array.copy() for array in before]
    pairs = Pairs(*integers([0], [1], [[2, 3, NO_NEGATIVE, 4, 0]]))
    assert descend_pairs(pairs, *after, RATE) == pytest.approx(loss(*before), abs=1e-5)
    assert_descended(before, after, differences(loss, *before))


@SEEDS
def test_depembs_step_is_the_gradient_of_its_logistic_loss(seed):
    random = np.random.default_rng(seed)
    before = numbers(random, 4, SIZE), numbers(random, 4, SIZE)

    def loss(words, contexts):
        scores = contexts @ words[0]
        return np.logaddexp(0, [-scores[1], scores[2], scores[3]]).sum()

    after = [array.copy() for array in before]
    descend_logistic(Pairs(*integers([0], [1], [[2, 1, 3]])), *after, RATE)
    assert_descended(before, after, differences(loss, *before))


def path_loss(table, triples):
    steps = steps_of(("a", "b"))

    def loss(words, vectors, weights):
        model = PathModel(("a", "b"), vectors, weights)
        paths = np.array([model.vector([steps[each - 1] for each in path]) for path in table.paths])
        total = 0
        for source, target, path, negatives in zip(*triples, strict=True):
            scores = paths @ (words[target] - words[source])
            total += sum(max(0, 1 - scores[path] + scores[each]) for each in negatives if each >= 0)
        return total

    return loss


@SEEDS
def test_the_path_step_is_the_gradient_on_words_relations_and_the_rnn(seed):
    random = np.random.default_rng(seed)
    table = PathTable(dict.fromkeys(PATHS, 1), step_count=4)
    row = {path: table.paths.index(path) for path in PATHS}
    # No word is in two triples, so every step starts from the same point.
    triples = Triples(
        *integers(
            [0, 2, 4],
            [1, 3, 5],
            [row[1,], row[1, 2], row[1, 2, 3]],
            [[row[2,], row[3,]], [row[4, 4], NO_NEGATIVE], [row[1, 2, 1], row[2, 3, 4]]],
        )
    )
    words, steps = numbers(random, 6, SIZE), numbers(random, 4, SIZE)
    weights = numbers(random, SIZE, 2 * SIZE) / 2
    loss = path_loss(table, triples)
    on_words, on_steps, on_weights = differences(loss, words, steps, weights)

    composed, gradients = np.zeros((2, len(table), SIZE), np.float32)
    table.compose(steps, weights, composed)
    assert 0 < (abs(composed[table.hops > 1]) == 1).mean() < 1, "both sides of the hard tanh"
    moved = words.copy()
    found = descend_triples(triples, moved, composed, gradients, RATE)
    assert found == pytest.approx(loss(words, steps, weights), abs=1e-4)
    assert_descended([words], [moved], [on_words])
    backward = table.backpropagate(weights, composed, gradients)
    np.testing.assert_allclose(backward.steps, on_steps, atol=1e-4)
    np.testing.assert_allclose(backward.weights, on_weights, atol=1e-4)
