"""Whether spans of confidence 0.8 are right eight times in ten, and making it so."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

import numpy as np

from rncrf.metrics.confidence import soften
from rncrf.metrics.scoring import score_sentence
from rncrf.text.labels import LABELS, Label, Span
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

BINS: Final = 10
TARGET_ERROR: Final = 0.05
TEMPERATURE_RANGE: Final = (0.4, 6.0)
USUAL_TEMPERATURE: Final = 1.5
"""What fitting gives on SemEval's development splits. It serves until a project has its own."""
PRIOR_WEIGHT: Final = 3.0
"""The usual temperature counts for about as much as 150 judged spans."""


@dataclass(frozen=True, slots=True)
class Bin:
    """The predicted spans within one tenth of the confidence scale."""

    spans: int
    confidence: float
    accuracy: float


def outcomes(
    gold: Sequence[Sentence], predicted: Sequence[Sequence[Span]]
) -> list[tuple[float, bool]]:
    """Return the confidence of each predicted span that the labels can judge, and the verdict."""
    found = []
    for sentence, spans in zip(gold, predicted, strict=True):
        for span in spans:
            verdict = score_sentence(sentence.labels, [span], span.label)
            if verdict.predicted and span.confidence is not None:
                found.append((span.confidence, verdict.hits == 1))
    return found


def reliability(judged: Sequence[tuple[float, bool]]) -> tuple[Bin, ...]:
    """Sort outcomes into bins of equal width, and return those that are not empty."""
    confidence, right = np.array(judged, dtype=float).reshape(-1, 2).T
    places = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return tuple(
        Bin(int(inside.sum()), float(confidence[inside].mean()), float(right[inside].mean()))
        for inside in (places == place for place in np.unique(places))
    )


def expected_calibration_error(bins: Sequence[Bin]) -> float | None:
    """Return the mean gap between confidence and accuracy, if any span was judged."""
    spans = sum(each.spans for each in bins)
    gaps = sum(each.spans * abs(each.confidence - each.accuracy) for each in bins)
    return gaps / spans if spans else None


def fit_temperatures(model: Model, unseen: Sequence[Sentence]) -> dict[Label, float]:
    """Return each label's temperature whose confidences best foretell which spans are right.

    The model must not have been trained on `unseen`.
    """
    predicted = model.with_temperature(1).predict(unseen)
    by_label = {
        label: outcomes(unseen, [[s for s in spans if s.label == label] for spans in predicted])
        for label in LABELS
    }
    return {label: _best_temperature(judged) for label, judged in by_label.items() if judged}


def _best_temperature(judged: Sequence[tuple[float, bool]]) -> float:
    from scipy.optimize import minimize_scalar

    confidence, right = np.array(judged, dtype=float).T

    def loss(log_temperature: float) -> float:
        squared_errors = (soften(confidence, np.exp(log_temperature)) - right) ** 2
        prior = PRIOR_WEIGHT * (log_temperature - np.log(USUAL_TEMPERATURE)) ** 2
        return float(squared_errors.sum() + prior)

    return float(np.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURE_RANGE)).x))
