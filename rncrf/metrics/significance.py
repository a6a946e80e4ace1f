"""Whether two systems' F1 differ by more than chance: approximate randomisation (Yeh, 2000)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from rncrf.metrics.scoring import Score, score_sentence
from rncrf.text.labels import LABELS, Label, Labels, Span

SHUFFLES: Final = 10_000
_LEVEL: Final = 0.05
_SHUFFLES_AT_ONCE: Final = 500
# F1s that are equal as fractions may differ in their last bits, and a tie must count.
_TIE: Final = 1e-9


@dataclass(frozen=True, slots=True)
class PairedScores:
    """Two systems on the same sentences. `p_value` is two-sided."""

    first: Score
    second: Score
    p_value: float

    @property
    def difference(self) -> float:
        """The first system's F1 less the second's."""
        return self.first.f1 - self.second.f1

    @property
    def is_significant(self) -> bool:
        return self.p_value < _LEVEL


def compare(
    gold: Sequence[Labels],
    first: Sequence[Sequence[Span]],
    second: Sequence[Sequence[Span]],
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
) -> dict[Label, PairedScores]:
    """Test two systems' predictions, for every label that some gold sentence covers."""

    def scores(predicted: Sequence[Sequence[Span]], label: Label) -> list[Score]:
        return [score_sentence(*pair, label) for pair in zip(gold, predicted, strict=True)]

    return {
        label: compare_scores(
            scores(first, label), scores(second, label), shuffles=shuffles, seed=seed
        )
        for label in LABELS
        if any(label in labels.covers for labels in gold)
    }


def compare_scores(
    first: Sequence[Score], second: Sequence[Score], *, shuffles: int = SHUFFLES, seed: int = 0
) -> PairedScores:
    """Test two systems' scores, one a sentence.

    Each shuffle swaps the systems' answers on a random half of the sentences. The p-value is
    (shuffles whose gap is at least the real one + 1) / (shuffles + 1).
    """
    if len(first) != len(second):
        raise ValueError(f"{len(first)} sentences cannot be paired with {len(second)}")
    ours, theirs = _counts(first), _counts(second)
    our_total, their_total = ours.sum(axis=0), theirs.sum(axis=0)
    observed = abs(_f1(our_total) - _f1(their_total))
    swaps = (theirs - ours)[(theirs != ours).any(axis=1)]

    random = np.random.default_rng(seed)
    as_large = 0
    for done in range(0, shuffles, _SHUFFLES_AT_ONCE):
        size = (min(_SHUFFLES_AT_ONCE, shuffles - done), len(swaps))
        moved = random.integers(0, 2, size) @ swaps
        gaps = abs(_f1(our_total + moved) - _f1(their_total - moved))
        as_large += int((gaps >= observed - _TIE).sum())
    return PairedScores(sum(first, Score()), sum(second, Score()), (as_large + 1) / (shuffles + 1))


def _counts(scores: Sequence[Score]) -> NDArray[np.float64]:
    """Return (sentences, 2): the numerator and the denominator of F1."""
    rows = [(2 * score.hits, score.predicted + score.gold) for score in scores]
    return np.array(rows, dtype=np.float64).reshape(-1, 2)


def _f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    f1: NDArray[np.float64] = counts[..., 0] / np.maximum(counts[..., 1], 1)
    return f1
