"""The test split's expected calibration error after training on a whole corpus.

python benchmarks/calibration.py DATA
"""

import argparse
from itertools import product
from pathlib import Path

from rncrf.active.learner import Learner
from rncrf.active.simulation import evaluate, gold_corpus
from rncrf.model.settings import PRESETS
from rncrf.papers.reproduce.materials import Materials


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--seeds", type=int, default=1)
    arguments = options.parse_args()
    materials = Materials(arguments.data, arguments.work, arguments.parser)

    for name, seed in product(("res14", "lap14"), range(arguments.seeds)):
        train, test = materials.split(name, "test")
        corpus = gold_corpus(train, test, materials.parser)
        learner = Learner(PRESETS["default"], corpus.parser, seed, cache=materials.out / "cache")
        model = learner.retrain(corpus.pool, development=range(len(corpus.pool)))
        _, before = evaluate(model.with_temperature(1), corpus, "from-nothing")
        _, after = evaluate(model, corpus, "from-nothing")
        print(
            f"{name}, seed {seed}: {before:.3f} unscaled, {after:.3f} at the fitted temperature "
            f"of {model.record.temperature:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
