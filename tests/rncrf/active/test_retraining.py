from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax

from rncrf.active import retraining
from rncrf.active.calibration import USUAL_TEMPERATURE, fit_temperatures
from rncrf.active.learner import Learner
from rncrf.metrics.confidence import RIVALS, soften
from rncrf.model.tagger import Model
from rncrf.model.training import training
from rncrf.text.labels import ASPECT, Span
from rncrf.text.partition import hold_out
from tests.rncrf.active.made_up import QUICK, reviews, sentence

LABELLED = reviews(200)


@pytest.fixture(scope="module")
def parent():
    return Learner(QUICK, "none").retrain(LABELLED[:100], development=range(60))


def again(parent, count, settings=QUICK):
    return Learner(settings, "none").retrain(LABELLED[:count], parent, range(60))


def test_a_warm_retrain_is_one_fit_and_inherits_the_temperature(parent, monkeypatch, tmp_path):
    fits, train = [], training.train
    monkeypatch.setattr(training, "train", lambda *a, **k: fits.append(1) or train(*a, **k))
    parent.save(tmp_path / "model", provenance={"project": "p"})
    record = again(Model.load(tmp_path / "model"), 120).record
    assert (len(fits), record.warm_rounds) == (1, 1)
    assert record.temperature == parent.record.temperature != USUAL_TEMPERATURE


def test_a_cold_fit_comes_when_the_labels_have_doubled_since_the_last(parent):
    warm = again(parent, 199)
    assert (warm.record.warm_rounds, again(warm, 200).record.warm_rounds) == (1, 0)


def test_a_cold_fit_comes_periodically(parent, monkeypatch):
    monkeypatch.setattr(retraining, "COLD_EVERY", 1)
    assert again(again(parent, 101), 102).record.warm_rounds == 0


def test_other_settings_get_a_cold_fit_with_a_temperature_of_its_own(parent):
    record = again(parent.with_temperature(77), 101, replace(QUICK, dimension=9)).record
    assert record.warm_rounds == 0
    assert record.temperature not in (USUAL_TEMPERATURE, 77)


def test_the_twin_sees_neither_the_held_out_sentences_nor_their_copies():
    copies = [replace(one, text=one.text.upper()) for one in LABELLED[:30]]
    seen, unseen = hold_out(LABELLED + copies, range(30), seed=0)
    assert sorted(one.id for one in unseen) == sorted(one.id for one in LABELLED[:30])
    assert seen == LABELLED[30:]


def test_without_development_data_confidence_is_scaled_by_the_usual_amount():
    model = Learner(QUICK, "none").retrain(LABELLED[:100], development=[3])
    assert model.record.temperature == USUAL_TEMPERATURE


@pytest.mark.parametrize("temperature", [0.5, 1, 2.5])
def test_softening_is_a_softmax_over_the_span_and_its_rivals(temperature):
    probabilities = np.linspace(0.01, 0.99, 30)
    readings = np.column_stack([probabilities, *[(1 - probabilities) / RIVALS] * RIVALS])
    expected = softmax(np.log(readings) / temperature, axis=1)[:, 0]
    assert soften(probabilities, temperature) == pytest.approx(expected)


def test_fitting_recovers_the_temperature_that_made_the_verdicts():
    generator = np.random.default_rng(0)
    confidences = expit(generator.uniform(0, 8, 1500))
    right = generator.random(1500) < soften(confidences, 2.5)
    unseen = [sentence("soup", [Span(0, 4, ASPECT)] * int(hit), {ASPECT}) for hit in right]

    class Overconfident:
        def with_temperature(self, temperature):
            assert temperature == 1
            return self

        def predict(self, sentences):
            return [[Span(0, 4, ASPECT, None, value)] for value in confidences]

    assert fit_temperatures(Overconfident(), unseen) == {ASPECT: pytest.approx(2.5, rel=0.1)}


def test_the_few_sentences_with_opinions_are_held_out_to_calibrate_those():
    gold = reviews(220)
    given = [replace(one, labels=one.labels.only([ASPECT])) for one in gold[50:]]
    development = [*range(8), *range(50, 220)]
    _, unseen = hold_out(gold[:50] + given, development, seed=0)
    assert [one for one in unseen if one in gold[:50]] == gold[:8]
