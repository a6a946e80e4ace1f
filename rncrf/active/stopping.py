"""When more labels are no longer worth their cost.

The advice rests on the model's predictions for a fixed sample of the pool, never on the test
split, whose score therefore stays an unbiased one.
"""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import log
from statistics import fmean
from typing import TYPE_CHECKING, Final

import numpy as np

from rncrf.active.calibration import USUAL_TEMPERATURE
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import LABELS, Label, Span
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

SAMPLE_SIZE: Final = 1_000
LITTLE_DOUBT: Final = 0.35
"""The `Stability.doubt_left` that costs under a point of F1 on development splits."""
SETTLED: Final = 0.1
"""The `Stability.change` that ends a pool too large for its doubt to be used up."""
LOOK_BACK: Final = 0.75
"""The earlier model is the one nearest to this share of the labels, however often one retrains."""
LOOK_BACK_RANGE: Final = (0.4, 0.85)
FEWEST_LABELLED: Final = 200
FEWEST_SPANS: Final = 50
NEXT_LABELS: Final = 100
_PACKED: Final = np.dtype([("checksum", "<u4"), ("percent", "u1")])


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One model's predictions for the sample, packed. It turns into JSON as it is."""

    sample: int
    """A checksum of the sample's texts. Snapshots of different samples cannot be compared."""
    labelled: Mapping[Label, int]
    """How many of the model's training sentences cover each label."""
    spans: Mapping[Label, str]
    unlabelled: Mapping[Label, float]
    """The share of the sample that lacks each label."""
    doubt: Mapping[Label, float]
    """How many of the spans predicted for those sentences the model expects to be wrong."""

    def confidences(self, label: Label) -> dict[int, int]:
        """Return each span's confidence in percent, by a checksum of its place."""
        return dict(np.frombuffer(b64decode(self.spans[label]), _PACKED).tolist())


@dataclass(frozen=True, slots=True)
class Stability:
    """How far the predictions agree with those of a model that had `earlier` labels."""

    agreement: float
    """Span F1 between the two models."""
    change: float
    """The points of that F1 that were lost for each `NEXT_LABELS`, weighted by confidence.

    A span of confidence p counts 2p - 1, so a toss-up counts nothing: those flip at every
    retrain, however many labels there are. It is a rough guess at the gain from those labels.
    """
    doubt_left: float
    """The doubt in the unlabelled sentences, as a share of the most the whole pool has held."""
    labelled: int
    earlier: int

    @property
    def says_stop(self) -> bool:
        little_to_gain = self.doubt_left <= LITTLE_DOUBT or self.change <= SETTLED
        return little_to_gain and self.labelled >= FEWEST_LABELLED


def snapshot_of(
    model: Model,
    sample: Sequence[Sentence],
    labelled: Sequence[Sentence],
    progress: Progress = silent,
) -> Snapshot:
    """Use one temperature for every model: a fitted one jumps about, and the advice would too."""
    predicted = model.with_temperature(USUAL_TEMPERATURE).predict(sample, progress=progress)
    return take_snapshot(sample, predicted, labelled)


def take_snapshot(
    sample: Sequence[Sentence], predicted: Sequence[Sequence[Span]], labelled: Sequence[Sentence]
) -> Snapshot:
    def packed(label: Label) -> str:
        rows = [
            (zlib.crc32(f"{place} {span.extent}".encode()), round(100 * (span.confidence or 0)))
            for place, spans in enumerate(predicted)
            for span in spans
            if span.label == label
        ]
        return b64encode(np.array(rows, _PACKED).tobytes()).decode()

    def doubt(label: Label) -> float:
        return sum(
            1 - (span.confidence or 0)
            for sentence, spans in zip(sample, predicted, strict=True)
            for span in spans
            if span.label == label and label not in sentence.labels.covers
        )

    def unlabelled(label: Label) -> float:
        return sum(label not in each.labels.covers for each in sample) / max(len(sample), 1)

    return Snapshot(
        sample=zlib.crc32("\n".join(sentence.text for sentence in sample).encode()),
        labelled={label: sum(label in each.labels.covers for each in labelled) for label in LABELS},
        spans={label: packed(label) for label in LABELS},
        unlabelled={label: unlabelled(label) for label in LABELS},
        doubt={label: doubt(label) for label in LABELS},
    )


def stability(history: Sequence[Snapshot], labels: Collection[Label]) -> Stability | None:
    """Compare the last snapshot with an earlier one, on the labels that are being collected.

    Return None while there is no comparable snapshot, or too few spans to compare.
    """

    def size(snapshot: Snapshot) -> int:
        return min(snapshot.labelled[label] for label in labels)

    latest = history[-1]
    least, most = (share * size(latest) for share in LOOK_BACK_RANGE)
    alike = [snapshot for snapshot in reversed(history) if snapshot.sample == latest.sample]
    comparable = [snapshot for snapshot in alike if 0 < least <= size(snapshot) <= most]
    if not comparable:
        return None
    earlier = min(comparable, key=lambda each: abs(log(size(each) / size(latest) / LOOK_BACK)))
    agreements, changes = [], []
    for label in labels:
        now, then = latest.confidences(label), earlier.confidences(label)
        if len(now) < FEWEST_SPANS:
            return None
        either, spans = now | then, len(now) + len(then)
        changed = [either[checksum] for checksum in now.keys() ^ then.keys()]
        agreements.append(100 * (1 - len(changed) / spans))
        changes.append(sum(max(2 * percent - 100, 0) for percent in changed) / spans)
    change = fmean(changes) * NEXT_LABELS / (size(latest) - size(earlier))
    # The first models' doubt is erratic, and would make any later one's look small.
    mature = [snapshot for snapshot in alike if size(snapshot) >= FEWEST_LABELLED] or [latest]
    peak = max(_doubt_in_whole_sample(snapshot, labels) for snapshot in mature)
    left = sum(latest.doubt[label] for label in labels) / peak if peak else 0.0
    return Stability(fmean(agreements), change, left, size(latest), size(earlier))


def _doubt_in_whole_sample(snapshot: Snapshot, labels: Collection[Label]) -> float:
    """Scale up from the unlabelled part, as a model has little doubt about what it trained on."""
    shares = snapshot.unlabelled
    return sum(snapshot.doubt[label] / shares[label] for label in labels if shares[label])


def gain_from_curve(curve: Sequence[tuple[int, float]]) -> float | None:
    """Return the F1 that the next `NEXT_LABELS` should add, by fitting a - b / sqrt(labelled).

    `curve` holds (labelled, F1), oldest first. Only its part from an eighth of the labels on is
    used, which must have three points over which the labels grew by half.
    """
    last = curve[-1][0] if curve else 0
    recent = {size: f1 for size, f1 in curve if 0 < last <= 8 * size}
    if len(recent) < 3 or last < 1.5 * min(recent):
        return None
    sizes = np.array(list(recent), dtype=float)
    slope, _ = np.polyfit(-(sizes**-0.5), list(recent.values()), deg=1, w=np.sqrt(sizes))
    return max(0.0, float(slope * (last**-0.5 - (last + NEXT_LABELS) ** -0.5)))
