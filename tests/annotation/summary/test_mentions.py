from dataclasses import replace

import pytest

from annotation.summary.grouping import NO_ASPECT, find_leaders, find_titles, group_name
from annotation.summary.mentions import Mention, frame_of, mentions_of
from rncrf.text.labels import ASPECT, BOTH, Labels, QuadConfidence, Span
from tests.annotation.summary.conftest import PARTS, quad

TEXT = "The battery life is short but the screen is bright."
BATTERY = quad(TEXT, "battery", "short", "positive")
SCREEN = quad(TEXT, "screen", "bright", "positive")
LIFE = quad(TEXT, "battery life", "short")
PREDICTION = Labels.from_quads(
    replace(one, confidence=QuadConfidence(0.95, sure))
    for one, sure in [(BATTERY, 0.5), (SCREEN, 0.9)]
)


def test_full_labels_replace_the_prediction_even_if_they_say_nothing():
    own = replace(LIFE, polarity="negative")
    assert mentions_of(Labels.from_quads([own], parts=PARTS), PREDICTION) == [(own, None, False)]
    assert mentions_of(Labels(covers=BOTH), PREDICTION) == []


def test_peoples_terms_get_the_models_links_and_polarities():
    terms = Labels(Labels.from_quads([LIFE]).spans, BOTH)
    assert mentions_of(terms, PREDICTION) == [(replace(LIFE, polarity="positive"), 0.5, True)]


def test_a_given_aspect_keeps_its_polarity_and_gets_the_models_opinion():
    given = Labels((Span(*LIFE.aspect, ASPECT, "negative"),), frozenset({ASPECT}))
    assert mentions_of(given, PREDICTION) == [(replace(LIFE, polarity="negative"), 0.5, True)]


def test_peoples_links_get_only_a_polarity():
    linked = Labels.from_quads([LIFE], Labels.from_quads([SCREEN]).spans)
    assert [one.quad for one in mentions_of(linked, PREDICTION)] == [
        replace(LIFE, polarity="positive"),
        quad(TEXT, "screen", None),
    ]


def test_terms_are_grouped_by_lemma_and_under_a_commoner_term_that_they_hold():
    counts = {"battery": 9, "batteries": 2, "battery life": 4, "the battery": 1, "life": 1}
    counts |= {"set up": 3, "set-up": 1, "setup": 1, "bass": 2, "bas": 1, "news": 2, "new": 1}
    groups = {}
    for term, leader in find_leaders(counts).items():
        groups.setdefault(leader, set()).add(term)
    assert groups == {
        "battery": {"battery", "batteries", "battery life", "the battery"},
        "set up": {"set up", "set-up", "setup"},
        **{term: {term} for term in ("life", "bass", "bas", "news", "new")},
    }


def test_a_term_that_came_later_follows_its_leader_and_the_leaders_new_name():
    leaders, chosen = {"battery": "battery", "cell": "battery"}, {"battery": "Power"}
    terms = ("cell", "batteries", "battery door", "door", "")
    assert [group_name(one, leaders, chosen, {}) for one in terms] == [
        *["Power"] * 3,
        "door",
        NO_ASPECT,
    ]


def test_a_group_is_not_named_after_a_term_that_most_of_its_mentions_lack():
    counts = {"sound": 4, "audio": 3, "speaker": 3, "bass": 1, "app": 2, "apps": 2, "tv app": 3}
    leaders = {term: "app" if "app" in term else "sound" for term in counts}
    titles = find_titles(counts, leaders)
    assert titles == {"sound": "sound / audio"}
    assert group_name("bass", leaders, {}, titles) == "sound / audio"


@pytest.mark.parametrize(
    ("language", "text", "opinion", "listed"),
    [
        ("es", "La cama no es cómoda.", "cómoda", "no cómoda"),
        ("de", "Das Bett ist nicht sehr bequem.", "bequem", "nicht bequem"),
        ("pt", "A cama no quarto boa.", "boa", "boa"),
        ("sv", "No bra.", "bra", "bra"),
    ],
)
def test_a_negation_is_in_the_language_of_the_review(language, text, opinion, listed):
    said = [Mention(quad(text, None, opinion, "negative"), None, False)]
    assert frame_of([(1, text, said)], language).opinion.tolist() == [listed]
