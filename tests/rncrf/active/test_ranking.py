import random
from dataclasses import replace
from math import log

import numpy as np
import pytest

from rncrf.active import ranking
from rncrf.active.ranking import MINIMUM_EXAMPLES, RANDOM_EVERY, rank, ready_labels
from rncrf.active.strategies import DEFAULT_STRATEGY, RANDOM, STRATEGIES
from rncrf.errors import RncrfError
from rncrf.model.assessment import Assessment
from rncrf.text.labels import ASPECT, BOTH, OPINION, Span
from rncrf.text.sentences import Sentence
from tests.rncrf.active.made_up import DoubtingModel, reviews, sentence

SCORING = [name for name in STRATEGIES if name != RANDOM]


def unrelated(count, length=6):
    """Sentences that share no word."""
    return [sentence(" ".join(f"w{n}x{k}" for k in range(length))) for n in range(count)]


def queue(pool, model, ready=BOTH, strategy=DEFAULT_STRATEGY, count=10, seed=0):
    return rank(pool, model, frozenset(ready), strategy=strategy, count=count, seed=seed)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "expected-errors",
            (0.5 ** (2 / 3) + 0.2 ** (2 / 3)) / sum(p ** (2 / 3) for p in (0.3, 0.5, 0.2)) / 2,
        ),
        ("mean-marginal", (0.5 + 0.0) / 2),
        ("minimum-marginal", 0.5),
        ("token-entropy", -(0.5 * log(0.5) + 0.3 * log(0.3) + 0.2 * log(0.2)) / 2),
        ("margin", 1 - (0.5 - 0.3)),
        ("least-confidence", 1 - 0.4),
        ("normalised-least-confidence", -log(0.4) / 2),
    ],
)
def test_each_strategy_gives_its_worked_example(name, expected):
    marginals = np.array([[0.3, 0.5, 0, 0.2, 0], [1, 0, 0, 0, 0]], np.float32)
    assert STRATEGIES[name].score(Assessment((), marginals, log(0.4))) == pytest.approx(expected)


@pytest.mark.parametrize("strategy", SCORING)
def test_unrelated_sentences_come_in_order_of_doubt(strategy):
    model = DoubtingModel(lambda word: int(word[1:].split("x")[0]) / 100)
    picks = queue(unrelated(40), model, strategy=strategy, count=RANDOM_EVERY - 1)
    assert [pick.index for pick in picks] == list(range(39, 30, -1))
    assert [pick.uncertainty for pick in picks] == pytest.approx(np.arange(39, 30, -1) / 100)
    assert {pick.reason for pick in picks} == {"uncertain"}


@pytest.mark.parametrize("strategy", SCORING)
@pytest.mark.parametrize("pattern", ["The pasta was odd{} and came late", "Such odd{} pasta"])
def test_thirty_near_copies_among_forty_do_not_fill_the_top_ten(strategy, pattern):
    pool = [sentence(pattern.format(n)) for n in range(30)] + unrelated(10)
    model = DoubtingModel(lambda word: 0.5 if word.startswith("odd") else 0.001)
    picks = queue(pool, model, strategy=strategy)
    assert [pick.index < 30 for pick in picks[:9]] == [True] + [False] * 8


def test_a_doubtful_word_is_asked_about_once_before_it_is_asked_again():
    texts = ["tepid a1 a2 a3", "tepid b1 b2 b3", "brisk c1 c2 c3"]
    model = DoubtingModel(lambda word: {"tepid": 0.4, "brisk": 0.3}.get(word, 0))
    assert [pick.index for pick in queue([*map(sentence, texts)], model)] == [0, 2, 1]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("trained", [True, False])
def test_punctuation_and_addresses_come_last(strategy, trained):
    junk = ["!!!", "https://example.com/a-b?c=d", "www.example.org", "5/5", "me@example.com :)"]
    pool = [*map(sentence, junk), Sentence("not tokenised"), *unrelated(20)]
    model = DoubtingModel(lambda word: 0.01 if word[0] == "w" != word[1:2] else 0.5)
    picks = queue(pool, model if trained else None, strategy=strategy, count=99)
    assert {pick.index for pick in picks[-6:]} == set(range(6))


def test_a_word_beside_a_long_address_does_not_top_the_queue():
    pool = [sentence("See https://example.com/menu/a-long-path?with=query"), *unrelated(5)]
    assert queue(pool, DoubtingModel(lambda word: 0.1 if word[0] == "w" else 0.4))[-1].index == 0


def test_every_tenth_pick_is_left_to_chance():
    pool, model = unrelated(200), DoubtingModel(lambda word: int(word[1:].split("x")[0]) / 500)
    by_seed = [queue(pool, model, count=30, seed=seed) for seed in range(5)]
    assert [n for n, pick in enumerate(by_seed[0]) if pick.reason == "random"] == [9, 19, 29]
    assert len({picks[9].index for picks in by_seed}) > 3


def test_the_cold_start_shows_more_topics_than_chance_would():
    generator = random.Random(0)
    topics = [0] * 150 + list(range(1, 9)) * 6
    pool = [
        sentence(" ".join(f"t{topic}w{k}" for k in generator.sample(range(9), 5)))
        for topic in topics
    ]

    def shown(strategy):
        return len({topics[pick.index] for pick in queue(pool, None, strategy=strategy, count=9)})

    assert shown(DEFAULT_STRATEGY) >= 6 > shown(RANDOM)
    assert queue(pool, None)[0].reason == "diverse"


def test_the_cold_start_prefers_nouns_and_adjectives_to_commoner_words():
    def tagged(text, pos):
        one = sentence(text)
        return replace(one, tokens=tuple(token._replace(pos=pos) for token in one.tokens))

    pool = [tagged("we us it", "PRON")] * 9 + [tagged("soup bread wine", "NOUN")] * 3
    assert all(queue(pool, None, seed=seed)[0].index >= 9 for seed in range(5))


def test_a_label_is_ready_with_twenty_sentences_that_have_such_spans():
    enough = reviews(MINIMUM_EXAMPLES)
    aspect_only = sentence("soup", enough[0].labels.of(ASPECT), BOTH)
    assert ready_labels(enough) == BOTH
    assert ready_labels([*enough[1:], aspect_only]) == {ASPECT}


def test_given_aspects_get_no_ranking_until_opinions_are_ready():
    pool = [sentence(one.text, covers={ASPECT}) for one in unrelated(12)]
    model = DoubtingModel(lambda word: 0.4)
    picks = queue(pool, model, ready={ASPECT})
    assert model.assessed == 0
    assert {(pick.uncertainty, pick.assessment) for pick in picks} == {(None, None)}


def test_a_label_that_is_not_ready_gives_neither_suggestions_nor_doubt():
    pick = queue(unrelated(3), DoubtingModel(lambda word: 0.4), ready={ASPECT})[0]
    assert [span.label for span in pick.assessment.spans] == [ASPECT]
    assert pick.uncertainty == pytest.approx(0)


@pytest.mark.parametrize("seed", range(12))
def test_any_pool_is_ranked_once_each_and_reproducibly(seed):
    generator = random.Random(seed)
    words = ["a", "b", "c", "!", "é", "😀", "www.a.b", "7"]
    pool = [
        sentence(
            " ".join(generator.choices(words, k=generator.randint(1, 5))),
            covers=generator.choice([(), (ASPECT,), (OPINION,)]),
        )
        for _ in range(generator.choice([0, 1, 2, 35, 330]))
    ]
    options = {
        "ready": generator.choice([(), (ASPECT,), BOTH]),
        "strategy": generator.choice(list(STRATEGIES)),
        "count": 400,
        "seed": seed,
    }
    model = DoubtingModel(lambda word: 0.3 * (word == "a"))
    order = [pick.index for pick in queue(pool, model, **options)]
    assert sorted(order) == list(range(len(pool)))
    assert order == [pick.index for pick in queue(pool, model, **options)]


def test_only_a_bounded_part_of_a_large_pool_is_scored_and_it_varies(monkeypatch):
    monkeypatch.setattr(ranking, "MAXIMUM_CANDIDATES", 20)
    pool, model = unrelated(100), DoubtingModel(lambda word: 0.2)
    first, second = ({p.index for p in queue(pool, model, count=99, seed=n)} for n in (0, 1))
    assert (len(first), len(second), model.assessed) == (20, 20, 40)
    assert first != second


def test_an_unknown_strategy_names_the_known_ones():
    with pytest.raises(RncrfError, match=r'"best".*mean-marginal'):
        queue([], None, strategy="best")


def test_a_lone_exclamation_does_not_lead_the_queue():
    pool = [sentence("Wow!"), sentence("The zesty broth was tepid, and the noodles were gummy.")]
    doubts = {"Wow": 0.5, "zesty": 0.4, "tepid": 0.5, "gummy": 0.4, "broth": 0.3}
    model = DoubtingModel(lambda word: doubts.get(word, 0))
    picks = rank(pool, model, BOTH, strategy="mean-marginal", count=2, seed=0)
    assert picks[1].uncertainty > picks[0].uncertainty
    assert [pick.index for pick in picks] == [1, 0]


def test_while_easing_in_suggestions_that_save_work_come_first():
    class Model:
        def assess(self, sentences, **_):
            for sure in (0.5, 0.9):
                marginals = np.array([[1, 0, 0, 0, 0], [1 - sure, sure, 0, 0, 0]], np.float32)
                yield Assessment((Span(4, 8, ASPECT, None, sure),), marginals, log(sure))

    pool = [sentence("The soup"), sentence("Our wine")]
    for easing_in, order in ((False, [0, 1]), (True, [1, 0])):
        picks = rank(
            pool, Model(), BOTH, strategy="mean-marginal", count=2, seed=0, easing_in=easing_in
        )
        assert [pick.index for pick in picks] == order
