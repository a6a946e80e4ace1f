from collections import Counter

import numpy as np
import pytest

from rncrf.text.partition import folds, group_names, set_aside
from rncrf.text.sentences import Sentence

LOOSE = [Sentence(f"Dish {number:03}") for number in range(100)]
REVIEWS = [Sentence(f"Dish {number:03}", review_id=str(number // 4)) for number in range(100)]
ONE_REVIEW = [Sentence(each.text, review_id="all") for each in LOOSE]
# Joins the first review to the last.
BRIDGE = Sentence(" DISH  000", review_id="24")


def test_a_copy_joins_two_reviews_into_one_group():
    names = group_names([*REVIEWS, BRIDGE])
    assert {*names[:4], *names[-5:]} == {"dish000"}
    assert sorted(Counter(names).values()) == [4] * 23 + [9]


def test_a_review_id_that_reads_like_a_text_joins_nothing():
    assert len(set(group_names([*LOOSE, Sentence("Tea", review_id="dish000")]))) == 101


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_reviews_and_copies_whole(seed):
    drawn = folds([*REVIEWS, BRIDGE], 5, seed)
    assert all(len(set(drawn[first : first + 4])) == 1 for first in range(0, 100, 4))
    assert drawn[0] == drawn[99] == drawn[100]
    assert set(drawn) == set(range(5))


def test_without_reviews_the_draws_are_the_released_ones():
    order = np.random.default_rng(3).permutation(100)
    assert folds(LOOSE, 5, 3) == (order % 5).tolist()
    assert set_aside(LOOSE, order.tolist(), 20)[1] == [LOOSE[index] for index in order[:20]]


def test_a_file_that_is_all_one_review_can_still_be_split():
    assert folds(ONE_REVIEW, 5, 0) == folds(LOOSE, 5, 0)
    assert set_aside(ONE_REVIEW, range(100), 20) == (ONE_REVIEW[20:], ONE_REVIEW[:20])


def test_a_candidate_brings_its_review_and_the_rest_of_its_group_goes_nowhere():
    kept, aside = set_aside([*REVIEWS, BRIDGE], [2, 50, 0, 1, 51, 60], 4)
    assert aside == [REVIEWS[index] for index in (2, 0, 1, 50, 51)]
    assert kept == REVIEWS[4:48] + REVIEWS[52:96]


def test_half_is_always_left_to_learn_from():
    kept, aside = set_aside(REVIEWS, range(0, 100, 4), 20)
    assert (len(kept), len(aside)) == (52, 12)
