import random
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import cohen_kappa_score

from rncrf.metrics.agreement import (
    DisputedWord,
    Versions,
    cohen_kappa,
    krippendorff_alpha,
    measure_agreement,
    overlap_matches,
)
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tags import tags_to_spans

TEXT = "aa bb cc dd ee ff"
SENTENCE = Sentence(TEXT, tokens=tuple(Token(start, start + 2) for start in range(0, 18, 3)))


def marked(*runs, label=OPINION, covers=BOTH):
    return Labels(tuple(Span(3 * first, 3 * last + 2, label) for first, last in runs), covers)


def units_of(*raters):
    return [[value for value in unit if value != "."] for unit in zip(*raters, strict=True)]


@pytest.mark.parametrize(
    ("table", "published"),
    [([[20, 5], [10, 15]], 0.4), ([[45, 15], [25, 15]], 0.1304), ([[25, 35], [5, 35]], 0.2593)],
)
def test_kappa_matches_the_worked_examples_in_wikipedia(table, published):
    ratings = [(i, j) for i in range(2) for j in range(2) for _ in range(table[i][j])]
    assert round(cohen_kappa(ratings), 4) == published


def test_alpha_matches_krippendorffs_example_of_four_observers_with_missing_data():
    units = units_of("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert round(krippendorff_alpha(units), 3) == 0.743


def test_alpha_matches_the_worked_example_in_wikipedia():
    units = units_of(".....34121133.3", "1.213343.......", "..21344.21133.4")
    assert round(krippendorff_alpha(units), 3) == 0.691


def alpha_by_every_pair(units):
    units = [unit for unit in units if len(unit) > 1]
    values = [value for unit in units for value in unit]
    within = sum(a != b and 1 / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    return 1 - (within / len(values)) / np.mean([a != b for a, b in permutations(values, 2)])


def test_the_figures_of_random_teams_match_independent_oracles():
    rng = random.Random(0)
    rows = [
        {
            name: [rng.choice([0, 0, 3, 4]) for _ in SENTENCE.tokens]
            for name in rng.sample("abc", rng.randint(1, 3))
        }
        for _ in range(30)
    ]
    found = measure_agreement(
        (
            Versions(
                SENTENCE,
                {name: Labels(tags_to_spans(SENTENCE.tokens, row[name]), BOTH) for name in row},
            )
            for row in rows
        ),
        OPINION,
    )

    units = [[tags[i] > 0 for tags in row.values()] for row in rows for i in range(6)]
    assert found.alpha == pytest.approx(alpha_by_every_pair(units))
    kappas, weights = [], []
    for pair, names in zip(found.pairs, combinations("abc", 2), strict=True):
        both = [row for row in rows if set(names) <= set(row)]
        first, second = ([tag > 0 for row in both for tag in row[name]] for name in names)
        kappas.append(cohen_kappa_score(first, second))
        weights.append(len(first))
        assert (pair.first, pair.second, pair.sentences) == (*names, len(both))
        assert pair.kappa == pytest.approx(kappas[-1])
    assert found.kappa == pytest.approx(np.average(kappas, weights=weights))


def test_overlap_matching_is_as_large_as_an_optimal_assignment():
    rng = random.Random(1)
    for _ in range(200):
        first, second = (
            tags_to_spans(SENTENCE.tokens, [3, *rng.choices([0, 3, 4], k=5)]) for _ in range(2)
        )
        touches = np.array([[a.overlaps(b) for b in second] for a in first])
        best = touches[linear_sum_assignment(touches, maximize=True)].sum()
        assert overlap_matches(first, second) == best


def test_a_long_span_overlaps_only_one_of_two_short_ones():
    versions = {"a": marked((0, 1), (4, 4)), "b": marked((0, 0), (1, 1), (4, 4))}
    found = measure_agreement([Versions(SENTENCE, versions)], OPINION)
    assert (found.span_f1, found.overlap_f1) == (40, 80)


def test_span_f1_pools_the_counts_of_all_pairs():
    rows = [
        Versions(
            SENTENCE, {"a": marked((0, 0), (2, 2), (4, 4)), "b": marked((0, 0), (2, 2), (4, 4))}
        ),
        Versions(SENTENCE, {"a": marked((0, 0)), "c": marked((1, 1))}),
    ]
    found = measure_agreement(rows, OPINION)
    assert [pair.span_f1 for pair in found.pairs] == [100, 0]
    assert found.span_f1 == 75


def test_someone_who_did_not_look_for_a_label_is_not_compared_on_it():
    versions = {"a": marked((0, 0), label=ASPECT), "b": marked(covers=frozenset({OPINION}))}
    found = measure_agreement([Versions(SENTENCE, versions)], ASPECT)
    assert (found.sentences, found.span_f1, found.kappa, found.alpha) == (0, None, None, None)


def test_agreeing_that_there_is_nothing_gives_no_figure_rather_than_zero():
    found = measure_agreement([Versions(SENTENCE, {"a": marked(), "b": marked()})], OPINION)
    assert (found.sentences, found.span_f1, found.kappa, found.alpha) == (1, None, None, None)


def test_the_most_disputed_word_comes_first():
    rows = [
        Versions(SENTENCE, {"a": marked((0, 1)), "b": marked()}),
        Versions(SENTENCE, {"a": marked((0, 1)), "b": marked((0, 0))}),
    ]
    assert measure_agreement(rows, OPINION).disputed_words == (
        DisputedWord("bb", 2, 2),
        DisputedWord("aa", 1, 2),
    )
