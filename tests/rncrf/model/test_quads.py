import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from rncrf.active.ranking import rank
from rncrf.metrics.scoring import Score, score_labels
from rncrf.model.features.tokens import pack_tokens
from rncrf.model.quads import head
from rncrf.model.quads.candidates import Candidates
from rncrf.model.quads.features import _paths, link_features, word_features
from rncrf.model.quads.predicting import worth_stating
from rncrf.model.settings import PRESETS
from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.parsers.plain import PlainParser
from rncrf.starter.reading import read_line
from rncrf.text.labels import ASPECT, BOTH, OPINION, PARTS, Labels, Quad, QuadConfidence, Span
from rncrf.text.pairs import dependency_path
from rncrf.text.sentences import Sentence, Token

OFFLINE = PRESETS["offline"]
CATEGORIES = {"soup": "FOOD", "bread": "FOOD", "waiter": "SERVICE", "host": "SERVICE"}
SIGNS = {"good": "+", "fine": "+", "bad": "-", "poor": "-"}


def sentence(markup):
    text, labels = read_line(markup)
    quads = [
        replace(quad, category=CATEGORIES[text[slice(*quad.aspect)]] if quad.aspect else "PLACE")
        for quad in labels.quads
    ]
    labels = Labels.from_quads(quads, labels.spans, parts=PARTS)
    return PlainParser().parse([Sentence(text, labels=labels)])[0]


def reviews(count, seed):
    generator = random.Random(seed)

    def clause(number):
        thing, word = generator.choice(list(CATEGORIES)), generator.choice(list(SIGNS))
        negated = generator.random() < 0.3
        sign = "+-"[(SIGNS[word] == "-") != negated]
        return f"the [{thing}] was {'not ' * negated}{{{word}|{number}{sign}}}"

    endings = ["", "", " , so it is {lovely|+} here"]
    return [
        sentence(f"{clause(1)} but {clause(2)}{generator.choice(endings)}") for _ in range(count)
    ]


@pytest.fixture(scope="module")
def learnt():
    return train(reviews(200, 0), OFFLINE, parser="none", parts=PARTS)


def test_links_negation_categories_and_implicit_ends_are_learnt(learnt):
    test = reviews(40, 1)
    scores = score_labels([one.labels for one in test], learnt.label(test))
    assert scores["QUAD"].f1 == 100
    assert any(quad.aspect is None for one in test for quad in one.labels.quads)


def test_the_heads_leave_the_spans_exactly_as_they_were(learnt):
    test = reviews(10, 2)
    assert train(reviews(200, 0), OFFLINE, parser="none").predict(test) == learnt.predict(test)


def test_a_saved_model_gives_the_same_quads_and_confidences(learnt, tmp_path):
    learnt.save(tmp_path / "model")
    test = reviews(5, 3)
    before, after = (
        [(quad, quad.confidence) for labels in model.label(test) for quad in labels.quads]
        for model in (learnt, Model.load(tmp_path / "model"))
    )
    assert before == after != []
    assert all(0 < share <= 1 for _, confidence in after for share in confidence)


def test_aspects_with_a_polarity_and_no_opinions_teach_polarity_alone():
    clauses = [sentence(f"the [{a}] was {{{o}|1{SIGNS[o]}}}") for a in CATEGORIES for o in SIGNS]
    given = [
        replace(one, labels=one.labels.only([ASPECT]).only_parts(["polarities"])) for one in clauses
    ]
    model = train(given * 5, OFFLINE, parser="none", parts=PARTS)
    assert list(model.heads) == ["polarities"]
    assert [labels.quads for labels in model.label(given)] == [one.labels.quads for one in given]


def test_a_warm_retrain_learns_a_new_category_and_keeps_the_others(learnt, monkeypatch):
    old = reviews(200, 0)
    monkeypatch.setitem(CATEGORIES, "wine", "DRINKS")
    warm = train([*old, *reviews(100, 4)], OFFLINE, parser="none", parts=PARTS, parent=learnt)
    test = [
        sentence(f"the [{thing}] was {{good|1+}} but the [soup] was {{bad|2-}}")
        for thing in ("wine", "host")
    ]
    found = [[quad.category for quad in labels.quads] for labels in warm.label(test)]
    assert (warm.record.warm_rounds, found) == (1, [["DRINKS", "FOOD"], ["SERVICE", "FOOD"]])


def test_doubt_about_a_polarity_moves_a_sentence_up_the_queue(learnt):
    class UnsureOfHosts:
        def assess(self, sentences, progress, parts):
            for one, found in zip(sentences, learnt.assess(sentences, parts=parts), strict=True):
                doubted = [replace(q, confidence=(1, 0.3, None)) for q in found.quads]
                yield replace(found, quads=tuple(doubted)) if one is pool[7] else found

    pool = [replace(one, labels=Labels()) for one in reviews(20, 6)]

    def first(parts):
        picks = rank(
            pool, UnsureOfHosts(), BOTH, strategy="mean-marginal", count=1, seed=0, parts=parts
        )
        return picks[0].index

    assert first(["links", "polarities"]) == 7 != first([])


def test_tuples_are_scored_whole_and_only_where_both_sides_have_the_parts():
    gold = sentence("the [soup] was {good|1+} and it is {lovely|+}").labels
    first, second = gold.quads
    found = Labels.from_quads(
        [replace(first, category="SERVICE"), replace(second, polarity="negative")]
    )
    scores = score_labels([gold, gold.only_parts([])], [found, found])
    assert (scores["TRIPLET"], scores["QUAD"]) == (Score(1, 2, 2), Score(0, 2, 2))


@pytest.mark.parametrize("seed", range(5))
def test_path_lengths_equal_those_of_a_walk_through_the_tree(seed):
    generator = random.Random(seed)
    tokens = [
        Token(2 * n, 2 * n + 1, "X", generator.randrange(n) if n else -1, "dep") for n in range(12)
    ]
    starts, ends = np.indices((12, 12)).reshape(2, -1)
    _, arcs = _paths(pack_tokens([Sentence("a " * 12, tokens=tuple(tokens))]), starts, ends)
    walks = [
        dependency_path(tokens, tokens[a][:2], tokens[b][:2])
        for a, b in zip(starts, ends, strict=True)
    ]
    assert arcs.tolist() == [len(walk) - 1 for walk in walks]


@pytest.mark.parametrize("features", [link_features, word_features])
def test_a_sentences_features_do_not_depend_on_its_neighbours(features):
    def of(sentences):
        tokens = pack_tokens(sentences)
        return features(
            Candidates.of(sentences, [s.labels.spans for s in sentences], tokens), tokens
        )

    lone = ["{bad|-}", "the [soup|=]", "nothing here", "[soup] {good|1+}"]
    sentences = [*map(sentence, lone), *reviews(6, 7), *map(sentence, lone)]
    assert np.array_equal(of(sentences), np.concatenate([of([one]) for one in sentences]))


def test_the_means_of_regions_equal_torchs():
    states = torch.randn(9, 6, generator=torch.Generator().manual_seed(0)).bfloat16()
    ranges, means = np.array([[0, 0], [0, 9], [3, 4], [5, 8]]), np.zeros((4, 6), np.float32)
    centre, scale = np.full(6, 0.5, np.float32), np.full(6, 2, np.float32)
    head._read_means(states.view(torch.int16).numpy(), ranges, centre, scale, means)
    expected = [(states[a:b].float().mean(0) - 0.5) * 2 if b else torch.zeros(6) for a, b in ranges]
    assert np.allclose(means, torch.stack(expected), atol=1e-5)


def test_a_quad_is_stated_only_if_all_its_parts_together_are_likely_enough():
    spans = [Span(0, 4, ASPECT, None, 0.9), Span(5, 8, OPINION, None, 0.5)]
    sure, unsure = (
        Quad((0, 4), (5, 8), None, sign, QuadConfidence(0.9, share))
        for sign, share in (("positive", 0.8), ("negative", 0.7))
    )
    assert worth_stating([sure, unsure], spans) == [sure]


def test_a_handful_of_examples_is_learnt_from_nothing():
    few = [sentence("the [soup] was {good|1+}"), sentence("the [soup] was {poor|1-}")]
    found = train(few * 3, replace(OFFLINE, fewest_texts=1), parser="none", parts=PARTS).label(few)
    assert [labels.quads for labels in found] == [one.labels.quads for one in few]
    assert all(labels.quads[0].confidence.polarity > 0.9 for labels in found)
