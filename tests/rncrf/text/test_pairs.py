import random
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import shortest_path

from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span, check_labels
from rncrf.text.pairs import dependency_path, propose_links
from rncrf.text.sentences import NO_HEAD, Sentence, Token
from rncrf.text.tags import TAGS, tags_to_spans


def tokens_of(words, heads):
    tokens, start = [], 0
    for word, head in zip(words, heads, strict=True):
        tokens.append(Token(start, start + len(word), head=head, relation="dep"))
        start += len(word) + 1
    return tuple(tokens)


def sentence_of(text, heads, aspects, opinions):
    tokens = tokens_of(text.split(), heads)
    labelled = sorted([(i, ASPECT) for i in aspects] + [(i, OPINION) for i in opinions])
    spans = tuple(Span(tokens[i].start, tokens[i].end, label) for i, label in labelled)
    return Sentence(text, tokens=tokens, labels=Labels(spans, BOTH))


def random_sentence(rng):
    """A forest of one-letter words, with random spans."""
    order = rng.sample(range(size := rng.randint(2, 16)), size)
    heads = [NO_HEAD] * size
    for place, index in enumerate(order[1:], 1):
        heads[index] = rng.choice(order[:place]) if rng.random() < 0.9 else NO_HEAD
    tokens = tokens_of("w" * size, heads)
    spans = tags_to_spans(tokens, rng.choices(range(len(TAGS)), k=size))
    return Sentence(" ".join("w" * size), tokens=tokens, labels=Labels(spans, BOTH))


def proposed(sentence):
    return [
        (sentence.text[slice(*link.aspect)], sentence.text[slice(*link.opinion)])
        for link in propose_links(sentence)
    ]


def test_the_tree_outweighs_the_order_of_words():
    sentence = sentence_of(
        "soup of the day cold bread really stale", [4, 3, 3, 0, -1, 7, 7, 4], [0, 5], [4, 7]
    )
    assert proposed(sentence) == [("soup", "cold"), ("bread", "stale")]


def test_without_a_tree_the_nearest_words_are_linked():
    sentence = sentence_of("hot tea and stale cake", [NO_HEAD] * 5, [1, 4], [0, 3])
    assert proposed(sentence) == [("tea", "hot"), ("cake", "stale")]


def test_an_opinion_with_no_aspect_has_no_link():
    assert proposed(sentence_of("simply lovely", [1, -1], [], [1])) == []


def test_a_link_takes_the_polarity_of_its_opinion_or_else_of_its_aspect():
    sentence = sentence_of("hot weak tea", [2, 2, -1], [2], [0, 1])
    hot, weak, tea = sentence.labels.spans
    spans = (replace(hot, polarity="positive"), weak, replace(tea, polarity="negative"))
    links = propose_links(replace(sentence, labels=Labels(spans, BOTH)))
    assert [link.polarity for link in links] == ["positive", "negative"]


def test_every_span_gets_a_partner_and_no_link_can_be_spared():
    rng = random.Random(0)
    for sentence in (random_sentence(rng) for _ in range(300)):
        labels, links = sentence.labels, propose_links(sentence)
        check_labels(sentence.text, labels.with_links(links))
        ends = [end for link in links for end in (link.aspect, link.opinion)]
        if labels.of(ASPECT) and labels.of(OPINION):
            assert set(ends) == {span.extent for span in labels.spans}
        assert all(1 in (ends.count(link.aspect), ends.count(link.opinion)) for link in links)


def test_the_path_follows_arcs_and_is_as_short_as_a_graph_search_finds():
    rng = random.Random(1)
    for sentence in (random_sentence(rng) for _ in range(100)):
        tokens = sentence.tokens
        arcs = np.zeros((len(tokens), len(tokens)))
        for index, token in enumerate(tokens):
            if token.head != NO_HEAD:
                arcs[index, token.head] = arcs[token.head, index] = 1
        last = len(tokens) - 1
        path = dependency_path(tokens, (0, 3), (2 * last, 2 * last + 1))
        shortest = shortest_path(arcs)[:2, last].min()
        assert len(path) == (0 if np.isinf(shortest) else shortest + 1)
        assert not path or (path[0] in (0, 1) and path[-1] == last)
        assert arcs[path[:-1], path[1:]].all()
