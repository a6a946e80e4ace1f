"""Training WDEmb: both losses, block by block, on threads that share the vectors."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count
from typing import Final

import numpy as np
from threadpoolctl import threadpool_limits

from rncrf.errors import RncrfError
from rncrf.model.vectors import Vectors
from rncrf.papers.wdemb.composition import PathTable
from rncrf.papers.wdemb.corpus import Corpus, open_corpus
from rncrf.papers.wdemb.embeddings import Embeddings
from rncrf.papers.wdemb.examples import Examples
from rncrf.papers.wdemb.losses import descend_pairs, descend_triples
from rncrf.papers.wdemb.paths import Floats, PathModel
from rncrf.papers.wdemb.settings import MINIMUM_WORDS, NO_TREES, EmbeddingSettings, shortage
from rncrf.system.progress import Progress, silent
from rncrf.text.sentences import Sentence

# A block's gradient on the RNN is a sum over some 25,000 triples, and a step that long diverges.
_LONGEST_STEP_MOVE: Final = 0.05
_LONGEST_WEIGHTS_MOVE: Final = 0.1
_BLOCKS_A_ROUND: Final = 1024


@dataclass(frozen=True, slots=True)
class Tally:
    """The examples that were trained on, and their summed losses."""

    pairs: int = 0
    triples: int = 0
    pair_loss: float = 0.0
    triple_loss: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.pairs + other.pairs,
            self.triples + other.triples,
            self.pair_loss + other.pair_loss,
            self.triple_loss + other.triple_loss,
        )


def train_embeddings(
    sentences: Iterable[Sentence],
    settings: EmbeddingSettings,
    *,
    parser: str,
    progress: Progress = silent,
) -> Embeddings:
    """Learn from parsed sentences, which are read once and never held together."""
    with open_corpus(sentences, settings.minimum_count, progress) as corpus:
        return train_on_corpus(corpus, settings, parser=parser, progress=progress)


def train_on_corpus(
    corpus: Corpus, settings: EmbeddingSettings, *, parser: str, progress: Progress = silent
) -> Embeddings:
    _check_enough(corpus, settings)
    trainer = Trainer(corpus, settings)
    trainer.run(progress)
    if not (np.isfinite(trainer.words).all() and np.isfinite(trainer.paths.weights).all()):
        raise RncrfError("Training the embeddings diverged. Lower the learning rate.")
    return Embeddings(
        Vectors(corpus.words, trainer.words),
        trainer.paths,
        replace(settings, epochs=trainer.epochs),
        parser=parser,
        tokens=corpus.token_count,
    )


def _check_enough(corpus: Corpus, settings: EmbeddingSettings) -> None:
    if message := shortage(corpus.token_count, corpus.sentence_count):
        raise RncrfError(message)
    if not corpus.path_counts:
        raise RncrfError(NO_TREES)
    if len(corpus.words) < MINIMUM_WORDS:
        raise RncrfError(
            f"Only {len(corpus.words)} different words occur {settings.minimum_count} times or "
            f"more, and embeddings need {MINIMUM_WORDS}. Give more varied text, or lower the "
            "minimum count."
        )


class Trainer:
    """The vectors, and the loop that moves them."""

    def __init__(self, corpus: Corpus, settings: EmbeddingSettings) -> None:
        self._corpus = corpus
        self._settings = settings
        self.epochs = settings.epochs_for(corpus.token_count)
        self.table = PathTable(corpus.path_counts, 2 * len(corpus.relations))
        self._examples = Examples(corpus, self.table, settings)
        self._random = np.random.default_rng(settings.seed)
        self._of_thread = threading.local()

        size = settings.dimension
        self.words = self._uniform(0.5 / size, len(corpus.words), size)
        self._contexts = np.zeros_like(self.words)
        self.paths = PathModel(
            corpus.relations,
            vectors=self._uniform(size**-0.5, 2 * len(corpus.relations), size),
            weights=self._uniform((2 / size) ** 0.5, size, 2 * size),
        )

    def run(self, progress: Progress = silent) -> list[Tally]:
        """Train, and return one tally an epoch."""
        order = self._corpus.shuffled(self.epochs, self._random)
        tallies = [Tally()] * self.epochs
        # BLAS threads would only fight with ours.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(self._settings.threads) as threads:
            # A round at a time, since `map` holds a future for every block that it is given.
            for first in range(0, len(order), _BLOCKS_A_ROUND):
                blocks = order[first : first + _BLOCKS_A_ROUND]
                results = threads.map(self._learn, blocks, count(first))
                try:
                    for turn, tally in enumerate(results, first):
                        tallies[turn // len(self._corpus)] += tally
                        progress("Training embeddings", (turn + 1) / len(order))
                except BaseException:
                    threads.shutdown(cancel_futures=True)
                    raise
        return tallies

    @np.errstate(over="ignore", invalid="ignore")  # Divergence is reported once, at the end.
    def _learn(self, block: int, turn: int) -> Tally:
        decay = 1 - turn / (self.epochs * len(self._corpus))
        rate = np.float32(self._settings.learning_rate * decay)
        random = np.random.default_rng([self._settings.seed, turn])
        forest = self._corpus.block(block)

        pairs = self._examples.pairs(forest, random)
        pair_loss = descend_pairs(pairs, self.words, self._contexts, rate)

        triples = self._examples.triples(forest, random)
        steps, weights = self.paths.vectors, self.paths.weights
        if not hasattr(self._of_thread, "buffer"):
            self._of_thread.buffer = np.empty((2, len(self.table), len(weights)), np.float32)
        vectors, gradients = self._of_thread.buffer
        gradients.fill(0)
        self.table.compose(steps, weights, vectors)
        triple_loss = descend_triples(triples, self.words, vectors, gradients, rate)
        on_steps, on_weights = self.table.backpropagate(weights, vectors, gradients)
        steps -= _shortened(rate * on_steps, _LONGEST_STEP_MOVE * decay, axis=1)
        weights -= _shortened(rate * on_weights, _LONGEST_WEIGHTS_MOVE * decay, axis=None)
        return Tally(len(pairs.words), len(triples.paths), pair_loss, triple_loss)

    def _uniform(self, bound: float, *shape: int) -> Floats:
        return self._random.uniform(-bound, bound, shape).astype(np.float32)


def _shortened(move: Floats, longest: float, axis: int | None) -> Floats:
    length = np.linalg.norm(move, axis=axis, keepdims=True)
    shortened: Floats = move * (longest / np.maximum(length, longest))
    return shortened
