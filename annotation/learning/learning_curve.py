"""Where a project stands: its learning curve, its pace, its calibration, and whether to stop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any, Final

from annotation.accounts.roles import require_researcher
from annotation.learning.encoding import is_at_hand
from annotation.learning.forecasting import Prospect, read_prospect
from annotation.workspace import Workspace
from db import projects
from db.labels.progress import Pace, fixed_sample, pace
from db.learning import models
from db.records import Counts, ModelVersion, Person
from db.texts import sentences
from rncrf.active.bootstrap import f1_interval
from rncrf.active.calibration import Bin, outcomes, reliability
from rncrf.active.ranking import MAXIMUM_CANDIDATES
from rncrf.active.stopping import (
    SAMPLE_SIZE,
    Snapshot,
    Stability,
    gain_from_curve,
    snapshot_of,
    stability,
)
from rncrf.metrics.scoring import Measure, Score, sentence_scores
from rncrf.system.progress import Progress
from rncrf.text.labels import BOTH, LABELS, Label, Labels
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

FIGURES_KEY: Final = "progress"
FIGURES_VERSION: Final = 1
LONGEST_SECONDS: Final = 180


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """One model's test F1 for one label, decoded from the text alone, with its 95% interval."""

    version: int
    label: Measure
    labelled: int
    f1: float
    low: float
    high: float
    test_sentences: int


@dataclass(frozen=True, slots=True)
class Standing:
    train: Counts
    test: Counts
    pace: Pace
    own_pace: Pace | None
    prospect: Prospect | None
    collecting: Sequence[Label]
    """The labels that the advice is about: those that training sentences still lack."""
    curve: Sequence[CurvePoint]
    stabilities: Sequence[Stability]
    """One for each model that had an earlier one to be compared with."""
    stability: Stability | None
    """The latest model's."""
    began_again: bool
    """Whether there is none only since the pool has changed, as by an import."""
    expected_gain: float | None
    """The F1 that the next labels should add, by the trend of the test curve."""
    reliability: Sequence[Bin]
    has_model: bool
    tainted: int
    """How many test sentences it or its base has learnt from."""


def figures_for(
    workspace: Workspace,
    project_id: int,
    model: Model,
    *,
    labelled: Sequence[Sentence],
    test: Sequence[Sentence],
    predicted: Sequence[Labels],
    progress: Progress,
    in_a_hurry: bool = False,
) -> dict[str, Any]:
    """Measure a new model. The result is stored under `FIGURES_KEY`, and outlives the model."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        sample = fixed_sample(connection, project, SAMPLE_SIZE, of=MAXIMUM_CANDIDATES)
    if in_a_hurry and not is_at_hand(model, sample):
        sample = []  # The advice on stopping then leaves this model out.
    gold = [sentence.labels for sentence in test]
    spans = [labels.spans for labels in predicted]
    scores = {}
    for measure, each in sentence_scores(gold, predicted).items():
        low, high = f1_interval(each)
        f1 = sum(each, Score()).f1
        scores[measure] = {"f1": f1, "low": low, "high": high, "test_sentences": len(each)}
    return {
        "version": FIGURES_VERSION,
        "scores": scores,
        "reliability": [asdict(each) for each in reliability(outcomes(test, spans))],
        "snapshot": asdict(snapshot_of(model, sample, labelled, progress)),
    }


def standing(workspace: Workspace, project_id: int, actor: Person | None) -> Standing:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        train = sentences.counts(connection, project, "train")
        test = sentences.counts(connection, project, "test")
        work = pace(connection, project, LONGEST_SECONDS)
        own = pace(connection, project, LONGEST_SECONDS, actor.id) if actor else None
        prospect = read_prospect(connection, project)
        versions = [one for one in models.listed(connection, project) if FIGURES_KEY in one.figures]
    active = next((one for one in versions if one.id == project.model_id), None)
    figures = active.figures[FIGURES_KEY] if active else {}

    # Models of another preset, base or trees would differ for reasons other than new labels.
    line = [one for one in versions if active and _lineage(one) == _lineage(active)]
    history = [Snapshot(**one.figures[FIGURES_KEY]["snapshot"]) for one in line]
    collecting = _collecting(train, active)
    stabilities = [stability(history[: end + 1], collecting) for end in range(len(history))]
    curve = [point for one in line for point in _curve_points(one, collecting)]
    return Standing(
        train,
        test,
        work,
        own,
        prospect,
        collecting,
        curve,
        stabilities=[found for found in stabilities if found],
        stability=stabilities[-1] if stabilities else None,
        began_again=_began_again(history, stabilities),
        expected_gain=_expected_gain(curve, collecting),
        reliability=[Bin(**each) for each in figures.get("reliability", ())],
        has_model=active is not None,
        tainted=active.figures.get("tainted", 0) if active else 0,
    )


def points_of(model: ModelVersion) -> list[CurvePoint]:
    """Return a model's test scores with their intervals."""
    return _curve_points(model, LABELS) if FIGURES_KEY in model.figures else []


def _began_again(history: Sequence[Snapshot], stabilities: Sequence[Stability | None]) -> bool:
    advised = [one.sample for one, found in zip(history, stabilities, strict=True) if found]
    return bool(advised) and advised[-1] != history[-1].sample


def _lineage(model: ModelVersion) -> tuple[object, ...]:
    return model.preset, model.parse_revision, model.base


def _collecting(train: Counts, model: ModelVersion | None) -> list[Label]:
    """Leave out a label that is given, and one that the project has no use for."""
    lacking = [label for label in LABELS if train.labelled[label] < train.sentences] or LABELS
    return [label for label in lacking if model and label in model.ready] or list(lacking)


def _curve_points(model: ModelVersion, collecting: Sequence[Label]) -> list[CurvePoint]:
    figures: Mapping[str, Any] = model.figures[FIGURES_KEY]
    # A given label never grows, so its own count would stack every version on one spot.
    labelled = min(figures["snapshot"]["labelled"][label] for label in collecting)
    return [
        CurvePoint(model.version, label, labelled, **values)
        for label, values in figures["scores"].items()
        if label not in BOTH - model.ready
    ]


def _expected_gain(curve: Sequence[CurvePoint], labels: Sequence[Label]) -> float | None:
    gains = []
    for label in labels:
        points = [point for point in curve if point.label == label]
        # A score from when the test split was much smaller is mostly noise.
        points = [one for one in points if 2 * one.test_sentences >= points[-1].test_sentences]
        gain = gain_from_curve([(point.labelled, point.f1) for point in points])
        if gain is None:
            return None
        gains.append(gain)
    return fmean(gains)
