"""Fine-tuning that watches a development split, starts again if it collapses, and can resume."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from statistics import fmean
from typing import Any, Final

import numpy as np
import torch
from torch import Tensor

from rncrf.errors import RncrfError
from rncrf.metrics.scoring import Score, score_sentence
from rncrf.metrics.significance import compare_scores
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.record import FINE_TUNING
from rncrf.model.tagger import Model
from rncrf.model.training.checkpoint import Checkpoint
from rncrf.model.training.fitting import Descent, DivergedError, Fitter
from rncrf.model.training.schedule import Epoch
from rncrf.system.progress import Progress
from rncrf.text.sentences import Sentence

MOST_ATTEMPTS: Final = 3
_SLOWER_EACH_ATTEMPT: Final = 0.5
_LEAST_SPREAD: Final = 0.2
"""A collapsed encoder gives every token the same state. A sound one keeps most of its spread."""
_SAMPLED_SENTENCES: Final = 64
_WORST_FALL: Final = 5.0
_FALL_LEVEL: Final = 0.01


@dataclass(slots=True)
class _Course:
    """How far a run has got. `losses`, `f1s` and `peak` are of the attempt under way."""

    attempt: int = 0
    losses: list[float] = field(default_factory=list)
    f1s: list[float] = field(default_factory=list)
    peak: list[tuple[int, ...]] = field(default_factory=list)
    """The counts of each development sentence at the attempt's best epoch."""
    best_f1: float = -1.0
    best_epoch: int = 0
    best_losses: list[float] = field(default_factory=list)


class FineTuning:
    """`prepare` gives the model to tune and its fitter, and `plan` an attempt's epochs."""

    def __init__(
        self,
        prepare: Callable[[], tuple[Model, Fitter]],
        plan: Callable[[np.random.Generator], list[Epoch]],
        development: Sequence[Sentence],
        seed: int,
        checkpoint: Checkpoint,
        progress: Progress,
    ) -> None:
        self._prepare, self._plan, self._development = prepare, plan, development
        self._seed, self._checkpoint, self._progress = seed, checkpoint, progress
        saved = checkpoint.read()
        self._course = _Course(**saved.get("course", {}))
        self._best: list[Tensor] = saved.get("best", [])
        self._interrupted: dict[str, Any] | None = saved.get("descent")

    def run(self) -> Model:
        """Return the model as it was after its best epoch, in any attempt."""
        while True:
            course = self._course
            epochs = self._plan(self._reseed())
            model, fitter = self._prepare()
            descent = replace(fitter, progress=_Reporter(self._progress, course.attempt)).descent(
                epochs, _SLOWER_EACH_ATTEMPT**course.attempt
            )
            sound = self._attempt(model, fitter, descent, len(epochs))
            if sound or course.attempt + 1 == MOST_ATTEMPTS:
                break
            self._course = replace(course, attempt=course.attempt + 1, losses=[], f1s=[], peak=[])
        self._checkpoint.remove()
        if not self._best:
            raise RncrfError(
                f"Fine-tuning collapsed {MOST_ATTEMPTS} times, each at half the learning rate of "
                "the last. Try another encoder, or a far lower encoder_learning_rate."
            )
        descent.overwrite(self._best)
        outcome = {
            "development_sentences": len(self._development),
            "development_f1": course.best_f1 if self._development else None,
            "epoch": course.best_epoch,
            "attempts": course.attempt + 1,
            "collapsed": not sound,
        }
        provenance = {**model.record.provenance, FINE_TUNING: outcome}
        losses = tuple(course.best_losses)
        return replace(model, record=replace(model.record, losses=losses, provenance=provenance))

    def _attempt(self, model: Model, fitter: Fitter, descent: Descent, epochs: int) -> bool:
        """Train to the end and return True, or return False at a collapse."""
        encoder, course = model.encoder, self._course
        assert isinstance(encoder, TunedEncoder)
        sample = fitter.examples.sentences[:_SAMPLED_SENTENCES]
        usual_spread = _spread(encoder, sample)
        if self._interrupted:
            descent.load_state_dict(self._interrupted)
            self._interrupted = None
        for number in range(len(course.losses), epochs):
            fitter.dropout.reseed(self._reseed(number + 1))
            try:
                with encoder.learning():
                    course.losses.append(descent.run_epoch(number))
            except DivergedError:
                return False
            if not _spread(encoder, sample) >= _LEAST_SPREAD * usual_spread:
                return False
            if not self._judge(model, descent):
                return False
            state = {"course": asdict(course), "best": self._best, "descent": descent.state_dict()}
            self._checkpoint.save(state)
        return True

    def _judge(self, model: Model, descent: Descent) -> bool:
        """Keep the weights if they are the best so far. Return False if F1 has fallen far."""
        course, labels = self._course, model.record.labels
        pairs = zip(self._development, model.predict(self._development), strict=True)
        scores = [
            score_sentence(one.labels, spans, label) for one, spans in pairs for label in labels
        ]
        by_label = (sum(scores[index :: len(labels)], Score()) for index in range(len(labels)))
        f1 = fmean([total.f1 for total in by_label if total.gold] or [0.0])
        if f1 >= course.best_f1:
            course.best_f1, course.best_epoch = f1, len(course.losses)
            self._best = [part.detach().to("cpu", copy=True) for part in descent.parameters]
            course.best_losses = [*course.losses]
        if f1 >= max(course.f1s, default=0.0):
            course.peak = [astuple(score) for score in scores]
        course.f1s.append(f1)
        fall = compare_scores([Score(*counts) for counts in course.peak], scores, shuffles=1000)
        return fall.difference < _WORST_FALL or fall.p_value >= _FALL_LEVEL

    def _reseed(self, epoch: int = 0) -> np.random.Generator:
        """Each epoch has its own random numbers, so that a resumed run is the same run."""
        random = np.random.default_rng([self._seed, self._course.attempt, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        return random


class _Reporter:
    """Adds the time that is left, at the pace so far."""

    def __init__(self, progress: Progress, attempt: int) -> None:
        self._progress = progress
        self._stage = "Fine-tuning again after a collapse" if attempt else "Fine-tuning"
        self._first: tuple[float, float] | None = None

    def __call__(self, stage: str, share: float | None) -> None:
        now, done = time.monotonic(), share or 0.0
        began, at = self._first = self._first or (now, done)
        left = ""
        if now - began > 20 and done > at:
            minutes = (now - began) * (1 - done) / (done - at) / 60
            left = f", about {math.ceil(minutes)} min left"
        self._progress(self._stage + left, share)


@torch.no_grad()
def _spread(encoder: TunedEncoder, sentences: Sequence[Sentence]) -> float:
    """Return how much the tokens' states differ from one another."""
    return float(encoder(sentences).std(0, correction=0).median())
