"""A folder of simulated runs on one corpus, which can be interrupted, resumed and added to."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from operator import itemgetter
from pathlib import Path
from typing import Any, Final

from rncrf.active.learner import Learner
from rncrf.active.simulation import (
    CHECKPOINTS,
    GIVEN,
    Filled,
    GoldSentences,
    Mode,
    Point,
    Stop,
    evaluate,
    replay,
)
from rncrf.active.strategies import DEFAULT_STRATEGY, RANDOM, strategy_named
from rncrf.errors import RncrfError
from rncrf.metrics.scoring import Measure
from rncrf.system.result_files import load_result, store_result
from rncrf.text.labels import BOTH

DEFAULT_BATCH: Final = 100
MOST_SEEDS: Final = 20
SHARED_WITH_BASE: Final = 0.02
"""A base may know this share of the pool, which changes little."""
_QUEUE_VERSION: Final = 3
"""Runs of an earlier ranking or retraining stay on show, but are not resumed."""
_MANIFEST: Final = "study.json"


@dataclass(frozen=True, slots=True)
class Plan:
    """Which runs are wanted. Each labels `up_to` percent of the tokens, and of the sentences."""

    mode: Mode = "from-nothing"
    strategies: Sequence[str] = (RANDOM, DEFAULT_STRATEGY)
    seeds: int = 3
    up_to: int = 50
    calibrate: bool = False

    def __post_init__(self) -> None:
        if self.mode not in GIVEN:
            raise RncrfError(f'There is no mode "{self.mode}". Choose from {", ".join(GIVEN)}.')
        if not self.strategies:
            raise RncrfError("Choose at least one strategy to simulate.")
        for name in self.strategies:
            strategy_named(name)
        if not 1 <= self.seeds <= MOST_SEEDS:
            raise RncrfError(f"A simulation takes from 1 to {MOST_SEEDS} seeds, not {self.seeds}.")
        if not 1 <= self.up_to <= CHECKPOINTS[-1]:
            raise RncrfError(f"A simulation labels 1% to 100% of the tokens, not {self.up_to}%.")


@dataclass(frozen=True, slots=True)
class Run:
    mode: Mode
    strategy: str
    seed: int
    points: Sequence[Point]
    filled: Sequence[Filled] = ()


@dataclass(frozen=True, slots=True)
class Study:
    """The finished runs in a folder, and what they were run on."""

    folder: Path
    preset: str
    parser: str
    batch: int
    sentences: int
    tokens: int
    test_sentences: int
    runs: Sequence[Run]
    full_data: Mapping[int, Mapping[Mode, Mapping[Measure, float]]]
    """By seed, the F1 of a cold fit on the whole pool, decoded as in each mode."""
    base: str | None = None

    @property
    def description(self) -> str:
        return (
            f"A pool of {self.sentences:,} sentences ({self.tokens:,} tokens), scored on "
            f"{self.test_sentences:,} others; the {self.preset} preset, retrained after at most "
            f"{self.batch:,} labels, starting from {self.base or 'nothing'}."
        )

    def runs_of(self, mode: Mode) -> dict[str, list[Run]]:
        grouped: dict[str, list[Run]] = {}
        for run in self.runs:
            if run.mode == mode:
                grouped.setdefault(run.strategy, []).append(run)
        return grouped


def run_study(
    corpus: GoldSentences,
    learner: Learner,
    plan: Plan,
    root: Path,
    *,
    batch: int = DEFAULT_BATCH,
    base_name: str | None = None,
) -> Study:
    """Do the plan's runs that are not yet under `root`, and return all that are."""
    start = learner.base
    if start and (
        learnt := sum(start.has_learnt([*corpus.pool, *corpus.test]))
    ) > SHARED_WITH_BASE * len(corpus.pool):
        raise RncrfError(
            f"The base has learnt from {learnt:,} of these sentences, so a simulation would "
            "flatter it. Simulate with `--start-from none`."
        )
    corpus.asked(plan.mode)
    if batch < 1:
        raise RncrfError(f"A batch holds at least one sentence, not {batch}.")
    folder = root / _fingerprint(corpus, learner, batch)
    manifest = {
        "preset": learner.settings.preset,
        "parser": corpus.parser,
        "batch": batch,
        "sentences": len(corpus.pool),
        "tokens": corpus.tokens,
        "test_sentences": len(corpus.test),
        "base": base_name,
    }
    store_result(folder / _MANIFEST, manifest)

    wanted = list(product(range(plan.seeds), dict.fromkeys(plan.strategies)))
    for done, (seed, strategy) in enumerate(wanted):
        stage = f"{strategy_named(strategy).title}, seed {seed + 1} of {plan.seeds}"
        points: list[Point] = []

        def report(*_: object, done: int = done, stage: str = stage, so_far: Any = points) -> None:
            within = so_far[-1].percent / plan.up_to if so_far else 0
            learner.progress(stage, (done + within) / len(wanted))

        seeded = replace(learner, seed=seed, progress=report)
        if not (path := folder / f"full-{seed}.json").exists():
            f1 = _full_data(corpus, seeded)
            store_result(path, {"seed": seed, "f1": f1})
        path = folder / f"run-{plan.mode}-{strategy}-{seed}.json"
        stored = load_result(path, _run).points[-1] if path.exists() else None
        calibrated = stored is not None and stored.calibration_error is not None
        if stored and stored.percent >= plan.up_to and (calibrated or not plan.calibrate):
            continue
        up_to = max(plan.up_to, stored.percent if stored else 0)
        filled: list[Filled] = []
        for event in replay(
            corpus,
            seeded,
            mode=plan.mode,
            strategy=strategy,
            batch=batch,
            calibrate=plan.calibrate or calibrated,
        ):
            has_its_points = bool(points) and points[-1].percent >= up_to
            if isinstance(event, Filled):
                filled.append(event)
                if has_its_points and 100 * event.sentences >= up_to * len(corpus.pool):
                    break
            elif not has_its_points:
                points.append(event)
        store_result(path, asdict(Run(plan.mode, strategy, seed, points, filled)))
    return read_study(folder)


def read_study(folder: Path) -> Study:
    runs = [load_result(path, _run) for path in sorted(folder.glob("run-*.json"))]
    full_data = dict(
        load_result(path, itemgetter("seed", "f1")) for path in sorted(folder.glob("full-*.json"))
    )
    return load_result(
        folder / _MANIFEST, lambda values: Study(folder, **values, runs=runs, full_data=full_data)
    )


def study_folders(root: Path) -> list[Path]:
    """Return the studies under `root` that have a finished run, the latest first."""
    manifests = sorted(root.glob(f"*/{_MANIFEST}"), key=lambda path: -path.stat().st_mtime)
    return [path.parent for path in manifests if any(path.parent.glob("run-*.json"))]


def _full_data(corpus: GoldSentences, learner: Learner) -> dict[Mode, dict[Measure, float]]:
    model = learner.fit(corpus.pool)
    modes = [mode for mode, given in GIVEN.items() if corpus.labels == BOTH or not given]
    return {mode: evaluate(model, corpus, mode)[0] for mode in modes}


def _fingerprint(corpus: GoldSentences, learner: Learner, batch: int) -> str:
    """Name what makes runs comparable, so that changed labels never resume stale runs."""
    settings, base = learner.settings, learner.base
    digest = hashlib.sha256(json.dumps([settings.to_json(), corpus.parser, batch]).encode())
    digest.update(json.dumps([_QUEUE_VERSION, base and base.record.to_json()]).encode())
    for split in (corpus.pool, corpus.test):
        for sentence in split:
            spans = [span.identity for span in sentence.labels.spans]
            digest.update(json.dumps([sentence.text, sentence.tokens, spans]).encode())
            digest.update(repr(sentence.labels.quads).encode())
        digest.update(json.dumps(sorted(corpus.labels)).encode())
    return digest.hexdigest()[:16]


def _run(values: dict[str, Any]) -> Run:
    points = [
        Point(**{**point, "stop": point["stop"] and Stop(**point["stop"])})
        for point in values["points"]
    ]
    filled = [Filled(**each) for each in values.get("filled", ())]
    return Run(**{**values, "points": points, "filled": filled})
