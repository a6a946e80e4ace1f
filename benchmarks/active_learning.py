"""Learning curves of the query strategies, with the stopping advice and calibration along them.

    python benchmarks/active_learning.py DATA [--split development --strategies all --up-to 15]

Finished runs are kept in the work folder, so an interrupted benchmark goes on where it stopped.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

from rncrf.active.curves import Curve, in_words, mean_f1, summarise
from rncrf.active.learner import Learner
from rncrf.active.simulation import GIVEN, gold_corpus
from rncrf.active.stopping import NEXT_LABELS, gain_from_curve
from rncrf.active.strategies import DEFAULT_STRATEGY, RANDOM, STRATEGIES
from rncrf.active.study import DEFAULT_BATCH, Plan, Run, run_study
from rncrf.model.settings import PRESETS
from rncrf.model.tagger import Model
from rncrf.papers.reproduce.materials import Materials
from rncrf.starter.models import starter_folder


def gain_errors(runs: Sequence[Run], curve: Curve) -> list[float]:
    """Compare each run's expected gain with the mean curve's slope up to the next checkpoint."""
    errors = []
    for run in runs:
        seen = [(point.sentences, mean_f1(point.f1)) for point in run.points]
        for place, (now, later) in enumerate(zip(curve.points, curve.points[1:], strict=False)):
            if (expected := gain_from_curve(seen[: place + 1])) is not None:
                slope = (later.f1 - now.f1) / (later.sentences - now.sentences)
                errors.append(expected - NEXT_LABELS * slope)
    return errors


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--corpora", nargs="+", default=["res14", "lap14"])
    options.add_argument("--modes", nargs="+", choices=list(GIVEN), default=list(GIVEN))
    options.add_argument("--split", choices=["test", "development"], default="test")
    options.add_argument("--strategies", nargs="+", default=[DEFAULT_STRATEGY, RANDOM])
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--up-to", type=int, default=50, help="percent")
    options.add_argument("--batch", type=int, default=DEFAULT_BATCH, help="labels between retrains")
    options.add_argument("--calibrated-seeds", type=int, default=0, help="also measure the error")
    options.add_argument("--start-from", choices=["starter", "none"], default="starter")
    arguments = options.parse_args()
    materials = Materials(arguments.data, arguments.work, arguments.parser)
    cache = materials.out / "cache"
    base = Model.load(starter_folder("default"), cache) if arguments.start_from != "none" else None
    learner = Learner(PRESETS["default"], materials.parser, base=base, cache=cache)
    strategies = list(STRATEGIES) if "all" in arguments.strategies else arguments.strategies

    for name, mode in product(arguments.corpora, arguments.modes):
        train = materials.corpus(name, "train")
        test = materials.corpus(name, "test") if arguments.split == "test" else []
        corpus = gold_corpus(train, test, materials.parser)
        plans = []
        for strategy in strategies:
            plan = Plan(mode, [strategy], arguments.seeds, arguments.up_to)
            if strategy != RANDOM and arguments.calibrated_seeds:
                plans.append(replace(plan, seeds=arguments.calibrated_seeds, calibrate=True))
            plans.append(plan)
        for plan in plans:
            study = run_study(
                corpus,
                learner,
                plan,
                materials.out / "simulations",
                batch=arguments.batch,
                base_name="the starter" if base else None,
            )
        summary = summarise(study, mode)
        print(f"\n{name}, {arguments.split} split. {in_words(study, summary)}", flush=True)
        for curve in summary.curves:
            stops = ", ".join(
                f"{one.percent:.0f}% ({-one.cost:+.1f} F1, seed {one.seed})" for one in curve.stops
            )
            print(f"{curve.strategy} stops at: {stops or 'none'}")
            if errors := gain_errors(study.runs_of(mode)[curve.strategy], curve):
                size, bias = fmean(map(abs, errors)), fmean(errors)
                print(f"{curve.strategy} expected gain is off by {size:.2f} F1 (bias {bias:+.2f})")


if __name__ == "__main__":
    main()
