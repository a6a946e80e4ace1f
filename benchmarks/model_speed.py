"""Time the RNCRF beside CRFsuite and beside plain recursion, on res14-train and one core.

    python benchmarks/model_speed.py DATA [--parts fit pool paper drift]

The two sides of each ratio take turns, and times are medians of CPU seconds.
"""

import argparse
import random
import resource
import time
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

import numpy as np
import pycrfsuite
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

from rncrf.active.ranking import rank
from rncrf.active.strategies import DEFAULT_STRATEGY
from rncrf.metrics.scoring import score
from rncrf.model.compiled import floats
from rncrf.model.encoders.frozen import FrozenEncoder
from rncrf.model.features.examples import Examples, make_examples
from rncrf.model.features.tokens import pack_tokens
from rncrf.model.network.crf import Taggings, mask_of
from rncrf.model.settings import PRESETS, Settings
from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.papers.reproduce import templates
from rncrf.papers.reproduce.crf_features import CrfSettings, features_of
from rncrf.papers.reproduce.materials import Materials
from rncrf.starter.models import starter_folder
from rncrf.text.labels import BOTH, Labels
from rncrf.text.sentences import NO_HEAD, Sentence
from rncrf.text.tags import TAGS, spans_to_tags
from tests.rncrf.papers.reproduce import crfsuite

DEFAULT = PRESETS["default"]
PAPER_EPOCH = replace(
    PRESETS["paper"], pretraining_epochs=0, epochs=1, minimum_steps=0, gradient_limit=0
)
"""One pass of plain SGD, as `Recursive` makes."""
FEATURES = (
    templates.words_in_window,
    templates.affixes,
    templates.pos_in_window,
    templates.dependencies,
)
NEW_LABELS, ROUNDS, POOL, CHUNK = 20, 30, 3000, 250


def seconds(repeats: int, *works: Callable[[], object]) -> list[float]:
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, taken in zip(works, times, strict=True):
            start = time.process_time()
            work()
            taken.append(time.process_time() - start)
    return [median(taken) for taken in times]


class Benchmark:
    def __init__(self, materials: Materials, repeats: int) -> None:
        self.materials, self.repeats = materials, repeats
        self.sentences = materials.corpus("res14", "train")
        self.pool = [replace(sentence, labels=Labels()) for sentence in self.sentences[:POOL]]
        self.trainer = crfsuite.prepare_trainer(self.sentences, FEATURES, CrfSettings())
        # Compiles the kernels and fills the caches.
        self.train(self.sentences[:50]).assess(self.sentences)

    def train(
        self,
        sentences: Sequence[Sentence],
        settings: Settings = DEFAULT,
        parent: Model | None = None,
        seed: int = 0,
        base: Model | None = None,
    ) -> Model:
        parser, cache = self.materials.parser, self.materials.out / "cache"
        return train(
            sentences, settings, parser=parser, seed=seed, parent=parent, base=base, cache=cache
        )

    def fit(self) -> None:
        """A cold fit, and a warm round on the starter. CRFsuite's features are made beforehand."""
        sentences, trainer = self.sentences, self.trainer
        starter = Model.load(starter_folder("default"))
        parent = self.train(sentences[:-NEW_LABELS], base=starter)

        def warm_round() -> None:
            model = self.train(sentences, parent=parent, base=starter)
            rank(self.pool, model, BOTH, strategy=DEFAULT_STRATEGY, count=200, seed=0)

        peer, cold, warm = seconds(
            self.repeats, lambda: crfsuite.fit(trainer), lambda: self.train(sentences), warm_round
        )
        print(f"CRFsuite fit {peer:.2f} s")
        print(f"cold fit {cold:.2f} s: {cold / peer:.2f} x CRFsuite's fit")
        print(f"warm retrain and ranking {warm:.2f} s: {warm / peer:.2f} x CRFsuite's fit")

    def pool_pass(self) -> None:
        """Viterbi and marginals, from each side's cached features and from parsed sentences."""
        model = self.train(self.sentences)
        crf = crfsuite.FeatureCrf(crfsuite.fit(self.trainer), FEATURES)
        items = [pycrfsuite.ItemSequence(features_of(s, FEATURES)) for s in self.pool]
        chunks = [self._examples(model, self.pool[i : i + CHUNK]) for i in range(0, POOL, CHUNK)]
        transitions = floats(model.network.decoder.transitions())

        @torch.no_grad()
        def decode() -> None:
            for chunk in chunks:
                masks = np.full(len(chunk.rows), mask_of(BOTH), np.uint8)
                taggings = Taggings(floats(model.network(chunk)), transitions, masks, chunk.offsets)
                taggings.best()
                taggings.marginals()

        def decode_with_crfsuite(sequences: Iterable[Sized]) -> None:
            marginal = crf.tagger.marginal
            for sequence in sequences:
                crf.tagger.tag(sequence)
                _ = [[marginal(tag, place) for tag in TAGS] for place in range(len(sequence))]

        cached, peer_cached, whole, peer_whole = seconds(
            3 * self.repeats,
            decode,
            lambda: decode_with_crfsuite(items),
            lambda: model.assess(self.pool),
            lambda: decode_with_crfsuite(features_of(s, FEATURES) for s in self.pool),
        )
        for start, ours, peer in ("features", cached, peer_cached), ("trees", whole, peer_whole):
            print(
                f"Viterbi and marginals from cached {start}: {POOL / ours:,.0f} sentences/s, "
                f"{peer / ours:.2f} x CRFsuite ({POOL / peer:,.0f}/s)"
            )

    def _examples(self, model: Model, sentences: Sequence[Sentence]) -> Examples:
        assert isinstance(model.encoder, FrozenEncoder)
        tokens = pack_tokens(sentences)
        states = model.encoder.states(sentences, tokens, model.cache)
        return make_examples(sentences, tokens, model.vocabularies, DEFAULT, states)

    def paper(self) -> None:
        """One epoch at d = 300, without the set-up, at the batch size of each of the two stages.

        The slower two are timed on every tenth sentence, and scaled.
        """
        settings = PAPER_EPOCH
        sample = self.sentences[::10]
        scale = sum(len(s.tokens) for s in self.sentences) / sum(len(s.tokens) for s in sample)
        recursive = Recursive(self.sentences, settings)

        def epoch(sentences: Sequence[Sentence], size: int) -> float:
            steps: list[float] = []
            train(
                sentences,
                replace(settings, batch_size=size),
                parser=self.materials.parser,
                progress=lambda stage, share: steps.append(time.process_time()),
            )
            return time.process_time() - steps[0]

        batch = settings.pretraining_batch_size
        turns = [
            (
                epoch(self.sentences, batch),
                scale * epoch(sample, 1),
                scale * seconds(1, lambda: recursive.epoch(sample))[0],
            )
            for _ in range(self.repeats)
        ]
        batched, single, peer = map(median, zip(*turns, strict=True))
        print(f"paper epoch by recursion {peer:.1f} s")
        for size, ours in (batch, batched), (1, single):
            print(f"paper epoch in batches of {size}: {ours:.2f} s, {peer / ours:.1f} x as fast")

    def drift(self) -> None:
        """Test F1 after thirty warm rounds in a row, against a cold fit on the same labels."""
        test = self.materials.corpus("res14", "test")
        results: dict[str, list[list[float]]] = {"warm": [], "cold": []}
        for seed in range(self.repeats):
            order = random.Random(seed).sample(self.sentences, len(self.sentences))
            first = len(order) - ROUNDS * NEW_LABELS
            model = self.train(order[:first], seed=seed)
            for end in range(first + NEW_LABELS, len(order) + 1, NEW_LABELS):
                model = self.train(order[:end], parent=model, seed=seed * len(order) + end)
            for kind, final in ("warm", model), ("cold", self.train(order, seed=seed)):
                scores = score([sentence.labels for sentence in test], final.predict(test))
                results[kind].append([each.f1 for each in scores.values()])
        for kind, runs in results.items():
            figures = " / ".join(f"{mean(label):.2f}" for label in zip(*runs, strict=True))
            print(f"{kind}: aspect / opinion F1 {figures}, mean of {len(runs)} seeds")


class Recursive:
    """The paper's model as one would first write it: a call a token, and autograd."""

    def __init__(self, sentences: Sequence[Sentence], settings: Settings) -> None:
        def weights(*shape: int) -> Tensor:
            return torch.empty(shape).uniform_(-0.1, 0.1).requires_grad_()

        size, self.settings = settings.dimension, settings
        words = {word.lower() for sentence in sentences for word in sentence.words}
        relations = {token.relation for sentence in sentences for token in sentence.tokens}
        self.vectors = {word: weights(size) for word in words}
        self.matrices = {relation: weights(size, size) for relation in relations}
        self.word_matrix, self.bias = weights(size, size), weights(size)
        self.window = weights(settings.window * size, len(TAGS))
        self.transitions = weights(len(TAGS), len(TAGS))

    def epoch(self, sentences: Sequence[Sentence]) -> None:
        for sentence in sentences:
            self._loss(sentence).backward()
            touched = [self.word_matrix, self.bias, self.window, self.transitions]
            touched += [self.vectors[word.lower()] for word in sentence.words]
            touched += [self.matrices[token.relation] for token in sentence.tokens]
            with torch.no_grad():
                for weights in touched:
                    if weights.grad is not None:
                        weights.sub_(weights.grad, alpha=self.settings.learning_rate / 25)
                        weights.grad = None

    def _loss(self, sentence: Sentence) -> Tensor:
        tokens, words = sentence.tokens, sentence.words
        states: dict[int, Tensor] = {}

        def visit(node: int) -> Tensor:
            total = self.word_matrix @ self.vectors[words[node].lower()] + self.bias
            for child, token in enumerate(tokens):
                if token.head == node:
                    total = total + self.matrices[token.relation] @ visit(child)
            states[node] = total.tanh()
            return states[node]

        for node, token in enumerate(tokens):
            if token.head == NO_HEAD:
                visit(node)
        margin = [torch.zeros(self.settings.dimension)] * (self.settings.window // 2)
        padded = torch.stack(margin + [states[node] for node in range(len(tokens))] + margin)
        emissions = padded.unfold(0, self.settings.window, 1).flatten(1) @ self.window
        tags = torch.tensor(spans_to_tags(tokens, sentence.labels.spans).tags)
        gold = (
            emissions.gather(1, tags[:, None]).sum() + self.transitions[tags[:-1], tags[1:]].sum()
        )
        forward = emissions[0]
        for scores in emissions[1:]:
            forward = (forward[:, None] + self.transitions).logsumexp(0) + scores
        return forward.logsumexp(0) - gold


def main() -> None:
    parts = {
        "fit": Benchmark.fit,
        "pool": Benchmark.pool_pass,
        "paper": Benchmark.paper,
        "drift": Benchmark.drift,
    }
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options.add_argument("--repeats", type=int, default=3)
    arguments = options.parse_args()
    torch.set_num_threads(1)
    materials = Materials(arguments.data, arguments.work, arguments.parser)
    benchmark = Benchmark(materials, arguments.repeats)
    with threadpool_limits(1):
        for part in arguments.parts:
            parts[part](benchmark)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"  peak memory so far {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
