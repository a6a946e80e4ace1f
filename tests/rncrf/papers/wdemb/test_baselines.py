from dataclasses import replace

import numpy as np
import pytest
import torch

from rncrf.papers.wdemb.baselines.depemb import contexts_in, train_depemb
from rncrf.papers.wdemb.baselines.drnlm import TreeLanguageModel, train_drnlm
from rncrf.papers.wdemb.baselines.naive import AspectDictionary
from rncrf.papers.wdemb.corpus import open_corpus
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.text.labels import ASPECT, Labels, Span
from tests.rncrf.papers.wdemb.reviews import DISHES, MANNERS, PEOPLE, TASTES, tree

pytestmark = pytest.mark.slow


def flat(text, *extents):
    sentence = tree(" ".join(f"{word}/0/root" for word in text.split()))
    spans = tuple(Span(*extent, ASPECT) for extent in extents)
    return replace(sentence, labels=Labels(spans, frozenset({ASPECT})))


def test_the_dictionary_takes_the_longest_term_in_any_case():
    dictionary = AspectDictionary([flat("Wine list", (0, 9)), flat("wine", (0, 4))])
    [spans] = dictionary.predict([flat("WINE wine list list winery")])
    assert [span.extent for span in spans] == [(0, 4), (5, 14)]


@pytest.mark.parametrize(
    "sentence",
    ["pizza/0/root with/1/prep ham/2/pobj", "pizza/0/root with/3/case ham/1/nmod"],
)
def test_depemb_collapses_a_preposition_into_the_relation(sentence):
    text = [tree(sentence), tree(sentence.replace("with", "without")), tree(sentence)]
    with open_corpus(text, 1) as corpus:
        words, contexts = contexts_in(corpus.block(0), corpus)
    assert [corpus.words[word] for word in words] == ["ham", "pizza"] * 3
    assert len(set(contexts[:4])) == 4
    assert contexts[4:].tolist() == contexts[:2].tolist()


def test_drnlms_loss_is_that_of_each_word_given_its_unrolled_ancestors():
    text = [tree("a/2/x b/0/root c/4/y d/2/x e/3/y"), tree("b/0/root a/1/y")]
    with open_corpus(text, 1) as corpus:
        forest = corpus.block(0)
    model = TreeLanguageModel(len(corpus.words), len(corpus.relations), 8)
    words, relations = model.words.weight, model.relations.weight

    def state(token):
        if (head := forest.heads[token]) < 0:
            return torch.sigmoid(words[-1] + relations[0])
        given = words[forest.words[head]] + relations[forest.relations[token] + 1]
        return torch.sigmoid(given + model.recurrence(state(head)))

    scores = model.output.log_prob(torch.stack([state(token) for token in range(7)]))
    expected = -scores[range(7), forest.words.tolist()].mean()
    assert model(forest).item() == pytest.approx(expected.item(), rel=1e-5)


@pytest.mark.parametrize("train", [train_depemb, train_drnlm])
def test_a_baseline_tells_dishes_from_people_by_their_adjectives(train):
    text = [
        tree(f"{adjective}/2/amod {noun}/0/root")
        for nouns, adjectives in ((DISHES, TASTES), (PEOPLE, MANNERS))
        for noun in nouns
        for adjective in adjectives
    ]
    with open_corpus(text, 1) as corpus:
        vectors = train(corpus, EmbeddingSettings(dimension=16, minimum_count=1, epochs=60))
    nouns = vectors.matrix[[vectors.rows[word] for word in DISHES + PEOPLE]]
    nouns = nouns / np.linalg.norm(nouns, axis=1, keepdims=True)
    nearest = (nouns @ nouns.T - np.eye(30)).argmax(axis=1)
    assert (nearest // 15).tolist() == [0] * 15 + [1] * 15
