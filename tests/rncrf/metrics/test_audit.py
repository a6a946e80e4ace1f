import numpy as np
import pytest
from scipy.stats import beta

from rncrf.metrics import audit
from rncrf.metrics.audit import Errors, Evidence, estimate


@pytest.mark.parametrize("wrong", [0, 1, 12])
def test_with_one_item_a_sentence_it_is_clopper_and_pearsons_interval(wrong):
    sample, many = [Errors(1, 0)] * wrong + [Errors()] * (60 - wrong), 10**7
    found = estimate(Evidence(sample, undrawn=many, items=many, predicted=many)).precision
    low = 100 * beta.ppf(0.025, 60 - wrong, wrong + 1)
    high = 100 * beta.ppf(0.975, 61 - wrong, wrong) if wrong else 100
    assert found.value == pytest.approx(100 - 100 * wrong / 60)
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.6)


@pytest.mark.parametrize(("rate", "labelled_later"), [(0.005, 0), (0.05, 0), (0.2, 300)])
def test_the_interval_holds_the_truth_however_rare_or_clustered_the_errors(
    rate, labelled_later, monkeypatch
):
    monkeypatch.setattr(audit, "DRAWS", 400)
    generator, held = np.random.default_rng(0), 0
    errors = generator.poisson(0.9, (1500, 2)) * (generator.random((1500, 1)) < rate)
    hits = generator.poisson(1.1, 1500)
    for _ in range(100):
        sample, undrawn = np.split(generator.permutation(1500), [50])
        worst_first = undrawn[np.argsort(-errors[undrawn].sum(axis=1) + generator.random(1450) * 9)]
        later, left = np.split(worst_first, [labelled_later])
        wrong, missed = errors[left].sum(axis=0)
        right = hits.sum() + errors[:, 1].sum() - missed
        evidence = Evidence(
            [Errors(*each) for each in errors[sample]],
            undrawn=1450,
            items=right + wrong,
            predicted=hits[left].sum() + wrong,
            mended=Errors(*errors[later].sum(axis=0)),
        )
        f1 = estimate(evidence).f1
        held += f1.low <= 200 * right / (2 * right + wrong + missed) <= f1.high
    assert held >= 92


def test_items_that_changed_since_the_draw_widen_the_interval_both_ways():
    sample = [Errors(1, 1)] * 10 + [Errors()] * 40
    before, after = (estimate(Evidence(sample, 500, 900, 600, changed=n)).f1 for n in (0, 20))
    assert after.low < before.low < before.value == after.value < before.high < after.high
