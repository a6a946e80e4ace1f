"""How often an audit's interval holds the truth, and what a filled dataset is worth to a tagger.

    python -m benchmarks.audit DATA

The queue has a quarter of a SemEval training set checked, with the aspects given. Audits are then
drawn again and again from that one model's predictions.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rncrf.active.filling import Scope, fill_in, items
from rncrf.active.learner import Learner
from rncrf.active.simulation import gold_corpus, replay
from rncrf.active.strategies import DEFAULT_STRATEGY
from rncrf.active.study import DEFAULT_BATCH
from rncrf.metrics.audit import Errors, Evidence, estimate
from rncrf.metrics.scoring import score
from rncrf.model.settings import PRESETS
from rncrf.model.tagger import Model
from rncrf.papers.reproduce.materials import Materials
from rncrf.starter.models import starter_folder
from rncrf.text.labels import BOTH, OPINION
from rncrf.text.sentences import Sentence

CHECKED_SHARE = 0.25
CASES = (
    ("as it is", 100, 1, 0),
    ("as it is", 30, 1, 0),
    ("then 500 of the least sure", 100, 1, 500),
    ("a tenth of the errors", 100, 0.1, 0),
    ("a fiftieth of the errors", 100, 0.02, 0),
)
"""A title, the audit's size, the share of faulty sentences left so, and the labels after it."""


@dataclass(frozen=True)
class Watched(Learner):
    """Notes the last retrain's sentences and model."""

    last: list[tuple[Sequence[Sentence], Model]] = field(default_factory=list)

    def retrain(
        self,
        labelled: Sequence[Sentence],
        parent: Model | None = None,
        development: Sequence[int] = (),
    ) -> Model:
        model = super().retrain(labelled, parent, development)
        self.last[:] = [(labelled, model)]
        return model


def audits(
    errors: NDArray[np.int64],
    predicted: NDArray[np.int64],
    gold_items: int,
    size: int,
    later: int,
    trials: int,
) -> str:
    """The rows of `errors` and `predicted` are the filled sentences, the least sure first."""
    generator, rows = np.random.default_rng(0), []
    for _ in range(trials):
        sample = generator.choice(len(errors), size, replace=False)
        mended, left = np.split(np.setdiff1d(np.arange(len(errors)), sample), [later])
        wrong, missed = errors[left].sum(axis=0)
        hits = gold_items - missed
        evidence = Evidence(
            [Errors(*each) for each in errors[sample]],
            undrawn=len(errors) - size,
            items=hits + wrong,
            predicted=int(predicted[left].sum()),
            mended=Errors(*errors[mended].sum(axis=0)),
        )
        f1, truth = estimate(evidence).f1, 200 * hits / (2 * hits + wrong + missed)
        is_held, is_clean = f1.low <= truth <= f1.high, not errors[sample].any()
        rows.append((is_held, f1.high - f1.low, f1.value - truth, is_clean, is_held and is_clean))
    held, width, bias, clean, clean_and_held = np.mean(rows, axis=0)
    found = f"holds {held:.1%}, {width:.1f} wide, off by {bias:+.2f} on average"
    if clean:
        found += f"; {clean:.0%} find no error, and of those {clean_and_held / clean:.1%} hold"
    return found


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--corpora", nargs="+", default=["res14", "lap14"])
    options.add_argument("--trials", type=int, default=400)
    arguments = options.parse_args()
    materials = Materials(arguments.data, arguments.work, arguments.parser)
    cache = materials.out / "cache"
    starter = Model.load(starter_folder("default"), cache)

    for name in arguments.corpora:
        corpus = gold_corpus(*materials.split(name, "test"), materials.parser)
        learner = Watched(PRESETS["default"], corpus.parser, base=starter, cache=cache)
        first = int(CHECKED_SHARE * len(corpus.pool))
        for _ in replay(
            corpus,
            learner,
            mode="aspects-given",
            strategy=DEFAULT_STRATEGY,
            batch=DEFAULT_BATCH,
            calibrate=False,
            first=first,
        ):
            pass
        ((known, model),) = learner.last
        filled = fill_in(model, known, Scope(BOTH))
        unchecked = [index for index, one in enumerate(known) if one.labels.covers != BOTH]
        unchecked.sort(key=lambda i: sum((s.confidence or 1) - 1 for s in filled[i].spans))
        gold = [items(one.labels, OPINION) for one in corpus.pool]
        errors = np.array([Errors.between(items(filled[i], OPINION), gold[i]) for i in unchecked])
        predicted = np.array([len(filled[index].of(OPINION)) for index in unchecked])
        print(f"{name}: {1 - len(unchecked) / len(known):.0%} checked", flush=True)
        for title, size, faulty, later in CASES:
            kept = np.random.default_rng(1).random((len(errors), 1)) < faulty
            found = audits(
                errors * kept, predicted, sum(map(len, gold)), size, later, arguments.trials
            )
            print(f"  {size:3} sentences, {title}: {found}", flush=True)

        datasets = {
            "gold": corpus.pool,
            "filled": [replace(one, labels=new) for one, new in zip(known, filled, strict=True)],
            "checked alone": [one for one in known if one.labels.covers == BOTH],
        }
        for title, sentences in datasets.items():
            tagger = replace(learner, base=None).fit(sentences, parts=())
            scores = score([one.labels for one in corpus.test], tagger.predict(corpus.test))
            figures = " / ".join(f"{each.f1:.1f}" for each in scores.values())
            print(f"  a tagger trained on {title}: test F1 {figures}", flush=True)


if __name__ == "__main__":
    main()
