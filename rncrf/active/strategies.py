"""How much a sentence is worth asking about. Strategies only score; selection is shared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from rncrf.active.calibration import USUAL_TEMPERATURE
from rncrf.errors import RncrfError
from rncrf.model.assessment import Assessment
from rncrf.text.tags import BEGIN

_BEGINS: Final = list(BEGIN.values())


@dataclass(frozen=True, slots=True)
class Strategy:
    """A way to order the pool. A higher score comes sooner; without a score, chance decides."""

    title: str
    description: str
    score: Callable[[Assessment], float] | None


def token_doubt(assessment: Assessment) -> NDArray[np.float32]:
    """Return 1 minus the top marginal of each token."""
    doubt: NDArray[np.float32] = np.maximum(1 - assessment.marginals.max(axis=1), 0)
    return doubt


def quad_doubt(assessment: Assessment) -> float:
    """Return how many of the suggested links, polarities and categories should be wrong."""
    sure = (share for quad in assessment.quads for share in quad.confidence or ())
    return sum(1 - share for share in sure if share is not None)


def expected_errors(assessment: Assessment) -> float:
    """Return, per token, how many suggested spans should be wrong plus how many missing."""
    softened = assessment.marginals ** (1 / USUAL_TEMPERATURE)
    spans = float((softened[:, _BEGINS].sum(axis=1) / softened.sum(axis=1)).sum())
    right = sum(span.confidence or 0 for span in assessment.spans)
    return (len(assessment.spans) - right + max(spans - right, 0)) / len(softened)


def mean_marginal(assessment: Assessment) -> float:
    return float(token_doubt(assessment).mean())


def minimum_marginal(assessment: Assessment) -> float:
    return float(token_doubt(assessment).max())


def token_entropy(assessment: Assessment) -> float:
    possible = assessment.marginals[assessment.marginals > 0]
    return float(-(possible * np.log(possible)).sum()) / len(assessment.marginals)


def margin(assessment: Assessment) -> float:
    ascending = np.sort(assessment.marginals, axis=1)
    return 1 - float((ascending[:, -1] - ascending[:, -2]).min())


def least_confidence(assessment: Assessment) -> float:
    return float(-np.expm1(assessment.best_log_probability))


def normalised_least_confidence(assessment: Assessment) -> float:
    return -assessment.best_log_probability / len(assessment.marginals)


RANDOM: Final = "random"
STRATEGIES: Final[dict[str, Strategy]] = {
    RANDOM: Strategy("Random", "Every sentence is as likely to come next.", None),
    "expected-errors": Strategy(
        "Expected errors", "How many spans should be wrong or missing, per token.", expected_errors
    ),
    "mean-marginal": Strategy(
        "Mean marginal", "The mean over tokens of 1 minus the top marginal.", mean_marginal
    ),
    "minimum-marginal": Strategy(
        "Minimum marginal", "1 minus the top marginal of the least sure token.", minimum_marginal
    ),
    "token-entropy": Strategy(
        "Token entropy", "The mean entropy of the tokens' marginals.", token_entropy
    ),
    "margin": Strategy(
        "Margin", "1 minus the narrowest gap between a token's two likeliest tags.", margin
    ),
    "least-confidence": Strategy(
        "Least confidence", "1 minus the probability of the best tagging.", least_confidence
    ),
    "normalised-least-confidence": Strategy(
        "Length-normalised least confidence",
        "Minus the log probability of the best tagging, per token.",
        normalised_least_confidence,
    ),
}
DEFAULT_STRATEGY: Final = "expected-errors"


def strategy_named(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise RncrfError(f'There is no strategy "{name}". Choose from {", ".join(STRATEGIES)}.')
    return STRATEGIES[name]
