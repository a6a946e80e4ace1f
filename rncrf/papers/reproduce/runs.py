"""One system, trained once and scored, and its result on disk."""

import time
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from rncrf.metrics.scoring import Score, score_sentence
from rncrf.papers.reproduce.experiment import System, Trial
from rncrf.papers.reproduce.materials import Materials, Split
from rncrf.papers.reproduce.vector_choices import short_name, vectors_for
from rncrf.system.result_files import load_result, store_result
from rncrf.text.labels import LABELS, Label, Labels


@dataclass(frozen=True, slots=True)
class Run:
    """`path` is named after all that decides the result, so a run is done if it exists."""

    system: System
    dataset: str
    split: Split
    vectors: str | None
    seed: int
    path: Path

    def __str__(self) -> str:
        vectors = f" with {short_name(self.vectors)} vectors" if self.vectors else ""
        return f"{self.system.name} on {self.dataset}{vectors}, seed {self.seed}"


@dataclass(frozen=True, slots=True)
class Result:
    """A score for each test sentence, which is what a significance test needs."""

    scores: dict[Label, list[Score]]

    def f1(self, label: Label) -> float:
        return sum(self.scores[label], Score()).f1


def perform(materials: Materials, run: Run) -> None:
    """Train, tag and score, then store the result whole or not at all."""
    started = time.monotonic()
    system = run.system
    train, test = materials.split(run.dataset, run.split)
    trial = Trial(
        materials,
        run.dataset,
        train=[replace(sentence, labels=sentence.labels.only(system.labels)) for sentence in train],
        test=[replace(sentence, labels=Labels()) for sentence in test],
        seed=run.seed,
        vectors=run.vectors and vectors_for(materials, run.dataset, run.vectors),
    )
    predicted = system.tag(trial)
    pairs = list(zip(test, predicted, strict=True))
    stored = {
        "system": system.name,
        "recipe": system.recipe,
        "dataset": run.dataset,
        "split": run.split,
        "vectors": run.vectors and short_name(run.vectors),
        "seed": run.seed,
        "device": materials.device,
        "seconds": round(time.monotonic() - started, 1),
        "scores": {
            label: [astuple(score_sentence(gold.labels, spans, label)) for gold, spans in pairs]
            for label in LABELS
            if label in system.labels
        },
        "predictions": [[span.identity for span in spans] for spans in predicted],
    }
    store_result(run.path, stored)


def read_result(run: Run) -> Result | None:
    """Return the stored result, or None if the run has not been done."""
    return load_result(run.path, _result) if run.path.exists() else None


def _result(stored: dict[str, Any]) -> Result:
    scores = stored["scores"]
    return Result({label: [Score(*counts) for counts in scores[label]] for label in scores})
