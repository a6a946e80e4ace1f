"""DepEmb (Levy and Goldberg 2014): skip-gram whose contexts are a neighbour and its relation."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from rncrf.model.vectors import Vectors
from rncrf.papers.wdemb.corpus import RARE, Corpus
from rncrf.papers.wdemb.examples import Pairs, noise_table
from rncrf.papers.wdemb.paths import Floats
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.papers.wdemb.trees import Forest, Integers
from rncrf.system.jit import jit
from rncrf.system.progress import Progress, silent
from rncrf.text.sentences import NO_HEAD

_LEARNING_RATE = 0.025


def train_depemb(
    corpus: Corpus, settings: EmbeddingSettings, progress: Progress = silent
) -> Vectors:
    """Take the dimension, negatives, minimum count, epochs and seed from `settings`."""
    seen: Counter[int] = Counter()
    for block in range(len(corpus)):
        seen.update(contexts_in(corpus.block(block), corpus)[1].tolist())
    keys = np.array(sorted(key for key, count in seen.items() if count >= settings.minimum_count))
    noise = noise_table(np.array([seen[key] for key in keys.tolist()]), 16 * len(keys))

    random = np.random.default_rng(settings.seed)
    size = settings.dimension
    words = random.uniform(-0.5 / size, 0.5 / size, (len(corpus.words), size)).astype(np.float32)
    contexts = np.zeros((len(keys), size), np.float32)
    order = corpus.shuffled(settings.epochs_for(corpus.token_count), random)
    for turn, block in enumerate(order):
        progress("Training DepEmb", turn / len(order))
        centres, found = contexts_in(corpus.block(block), corpus)
        rows = np.searchsorted(keys, found).clip(max=len(keys) - 1).astype(np.int32)
        frequent = keys[rows] == found
        negatives = random.choice(noise, (frequent.sum(), settings.word_negatives))
        rate = np.float32(_LEARNING_RATE * (1 - turn / len(order)))
        descend_logistic(Pairs(centres[frequent], rows[frequent], negatives), words, contexts, rate)
    return Vectors(corpus.words, words)


def contexts_in(forest: Forest, corpus: Corpus) -> tuple[Integers, NDArray[np.int64]]:
    """Return words, and for each a number that stands for (neighbour, relation, direction).

    A preposition is collapsed into the relation, so `pizza with ham` joins `pizza` and `ham` by
    `with`, both in spaCy's trees (`pobj`) and in Universal Dependencies (`case`).
    """
    words, heads = forest.words, forest.heads.copy()
    relations = forest.relations.astype(np.int64)
    names = np.where(heads != NO_HEAD, np.array(corpus.relations)[relations], "")

    objects = np.flatnonzero(names == "pobj")
    prepositions = forest.heads[objects]
    relations[objects] = len(corpus.relations) + 1 + words[prepositions]
    heads[objects], heads[prepositions] = forest.heads[prepositions], NO_HEAD

    markers = np.flatnonzero(names == "case")
    relations[forest.heads[markers]] = len(corpus.relations) + 1 + words[markers]
    heads[markers] = NO_HEAD

    kept = (heads != NO_HEAD) & (words != RARE) & (words[heads] != RARE)
    below, above, relations = words[kept], words[heads[kept]], relations[kept]
    up = 2 * relations * len(corpus.words) + above
    down = (2 * relations + 1) * len(corpus.words) + below
    return np.column_stack([below, above]).ravel(), np.column_stack([up, down]).ravel()


@jit(fastmath=True)
def descend_logistic(pairs: Pairs, words: Floats, contexts: Floats, rate: np.float32) -> None:
    """Descend `-log sigmoid(w·c) - sum log sigmoid(-w·c')`."""
    centres, positives, negatives = pairs
    axes = range(words.shape[1])
    step = np.zeros(words.shape[1], words.dtype)
    for pair in range(len(centres)):
        word = centres[pair]
        for slot in range(-1, negatives.shape[1]):
            context = positives[pair] if slot < 0 else negatives[pair, slot]
            if slot >= 0 and context == positives[pair]:
                continue
            score = np.float32(0)
            for axis in axes:
                score += words[word, axis] * contexts[context, axis]
            error = np.float32(rate * ((slot < 0) - 0.5 - 0.5 * np.tanh(score / 2)))
            for axis in axes:
                step[axis] += error * contexts[context, axis]
                contexts[context, axis] += error * words[word, axis]
        for axis in axes:
            words[word, axis] += step[axis]
            step[axis] = 0
