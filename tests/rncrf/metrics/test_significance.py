import itertools
import random
from fractions import Fraction

import pytest

from rncrf.metrics.scoring import Score
from rncrf.metrics.significance import compare, compare_scores
from rncrf.text.labels import ASPECT, OPINION, Labels, Span


def random_scores(choose, golds, skill):
    hits = [sum(choose.random() < skill for _ in range(gold)) for gold in golds]
    return [
        Score(hit, hit + choose.randint(0, 1), gold) for hit, gold in zip(hits, golds, strict=True)
    ]


def exact_p_value(first, second):
    def f1(scores):
        size = sum(score.predicted + score.gold for score in scores)
        return Fraction(2 * sum(score.hits for score in scores), size)

    choices = [((ours, theirs), (theirs, ours)) for ours, theirs in zip(first, second, strict=True)]
    gaps = []
    for pairs in itertools.product(*choices):
        ours, theirs = zip(*pairs, strict=True)
        gaps.append(abs(f1(ours) - f1(theirs)))
    return sum(gap >= abs(f1(first) - f1(second)) for gap in gaps) / len(gaps)


@pytest.mark.parametrize("seed", range(6))
def test_the_p_value_agrees_with_trying_every_swap(seed):
    choose = random.Random(seed)
    golds = [choose.randint(1, 3) for _ in range(9)]
    first, second = random_scores(choose, golds, 0.8), random_scores(choose, golds, 0.5)
    found = compare_scores(first, second, shuffles=40_000)
    assert found.p_value == pytest.approx(exact_p_value(first, second), abs=0.01)
    assert compare_scores(second, first, shuffles=40_000).difference == -found.difference


def test_equally_good_systems_differ_significantly_one_time_in_twenty():
    choose = random.Random(0)
    golds = [choose.randint(0, 3) for _ in range(60)]
    p_values = [
        compare_scores(*(random_scores(choose, golds, 0.7) for _ in "ab"), shuffles=199).p_value
        for _ in range(400)
    ]
    assert 0.02 < sum(p_value <= 0.05 for p_value in p_values) / 400 < 0.08


def test_the_p_value_is_one_for_equal_answers_and_never_zero():
    right, wrong = [Score(1, 1, 1)] * 60, [Score(0, 1, 1)] * 60
    assert compare_scores(right, right).p_value == 1
    assert compare_scores([], []).p_value == 1
    assert compare_scores(right, wrong, shuffles=999).p_value == 1 / 1000


def test_only_the_labels_that_gold_covers_are_compared():
    aspect = Span(0, 4, ASPECT)
    gold = [Labels((aspect,), frozenset({ASPECT}))] * 30
    found = compare(gold, [(aspect, Span(5, 9, OPINION))] * 30, [(Span(0, 3, ASPECT),)] * 30)
    assert list(found) == [ASPECT]
    assert found[ASPECT].difference == 100
    assert found[ASPECT].p_value < 0.001
