import numpy as np
import pytest
from sklearn.linear_model import Lasso

from rncrf.papers.reproduce.bundled_crf import BundledCrf
from rncrf.papers.reproduce.crf_features import CrfSettings, features_of
from rncrf.papers.reproduce.owlqn import minimise
from rncrf.papers.reproduce.templates import affixes, shape, words_in_window
from rncrf.text.labels import ASPECT
from rncrf.text.tags import TAGS
from tests.rncrf.papers.reproduce.crfsuite import train_crf

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(3))
def test_the_minimum_of_a_lasso_is_scikit_learns_with_the_same_zeros(seed):
    random = np.random.default_rng(seed)
    inputs, targets = random.normal(size=(40, 15)), random.normal(size=40)

    def squares(weights):
        errors = inputs @ weights - targets
        return errors @ errors / 80, inputs.T @ errors / 40

    found = minimise(squares, 15, 0.1, 200)
    expected = Lasso(0.1, fit_intercept=False, tol=1e-10).fit(inputs, targets).coef_
    assert found == pytest.approx(expected, abs=1e-6)
    assert 0 < np.count_nonzero(found) == np.count_nonzero(expected) < 15


def test_it_reaches_crfsuites_model(sample):
    def twice(sentence):
        return [2 * features for features in shape(sentence)]

    templates, test = (words_in_window, affixes, twice), sample["test"][:20]
    arguments = sample["train"][:60], templates, CrfSettings(0.3, 0.1, 300), frozenset({ASPECT})
    ours, theirs = BundledCrf(*arguments), train_crf(*arguments)
    expected = []
    for sentence in test:
        theirs.tagger.set(features_of(sentence, templates))
        for index in range(len(sentence.tokens)):
            expected.append([theirs.tagger.marginal(tag, index) for tag in TAGS[:3]])
    assert ours.taggings(test).marginals()[:, :3] == pytest.approx(np.array(expected), abs=0.01)
    assert ours.predict(test) == theirs.predict(test)
    assert any(ours.predict(test))
