"""A parsed corpus, counted once and then streamed from a temporary file."""

import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import IO, Final

import numpy as np

from rncrf.papers.wdemb.trees import Forest, Integers, Walks, plant, walk
from rncrf.system.progress import Progress, silent
from rncrf.text.sentences import Sentence

BLOCK_TOKENS: Final = 4096
RARE: Final = -1
"""The number of a word or path that was seen too seldom to be learnt."""

_BITS_PER_STEP: Final = 21


class Corpus:
    """Blocks of sentences on disk, and the words and paths that they use often enough.

    `words` is most frequent first. `path_counts` is keyed by steps, numbered as in `Walks`.
    """

    def __init__(
        self, sentences: Iterable[Sentence], file: IO[bytes], minimum_count: int, progress: Progress
    ) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._offsets: list[int] = []
        self.sentence_count = 0
        self.token_count = 0

        words: dict[str, int] = {}
        relations: dict[str, int] = {}
        word_counts: Counter[int] = Counter()
        path_counts: Counter[int] = Counter()
        for block in _blocks(sentences):
            forest = plant(block, words, relations)
            self._offsets.append(file.tell())
            np.save(file, np.stack(forest))
            word_counts.update(forest.words.tolist())
            keys, counts = np.unique(_path_keys(walk(forest)), return_counts=True)
            path_counts.update(dict(zip(keys.tolist(), counts.tolist(), strict=True)))
            self.sentence_count += len(block)
            self.token_count += len(forest.words)
            progress(f"Read {self.token_count:,} tokens", None)

        kept = [word for word, count in word_counts.most_common() if count >= minimum_count]
        spellings = list(words)
        self.words = tuple(spellings[word] for word in kept)
        self.word_counts = np.array([word_counts[word] for word in kept], np.int64)
        self.relations = tuple(relations)
        self.path_counts = {
            _steps_of(key): count for key, count in path_counts.items() if count >= minimum_count
        }
        self._ranks: Integers = np.full(len(words), RARE, np.int32)
        self._ranks[kept] = np.arange(len(kept))

    def __len__(self) -> int:
        return len(self._offsets)

    def shuffled(self, epochs: int, random: np.random.Generator) -> list[int]:
        """Return the number of every block once an epoch, in a new order each time."""
        return [int(block) for _ in range(epochs) for block in random.permutation(len(self))]

    def block(self, number: int) -> Forest:
        """Read one block, from any thread. Its words index `words`, or are `RARE`."""
        with self._lock:
            self._file.seek(self._offsets[number])
            forest = Forest(*np.load(self._file))
        return forest._replace(words=self._ranks[forest.words])

    def frequent_words(self) -> Iterator[list[str]]:
        """Yield each sentence's words without the rare ones, as word2vec would see them."""
        for forest in map(self.block, range(len(self))):
            pairs = zip(forest.sentences.tolist(), forest.words.tolist(), strict=True)
            for _, sentence in groupby(pairs, itemgetter(0)):
                yield [self.words[word] for _, word in sentence if word != RARE]


@contextmanager
def open_corpus(
    sentences: Iterable[Sentence], minimum_count: int, progress: Progress = silent
) -> Iterator[Corpus]:
    """Read the sentences once. The file takes 16 bytes a token, and is gone afterwards."""
    with tempfile.TemporaryFile() as file:
        yield Corpus(sentences, file, minimum_count, progress)


def _blocks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    block: list[Sentence] = []
    size = 0
    for sentence in sentences:
        block.append(sentence)
        size += len(sentence.tokens)
        if size >= BLOCK_TOKENS:
            yield block
            block, size = [], 0
    if size:
        yield block


def _path_keys(walks: Walks) -> np.ndarray:
    """Pack each walk's steps into one integer, which numpy counts far faster than rows."""
    places = 1 << _BITS_PER_STEP * np.arange(walks.steps.shape[1], dtype=np.int64)
    return walks.steps @ places


def _steps_of(key: int) -> tuple[int, ...]:
    steps = []
    while key:
        key, step = divmod(key, 1 << _BITS_PER_STEP)
        steps.append(step)
    return tuple(steps)
