"""Stability, expected gain, calibration error and bootstrap intervals."""

import json
import random
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy.stats import bootstrap
from sklearn.calibration import calibration_curve

from rncrf.active.bootstrap import f1_interval
from rncrf.active.calibration import expected_calibration_error, outcomes, reliability
from rncrf.active.stopping import (
    FEWEST_LABELLED,
    Snapshot,
    gain_from_curve,
    stability,
    take_snapshot,
)
from rncrf.metrics.scoring import sentence_scores
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from tests.rncrf.active.made_up import reviews, sentence

SAMPLE = reviews(100)


def snapshot(labelled, missed=0, sample=SAMPLE, confidence=0.9, done=0):
    """A model that finds every span but the first `missed` opinions. `done` have their labels."""
    predicted = [one.labels.spans[: 1 if n < missed else 2] for n, one in enumerate(sample)]
    predicted = [[replace(span, confidence=confidence) for span in spans] for spans in predicted]
    shown = sample[:done] + [replace(one, labels=Labels()) for one in sample[done:]]
    taken = take_snapshot(shown, predicted, SAMPLE[:1] * labelled)
    return Snapshot(**json.loads(json.dumps(asdict(taken))))


def test_stability_is_span_f1_on_the_labels_being_collected():
    history = [snapshot(300, missed=20), snapshot(400)]
    assert stability(history, [OPINION]).agreement == pytest.approx(200 * 80 / 180)
    assert not stability(history, [OPINION]).says_stop
    assert stability(history, [ASPECT]).says_stop


@pytest.mark.parametrize(("confidence", "weight"), [(0.99, 0.98), (0.9, 0.8), (0.5, 0), (0.2, 0)])
@pytest.mark.parametrize("missed", [(20, 0), (0, 20)])
def test_a_span_that_comes_or_goes_counts_by_its_confidence(confidence, weight, missed):
    history = [
        snapshot(size, count, confidence=confidence)
        for size, count in zip((600, 800), missed, strict=True)
    ]
    found = stability(history, [OPINION])
    assert found.change == pytest.approx(100 * 20 / 180 * weight / 2)
    assert found.says_stop == (weight == 0)


@pytest.mark.parametrize(
    ("done", "confidence", "left", "stops"),
    [(20, 0.8, 0.8, False), (60, 0.8, 0.4, False), (40, 0.9, 0.3, True), (100, 0.8, 0, True)],
)
def test_doubt_falls_as_sentences_are_labelled_and_as_the_model_grows_surer(
    done, confidence, left, stops
):
    erratic = snapshot(FEWEST_LABELLED - 1, confidence=0.1)
    peak = snapshot(300, confidence=0.8, done=10)
    latest = snapshot(400, missed=20, confidence=confidence, done=done)
    found = stability([erratic, peak, latest], [OPINION])
    assert (found.doubt_left, found.says_stop) == (pytest.approx(left), stops)


def test_doubt_about_another_sample_is_no_yardstick():
    history = [snapshot(250, sample=SAMPLE[::-1], confidence=0.1), snapshot(300), snapshot(400)]
    assert stability(history, BOTH).doubt_left == pytest.approx(1)


def test_retraining_often_does_not_make_predictions_look_stable():
    history = [snapshot(size, missed=(400 - size) // 4) for size in range(200, 401, 4)]
    found = stability(history, [OPINION])
    assert (found.earlier, found.says_stop) == (300, False)


def test_there_is_no_advice_without_a_comparable_model():
    assert stability([snapshot(400)], BOTH) is None
    assert stability([snapshot(399), snapshot(400)], BOTH) is None
    assert stability([snapshot(300, sample=SAMPLE[::-1]), snapshot(400)], BOTH) is None


def test_models_that_agree_on_nothing_or_on_few_labels_do_not_say_stop():
    assert stability([snapshot(300, missed=100), snapshot(400, missed=100)], BOTH) is None
    assert not stability([snapshot(140), snapshot(FEWEST_LABELLED - 1)], BOTH).says_stop


def test_the_expected_gain_continues_an_exact_curve():
    def f1(size):
        return 90 - 120 / size**0.5

    curve = [(10, 0.0)] + [(size, f1(size)) for size in (100, 200, 300, 400)]
    assert gain_from_curve(curve) == pytest.approx(f1(500) - f1(400))
    assert gain_from_curve(curve[-2:]) is None
    assert gain_from_curve([]) is None
    assert gain_from_curve([(100, 80), (200, 79), (300, 78)]) == 0


def test_calibration_error_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    confidence = generator.beta(4, 1, 500)
    right = generator.random(500) < confidence**2
    accuracy, mean = calibration_curve(right, confidence, n_bins=10)
    counts = np.histogram(confidence, bins=10, range=(0, 1))[0]
    expected = np.average(np.abs(accuracy - mean), weights=counts[counts > 0])
    bins = reliability(list(zip(confidence, right, strict=True)))
    assert expected_calibration_error(bins) == pytest.approx(expected)
    assert expected_calibration_error(reliability([])) is None


def test_a_span_of_a_label_that_nobody_looked_for_is_not_judged():
    gold = sentence("soup is cold", [Span(0, 4, ASPECT)], {ASPECT})
    spans = [Span(0, 4, ASPECT, None, 0.9), Span(5, 7, ASPECT, None, 0.6)]
    spans.append(Span(8, 12, OPINION, None, 0.8))
    assert outcomes([gold], [spans]) == [(0.9, True), (0.6, False)]


def test_the_interval_agrees_with_scipy_resampling_sentences():
    generator = random.Random(0)

    def spans():
        return tuple(Span(n, n + 1, ASPECT) for n in range(3) if generator.random() < 0.6)

    gold, predicted = [Labels(spans(), BOTH) for _ in range(150)], [spans() for _ in range(150)]
    pairs = list(zip(gold, predicted, strict=True))
    hits = [len(set(labels.spans) & set(found)) for labels, found in pairs]
    sizes = [len(labels.spans) + len(found) for labels, found in pairs]
    expected = bootstrap(
        (hits, sizes),
        lambda hits, sizes, axis: 200 * hits.sum(axis) / sizes.sum(axis),
        paired=True,
        method="percentile",
        rng=0,
    ).confidence_interval
    unlabelled = [Labels()] * 50
    found = f1_interval(
        sentence_scores(gold + unlabelled, [Labels(spans) for spans in predicted + predicted[:50]])[
            ASPECT
        ]
    )
    assert found == pytest.approx(expected, abs=0.5)
