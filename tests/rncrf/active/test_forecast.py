import json
from dataclasses import asdict

import numpy as np
import pytest

from rncrf.active.forecast import (
    TEMPERATURE,
    Forecast,
    Guess,
    Step,
    Unchecked,
    headline,
    next_forecast,
)
from rncrf.metrics.scoring import score
from rncrf.model.record import ModelRecord
from rncrf.text.labels import BOTH, OPINION, Labels, Span
from tests.rncrf.active.made_up import QUICK

RECORD = ModelRecord(QUICK, 0, "none", labels=(OPINION,), temperature=TEMPERATURE)
ELSEWHERE = 500


def pool(overconfidence, count=3000):
    """Guesses of one span each, the least sure first, and the truth: that span, or another."""
    generator = np.random.default_rng(0)
    chances = np.sort(generator.uniform(0.6, 1, count))
    wrong = generator.random(count) < overconfidence * (1 - chances)
    guesses = [
        Guess(Labels((Span(0, 4, OPINION, None, p),), frozenset({OPINION})), 0) for p in chances
    ]
    return guesses, [Labels((Span(0, 4 + int(bad), OPINION),), BOTH) for bad in wrong]


def true_f1(guesses, truth, checked=0):
    said = [one.spans for one in (*truth[:checked], *(guess.labels for guess in guesses[checked:]))]
    counts = score(truth, said)[OPINION]
    return 200 * (counts.hits + ELSEWHERE) / (counts.predicted + counts.gold + 2 * ELSEWHERE)


def foretold(queue, of, earlier=None, outcomes=()):
    unchecked = {OPINION: Unchecked(of, ELSEWHERE)}
    return next_forecast(earlier or Forecast(), outcomes, RECORD, queue, unchecked, labelled=500)


@pytest.mark.parametrize("one_in", [1, 10])
def test_a_calibrated_model_foretells_the_dataset_all_down_the_queue(one_in):
    guesses, truth = pool(overconfidence=1)
    forecast = foretold(guesses[::one_in], of=3000)
    for checked in (0, 700, 1500, 3000):
        expected = true_f1(guesses, truth, checked)
        assert forecast.after(checked)[OPINION] == pytest.approx(expected, abs=1)
    assert true_f1(guesses, truth, forecast.sentences_for(95)) == pytest.approx(95, abs=1)
    assert Forecast.from_json(json.loads(json.dumps(asdict(forecast)))) == forecast


def test_checked_sentences_correct_an_overconfident_model():
    guesses, truth = pool(overconfidence=2)
    outcomes = list(zip(guesses[:300], truth[:300], strict=True))
    first = foretold(guesses[300:], of=2700)
    second = foretold(guesses[300:], 2700, first, outcomes)
    expected = true_f1(guesses[300:], truth[300:])
    assert first.after(0)[OPINION] > expected + 10
    assert second.after(0)[OPINION] == pytest.approx(expected, abs=2)


def test_spans_that_the_model_leaves_out_are_foretold_from_its_doubt():
    generator = np.random.default_rng(0)
    doubts = np.sort(generator.uniform(0, 0.3, 3000))[::-1]
    guesses = [Guess(Labels((), frozenset({OPINION})), doubt) for doubt in doubts]
    missed = generator.random(3000) < 2 * doubts
    truth = [Labels((Span(0, 4, OPINION),) * int(one), BOTH) for one in missed]
    outcomes = list(zip(guesses[:600], truth[:600], strict=True))
    forecast = foretold(guesses[600:], 2400, outcomes=outcomes)
    expected = true_f1(guesses[600:], truth[600:])
    assert expected < 70
    assert forecast.after(0)[OPINION] == pytest.approx(expected, abs=3)


def test_errors_that_only_an_audit_found_go_in_proportion_to_the_sentences_checked():
    sure = Forecast([Step(0, {OPINION: 100}), Step(1000, {OPINION: 100})])
    assert sure.sentences_for(90, measured=60) == pytest.approx(750, abs=1)
    doubtful = Forecast([Step(0, {OPINION: 80}), Step(1000, {OPINION: 100})])
    assert doubtful.sentences_for(95, done=500) == pytest.approx(250, abs=1)
    assert doubtful.sentences_for(95, measured=90) == pytest.approx(500, abs=1)


def test_the_headline_is_the_tuples_f1_or_else_the_labels_mean():
    assert headline({"ASPECT": 90, "OPINION": 80}) == 85
    assert headline({"ASPECT": 90, "OPINION": 80, "TRIPLET": 60}) == 60
