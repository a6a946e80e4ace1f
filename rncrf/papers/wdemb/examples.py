"""Training examples from a block of the corpus, each with its negatives."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rncrf.papers.wdemb.composition import PathTable
from rncrf.papers.wdemb.corpus import RARE, Corpus
from rncrf.papers.wdemb.settings import MAX_HOPS, EmbeddingSettings
from rncrf.papers.wdemb.trees import Forest, Integers, walk
from rncrf.system.jit import jit

NO_NEGATIVE: Final = -1
_ATTEMPTS: Final = 8
"""Draws before a negative is given up: a window may hold nearly all of a tiny vocabulary."""


class Pairs(NamedTuple):
    """Words, their linear contexts, and (pairs, negatives) words from outside the window."""

    words: Integers
    contexts: Integers
    negatives: Integers


class Triples(NamedTuple):
    """Words, the path between them, and (triples, negatives) other paths with as many hops."""

    sources: Integers
    targets: Integers
    paths: Integers
    negatives: Integers


def noise_table(counts: NDArray[np.int64], size: int) -> Integers:
    """Return a table in which a uniform draw finds each index by its count to the power 3/4."""
    bounds = np.cumsum(counts**0.75)
    if not counts.any():
        return np.full(size, NO_NEGATIVE, np.int32)
    places = (np.arange(size) + 0.5) / size * bounds[-1]
    return np.asarray(np.searchsorted(bounds, places), np.int32)


class Examples:
    def __init__(self, corpus: Corpus, table: PathTable, settings: EmbeddingSettings) -> None:
        self._table = table
        self._settings = settings
        self._word_noise = noise_table(corpus.word_counts, 16 * len(corpus.words))
        self._path_noise = np.stack(
            [
                noise_table(table.counts * (table.hops == hops), 8 * len(table) + 1024)
                for hops in range(1, MAX_HOPS + 1)
            ]
        )

    def pairs(self, forest: Forest, random: np.random.Generator) -> Pairs:
        """As in word2vec, rare words are removed before the window is laid over a sentence."""
        known = forest.words != RARE
        words, sentences = forest.words[known], forest.sentences[known]
        places, window = np.arange(len(words)), self._settings.window
        starts = np.maximum(places - window, np.searchsorted(sentences, sentences, "left"))
        ends = np.minimum(places + window + 1, np.searchsorted(sentences, sentences, "right"))
        sizes = ends - starts - 1
        pairs = Pairs(
            np.repeat(words, sizes),
            np.empty(sizes.sum(), np.int32),
            np.full((sizes.sum(), self._settings.word_negatives), NO_NEGATIVE, np.int32),
        )
        window_of = np.full(len(self._word_noise) // 16, -1)
        _fill_pairs(words, starts, ends, window_of, self._word_noise, random, *pairs[1:])
        return pairs

    def triples(self, forest: Forest, random: np.random.Generator) -> Triples:
        walks = walk(forest)
        sources, targets = forest.words[walks.sources], forest.words[walks.targets]
        paths = self._table.rows_of(walks.steps)
        known = (sources != RARE) & (targets != RARE) & (paths != RARE)
        paths = paths[known]
        wanted = np.array(self._settings.path_negatives)
        negatives = np.full((len(paths), wanted.max()), NO_NEGATIVE, np.int32)
        _draw_paths(paths, self._table.hops, wanted, self._path_noise, random, negatives)
        return Triples(sources[known], targets[known], paths, negatives)


@jit(nogil=True)
def _fill_pairs(
    words: Integers,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    window_of: NDArray[np.int64],
    noise: Integers,
    random: np.random.Generator,
    contexts: Integers,
    negatives: Integers,
) -> None:
    """`window_of` notes, for each word of the vocabulary, the last window that held it."""
    pair = 0
    for place in range(len(words)):
        for other in range(starts[place], ends[place]):
            if other != place:
                window_of[words[other]] = place
        for other in range(starts[place], ends[place]):
            if other == place:
                continue
            contexts[pair] = words[other]
            for slot in range(negatives.shape[1]):
                for _ in range(_ATTEMPTS):
                    drawn = noise[int(random.random() * len(noise))]
                    if window_of[drawn] != place:
                        negatives[pair, slot] = drawn
                        break
            pair += 1


@jit(nogil=True)
def _draw_paths(
    paths: Integers,
    hops: Integers,
    wanted: NDArray[np.int64],
    noise: Integers,
    random: np.random.Generator,
    negatives: Integers,
) -> None:
    for triple in range(len(paths)):
        level = hops[paths[triple]] - 1
        for slot in range(wanted[level]):
            for _ in range(_ATTEMPTS):
                drawn = noise[level, int(random.random() * noise.shape[1])]
                if drawn != paths[triple]:
                    negatives[triple, slot] = drawn
                    break
