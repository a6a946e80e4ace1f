import random
from collections import Counter

import numpy as np
import pytest

from rncrf.errors import RncrfError
from rncrf.papers.wdemb.composition import PathTable
from rncrf.papers.wdemb.corpus import RARE, open_corpus
from rncrf.papers.wdemb.examples import NO_NEGATIVE, Examples, noise_table
from rncrf.papers.wdemb.paths import PathModel, Step, steps_of
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.papers.wdemb.trees import plant, walk
from tests.rncrf.papers.wdemb.reviews import reviews, tree

pytestmark = pytest.mark.slow

# waiter hangs from staff, and very and professional from waiter.
STAFF = tree("staff/0/root and/1/cc service/1/conj very/6/advmod professional/6/amod waiter/1/dep")


def paths_in(*sentences):
    words, relations = {}, {}
    forest = plant(sentences, words, relations)
    names, steps = list(words), steps_of(list(relations))
    return [
        (
            names[forest.words[source]],
            " ".join(str(steps[number - 1]) for number in row if number),
            names[forest.words[target]],
        )
        for source, target, row in zip(*walk(forest), strict=True)
    ]


def test_a_root_reaches_its_children_and_grandchildren():
    assert {found[1:] for found in paths_in(STAFF) if found[0] == "staff"} == {
        ("↓cc", "and"),
        ("↓conj", "service"),
        ("↓dep", "waiter"),
        ("↓dep ↓advmod", "very"),
        ("↓dep ↓amod", "professional"),
    }


def test_a_path_goes_up_to_the_common_head_and_then_down():
    assert ("service", "↑conj ↓dep ↓amod", "professional") in paths_in(STAFF)
    assert ("professional", "↑amod ↑dep ↓conj", "service") in paths_in(STAFF)
    assert ("very", "↑advmod ↓amod", "professional") in paths_in(STAFF)


def test_no_path_has_four_hops():
    chain = tree("a/0/root b/1/x c/2/y d/3/z e/4/x")
    assert [found[1:] for found in paths_in(chain) if found[0] == "a"] == [
        ("↓x", "b"),
        ("↓x ↓y", "c"),
        ("↓x ↓y ↓z", "d"),
    ]


def test_no_path_joins_two_roots_or_two_sentences():
    found = paths_in(tree("A/0/root b/1/x c/0/root"), tree("d/0/root"))
    assert found == [("a", "↓x", "b"), ("b", "↑x", "a")]


@pytest.mark.parametrize("seed", range(20))
def test_paths_agree_with_those_through_the_lowest_common_ancestor(seed):
    draw = random.Random(seed)
    heads = {node: draw.randrange(node) for node in range(1, draw.randint(2, 14))}
    sentence = tree(" ".join(f"w{node}/{head}/r{node}" for node, head in heads.items()))

    def ancestors(node):
        return [node, *ancestors(heads[node])] if node else []

    expected = []
    for source in heads:
        for target in heads:
            common = set(ancestors(source)) & set(ancestors(target))
            steps = [f"↑r{node}" for node in ancestors(source) if node not in common]
            steps += [f"↓r{node}" for node in ancestors(target)[::-1] if node not in common]
            if common and 1 <= len(steps) <= 3:
                expected.append((f"w{source}", " ".join(steps), f"w{target}"))
    assert sorted(paths_in(sentence)) == sorted(expected)


def test_composition_is_clipped_and_a_single_step_is_not():
    model = PathModel(("x",), np.array([[2.0], [-0.5]]), np.array([[0.75, 0.5]]))
    up, down = Step("x", up=True), Step("x", up=False)
    assert model.vector((up,)) == [2.0]
    assert model.vector((up, down)) == [1.0]  # 1.5 - 0.25, clipped
    assert model.vector((up, down, down)) == [0.5]
    assert model.vector((down, up)) == [0.625]
    with pytest.raises(RncrfError, match=r'no relation "y". They had x'):
        model.vector((Step("y", up=True),))


def test_words_are_lower_cased_and_the_rare_are_left_out_with_their_paths():
    text = [tree("Hot/2/amod soup/0/root")] * 2 + [tree("hot/2/nsubj tea/0/root")]
    with open_corpus(text, minimum_count=2) as corpus:
        assert corpus.words == ("hot", "soup")
        assert corpus.word_counts.tolist() == [3, 2]
        assert corpus.path_counts == {(1,): 2, (2,): 2}
        assert corpus.block(0).words.tolist() == [0, 1, 0, 1, 0, RARE]


def test_a_path_that_is_only_a_prefix_is_composed_but_not_trained_on():
    table = PathTable({(1,): 10, (1, 2, 2): 10}, step_count=2)
    assert table.paths == [(1,), (2,), (1, 2), (1, 2, 2)]
    steps = np.array([[1, 0, 0], [2, 0, 0], [1, 2, 0], [1, 2, 2], [2, 1, 2], [1, 1, 0]])
    assert table.rows_of(steps).tolist() == [0, RARE, RARE, 3, RARE, RARE]


def test_negatives_are_drawn_by_frequency_to_the_power_of_three_quarters():
    drawn = Counter(noise_table(np.array([81, 0, 16, 1]), 3600).tolist())
    assert drawn == {0: 2700, 2: 800, 3: 100}


def examples_of(corpus):
    table = PathTable(corpus.path_counts, 2 * len(corpus.relations))
    return table, Examples(corpus, table, EmbeddingSettings())


def test_a_path_has_5_3_or_2_negatives_with_as_many_hops():
    with open_corpus(reviews(300), minimum_count=1) as corpus:
        table, examples = examples_of(corpus)
        triples = examples.triples(corpus.block(0), np.random.default_rng(0))
    wanted = {1: 5, 2: 3, 3: 2}
    assert set(table.hops[triples.paths]) == set(wanted)
    for path, row in zip(triples.paths, triples.negatives, strict=True):
        negatives = row[row != NO_NEGATIVE]
        assert table.hops[negatives].tolist() == [table.hops[path]] * wanted[table.hops[path]]
        assert path not in negatives


def test_a_window_is_five_words_each_way_in_one_sentence_and_negatives_lie_outside_it():
    text = [
        tree(" ".join(f"w{sentence}.{place}/0/root" for place in range(8)))
        for sentence in range(40)
    ]
    with open_corpus(text, minimum_count=1) as corpus:
        pairs = examples_of(corpus)[1].pairs(corpus.block(0), np.random.default_rng(0))
    window = {
        (one, other)
        for one in range(320)
        for other in range(320)
        if one // 8 == other // 8 and 1 <= abs(one - other) <= 5
    }
    assert sorted(zip(pairs.words, pairs.contexts, strict=True)) == sorted(window)
    assert pairs.negatives.shape == (len(window), 5)
    assert NO_NEGATIVE not in pairs.negatives
    for word, negatives in zip(pairs.words, pairs.negatives, strict=True):
        assert window.isdisjoint((word, negative) for negative in negatives)
