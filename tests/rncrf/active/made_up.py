"""Made-up reviews, and a model whose doubts the test decides."""

import random
import re
from dataclasses import replace

import numpy as np

from rncrf.model.assessment import Assessment
from rncrf.model.settings import PRESETS
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence, Token

QUICK = replace(
    PRESETS["offline"], composer="none", dimension=8, epochs=6, minimum_steps=24, fewest_texts=1
)

ASPECTS = ["soup", "bread", "waiter", "wine", "terrace", "menu", "coffee", "salad"]
OPINIONS = ["cold", "superb", "rude", "lovely", "bland", "cheap", "noisy", "fresh"]
FILLERS = ["today", "again", "frankly", "upstairs", "somehow", "yesterday", "too", "mostly", "here"]


def sentence(text, spans=(), covers=frozenset()):
    tokens = tuple(Token(*word.span()) for word in re.finditer(r"\w+|\S", text))
    return Sentence(text, tokens=tokens, labels=Labels(tuple(spans), frozenset(covers)))


def reviews(count, seed=0):
    """Distinct sentences with one aspect and one opinion each."""
    generator, found = random.Random(seed), {}
    while len(found) < count:
        aspect, opinion = generator.choice(ASPECTS), generator.choice(OPINIONS)
        rest = " ".join(generator.sample(FILLERS, generator.randint(1, 4)))
        text = f"The {aspect} was {opinion} {rest}."
        start = text.index(f" {opinion} ") + 1
        spans = Span(4, 4 + len(aspect), ASPECT), Span(start, start + len(opinion), OPINION)
        found[text] = replace(sentence(text, spans, BOTH), id=str(len(found)))
    return [replace(one, id=str(place)) for place, one in enumerate(found.values())]


class DoubtingModel:
    """Gives each word a chance of being an opinion, and finds an aspect in the first token."""

    def __init__(self, chance):
        self.chance = chance
        self.assessed = 0

    def assess(self, sentences, progress=None, parts=()):
        self.assessed += len(sentences)
        return [self._assess(one) for one in sentences]

    def _assess(self, one):
        marginals = np.zeros((len(one.tokens), 5), np.float32)
        marginals[:, 3] = [self.chance(word) for word in one.words]
        marginals[:, 0] = 1 - marginals[:, 3]
        first, last = one.tokens[0], one.tokens[-1]
        spans = Span(first.start, first.end, ASPECT), Span(last.start, last.end, OPINION)
        return Assessment(spans, marginals, float(np.log(marginals.max(axis=1)).sum()))
