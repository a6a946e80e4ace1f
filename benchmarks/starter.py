"""What the starter is worth: aspect / opinion F1 by the number of labels, and on real reviews.

    python -m benchmarks.starter DATA --parts labels edits [--split development]

Beside SemEval, DATA needs the files of `OTHERS`, and for `--parts stars` reviews/banks.csv.
"""

import argparse
import csv
import random
from collections import Counter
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
from rncrf.starter.build import both_views, corpus_and_copies, train_starter
from rncrf.starter.models import starter_folder
from rncrf.text.labels import LABELS
from rncrf.text.sentences import Sentence

OTHERS = {
    "hotels": "memd/hotel-{}.json",
    "beauty": "dmaste/beauty-{}.txt",
    "food": "oats/food-{}.txt",
}
KINDRED = {
    "res14": ("restaurants", "cafes", "takeaways", "groceries", "hotels", "holiday"),
    "lap14": ("computers", "software", "phones", "audio", "cameras", "video-games"),
    "hotels": ("restaurants", "cafes", "takeaways", "groceries", "hotels", "holiday"),
    "beauty": ("beauty", "health", "medicines"),
    "food": ("restaurants", "cafes", "takeaways", "groceries"),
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
        if name not in OTHERS:
            return self.materials.split(name, self.arguments.split)
        scored = "test" if self.arguments.split == "test" else "dev"
        pool, test = (
            self.materials.load_parser().parse(self._read(name, p)) for p in ("train", scored)
        )
        return pool, test

    def _read(self, name: str, part: str) -> list[Sentence]:
        path = self.arguments.data / OTHERS[name].format(part)
        if name == "beauty":
            # DMASTE is ASTE with the kind of product after it.
            lines = path.read_text(encoding="utf-8").splitlines()
            path = self.arguments.work / path.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(
                "\n".join(line.rpartition("####")[0] for line in lines), encoding="utf-8"
            )
        return rncrf.read(path)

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
        for seed in range(self.arguments.seeds if count != 0 else 1):
            model = fit(random.Random(seed).sample(pool, len(pool))[:count], seed)
            scores = score([one.labels for one in test], model.predict(test))
            runs.append([scores[label].f1 for label in LABELS])
        aspects, opinions = np.mean(runs, axis=0)
        labels = "all" if count is None else count
        print(f"{name:7}{labels:>5} {title:28}{aspects:.1f} / {opinions:.1f}", flush=True)

    def labels(self, name: str) -> None:
        for count in self.arguments.counts:
            self.row("the starter", name, self.fit_on(self.starter), count)
            if count:
                self.row("nothing", name, self.fit_on(None), count)

    def unseen(self, name: str) -> None:
        base = _rebuilt(self.arguments.preset, KINDRED[name], self.cache)
        for count in self.arguments.counts:
            self.row("a starter without its kind", name, self.fit_on(base), count)

    def stars(self) -> None:
        """How many signed mentions go against their review's stars, which the model never reads."""
        with (self.arguments.data / "reviews/banks.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        for stars, against in (("1", "positive"), ("5", "negative")):
            tagged = rncrf.tag([r["review"] for r in rows if r["rating"] == stars], self.starter)
            signs = Counter(str(quad.polarity) for one in tagged for quad in one.labels.quads)
            signed = signs["positive"] + signs["negative"]
            print(f"{stars} stars: {signs[against] / signed:.1%} of {signed} are {against}")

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


@cache
def _rebuilt(preset: str, left_out: tuple[str, ...], states: Path) -> Model:
    kept = [one for one in corpus_and_copies() if not one.columns["domain"].startswith(left_out)]
    spans_only = [replace(one, labels=one.labels.only_parts(())) for one in kept]
    return train_starter(both_views(spans_only), preset, cache=states)


def main() -> None:
    parts = ["labels", "edits", "unseen", "stars"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--preset", choices=["default", "fast", "offline"], default="default")
    options.add_argument("--parts", nargs="+", choices=parts, default=parts[:1])
    options.add_argument(
        "--corpora", nargs="+", choices=["res14", "lap14", *OTHERS], default=["res14", "lap14"]
    )
    options.add_argument("--split", choices=["test", "development"], default="test")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument(
        "--counts",
        nargs="+",
        type=lambda count: None if count == "all" else int(count),
        default=[0, 10, 20, 60, 150, None],
    )
    arguments = options.parse_args()
    bench = Bench(arguments)
    for part in arguments.parts:
        if part == "stars":
            bench.stars()
            continue
        for name in arguments.corpora:
            getattr(bench, part)(name)


if __name__ == "__main__":
    main()
