"""What the starter is worth: aspect / opinion F1 by the number of labels, and the first edits.

    python -m benchmarks.starter DATA --parts labels edits [--split development]

The hotels need MEMD-ABSA's files as DATA/memd/hotel-train.json and the like.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import rncrf
from rncrf.active.learner import Learner
from rncrf.active.ranking import EASED_IN
from rncrf.active.simulation import Point, gold_corpus, replay
from rncrf.active.strategies import DEFAULT_STRATEGY
from rncrf.metrics.scoring import score
from rncrf.model.settings import PRESETS
from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.papers.reproduce.materials import Materials
from rncrf.starter.build import both_views, train_starter
from rncrf.starter.models import starter_folder
from rncrf.starter.reading import read_corpus
from rncrf.text.labels import LABELS
from rncrf.text.sentences import Sentence

KINDRED = {
    "res14": ("restaurants", "cafes", "takeaways", "groceries", "hotels", "holiday"),
    "lap14": ("computers", "software", "phones", "audio", "cameras", "video-games"),
    "hotels": ("restaurants", "cafes", "takeaways", "groceries", "hotels", "holiday"),
}
"""The files of the corpus that are left out, to make each domain an unknown one."""
Fit = Callable[[Sequence[Sentence], int], Model]


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.settings = arguments, PRESETS[arguments.preset]
        self.materials = Materials(arguments.data, arguments.work, arguments.parser)
        self.cache = arguments.work / "cache"
        self.starter = Model.load(starter_folder(arguments.preset), self.cache)
        self.split = cache(self._split)

    def _split(self, name: str) -> tuple[list[Sentence], list[Sentence]]:
        if name != "hotels":
            return self.materials.split(name, self.arguments.split)
        scored = "test" if self.arguments.split == "test" else "dev"
        files = [self.arguments.data / f"memd/hotel-{part}.json" for part in ("train", scored)]
        pool, test = (self.materials.load_parser().parse(rncrf.read(path)) for path in files)
        return pool, test

    def fit_on(self, base: Model | None) -> Fit:
        def fit(labelled: Sequence[Sentence], seed: int) -> Model:
            if base and not labelled:
                return base
            parser = self.materials.parser
            return train(
                labelled, self.settings, parser=parser, seed=seed, base=base, cache=self.cache
            )

        return fit

    def row(self, title: str, name: str, fit: Fit, count: int | None) -> None:
        pool, test = self.split(name)
        runs = []
        for seed in range(self.arguments.seeds):
            model = fit(random.Random(seed).sample(pool, len(pool))[:count], seed)
            scores = score([one.labels for one in test], model.predict(test))
            runs.append([scores[label].f1 for label in LABELS])
        aspects, opinions = np.mean(runs, axis=0)
        labels = "all" if count is None else count
        print(f"{name:7}{labels:>5} {title:28}{aspects:.1f} / {opinions:.1f}", flush=True)

    def labels(self, name: str) -> None:
        for count in self.arguments.counts:
            self.row("the starter", name, self.fit_on(self.starter), count)
            if count != 0:
                self.row("nothing", name, self.fit_on(None), count)

    def mixing(self, name: str) -> None:
        """One fit from nothing on the corpus and the labels, which are shown ten times."""
        corpus = self.materials.load_parser().parse(list(read_corpus()))
        for count in filter(None, self.arguments.counts):
            self.row("the starter", name, self.fit_on(self.starter), count)
            self.row(
                "mixed",
                name,
                lambda own, seed: self.fit_on(None)([*corpus, *list(own) * 10], seed),
                count,
            )

    def unseen(self, name: str) -> None:
        base = self._rebuilt(KINDRED[name], 1)
        for count in self.arguments.counts:
            self.row("a starter without its kind", name, self.fit_on(base), count)

    def size(self, name: str) -> None:
        for one_in in (8, 4, 2):
            self.row(f"1/{one_in} of the corpus", name, self.fit_on(self._rebuilt((), one_in)), 0)

    def edits(self, name: str) -> None:
        pool, test = self.split(name)
        corpus = gold_corpus(pool, test, self.materials.parser)
        totals = np.zeros(2)
        for seed in range(self.arguments.seeds):
            *_, point = replay(
                corpus,
                Learner(self.settings, corpus.parser, seed, self.starter, self.cache),
                mode="from-nothing",
                strategy=DEFAULT_STRATEGY,
                batch=20,
                first=EASED_IN,
            )
            assert isinstance(point, Point)
            totals += (point.corrections, point.from_blank or 0)
        corrections, from_blank = totals / self.arguments.seeds
        print(f"{name:7} first {EASED_IN}: {corrections:.0f} edits, {from_blank:.0f} from blank")

    def _rebuilt(self, left_out: tuple[str, ...], one_in: int) -> Model:
        return _rebuilt(self.arguments.preset, left_out, one_in, self.cache)


@cache
def _rebuilt(preset: str, left_out: tuple[str, ...], one_in: int, states: Path) -> Model:
    kept = [one for one in read_corpus() if not one.columns["domain"].startswith(left_out)]
    spans_only = [replace(one, labels=one.labels.only_parts(())) for one in kept[::one_in]]
    return train_starter(both_views(spans_only), preset, cache=states)


def main() -> None:
    parts = ["labels", "edits", "mixing", "unseen", "size"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--preset", choices=["default", "offline"], default="default")
    options.add_argument("--parts", nargs="+", choices=parts, default=parts[:1])
    options.add_argument("--corpora", nargs="+", choices=list(KINDRED), default=["res14", "lap14"])
    options.add_argument("--split", choices=["test", "development"], default="test")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument(
        "--counts",
        nargs="+",
        type=lambda count: None if count == "all" else int(count),
        default=[0, 20, 60, 150, 600, None],
    )
    arguments = options.parse_args()
    bench = Bench(arguments)
    for part in arguments.parts:
        for name in arguments.corpora:
            getattr(bench, part)(name)


if __name__ == "__main__":
    main()
