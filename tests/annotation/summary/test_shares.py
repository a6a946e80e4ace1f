"""The intervals, against scipy and against made-up reviews whose true shares are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from annotation.summary.mentions import NEGATIVE, POSITIVE
from annotation.summary.shares import bias_of, corrected_shares, plain_shares


def interval(signs, reviews):
    mentions = pd.DataFrame({"group": "a", "sign": signs, "review": reviews})
    (row,) = plain_shares(mentions, ["group"], NEGATIVE).itertuples()
    return row.low, row.high


def wilson(hits, total):
    return pytest.approx(binomtest(hits, total).proportion_ci(method="wilson"), abs=1e-6)


@pytest.mark.parametrize(("hits", "total"), [(2, 3), (0, 116), (40, 40), (13, 50)])
def test_with_one_mention_a_review_the_interval_is_wilsons(hits, total):
    signs = [NEGATIVE] * hits + [POSITIVE] * (total - hits)
    assert interval(signs, range(total)) == wilson(hits, total)


@pytest.mark.parametrize("hits", [0, 4])
def test_saying_it_five_times_in_one_review_tells_no_more_than_once(hits):
    signs = np.repeat([NEGATIVE] * hits + [POSITIVE] * (10 - hits), 5)
    assert interval(signs, np.repeat(range(10), 5)) == wilson(hits, 10)


def test_the_whole_projects_share_is_the_prediction_powered_mean():
    """With one mention a review, the paper's estimate and variance can be written out."""
    random = np.random.default_rng(0)
    truth = random.random(20_400) < 0.5
    model = truth & (random.random(len(truth)) < 0.7)
    frame = pd.DataFrame({"group": "a", "review": range(len(truth)), "unchecked": True})
    by_model = frame.assign(sign=np.where(model, NEGATIVE, POSITIVE), weight=-1)
    by_people = frame.assign(sign=np.where(truth, NEGATIVE, POSITIVE), weight=1)
    reading, errors = by_model[400:], pd.concat([by_model[:400], by_people[:400]])
    bias = bias_of(reading, errors, NEGATIVE)
    (row,) = corrected_shares(reading, errors, ["group"], NEGATIVE, bias).itertuples()
    rectifier = truth[:400].astype(float) - model[:400]
    deviation = np.sqrt(model[400:].var() / 20_000 + rectifier.var() / 400)
    assert row.share == pytest.approx(model[400:].mean() + rectifier.mean())
    assert row.high - row.low == pytest.approx(2 * 1.96 * deviation, rel=0.02)


def test_corrected_intervals_hold_the_truth_where_the_models_own_do_not():
    random = np.random.default_rng(1)
    true_share, missed = np.array([0.6, 0.3, 0.8]), np.array([0.4, 0.2, 0.3])
    held = {"plain": [], "corrected": []}
    for _ in range(30):
        review = np.repeat(range(600), 2)
        group = random.integers(3, size=len(review))
        truth = random.random(600)[review] < true_share[group]
        model = truth & (random.random(len(review)) > missed[group])
        frame = pd.DataFrame({"group": group, "review": review, "unchecked": review >= 30})
        by_model = frame.assign(sign=np.where(model, NEGATIVE, POSITIVE), weight=-1)
        by_people = frame.assign(sign=np.where(truth, NEGATIVE, POSITIVE), weight=1)
        reading = pd.concat([by_people[:60], by_model[60:]])
        errors = pd.concat([by_people[:60], by_model[:60]])
        bias = bias_of(reading, errors, NEGATIVE)
        found = {
            "plain": plain_shares(reading, ["group"], NEGATIVE),
            "corrected": corrected_shares(reading, errors, ["group"], NEGATIVE, bias),
        }
        for name, shares in found.items():
            held[name] += list((shares.low <= true_share) & (true_share <= shares.high))
    assert np.mean(held["corrected"]) >= 0.9
    assert np.mean(held["plain"]) < 0.5
