"""How good the filled dataset should be, now and as people work down the queue.

The model's confidence says how many of its predictions are wrong, and its doubt about the words
hints at how many are missing. Each batch that people check then shows how many of each there were
for one that it expected. Those two ratios correct the forecast. An audit measures what this only
foretells.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import TYPE_CHECKING, Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rncrf.active.calibration import USUAL_TEMPERATURE
from rncrf.active.filling import Scope, items, prediction
from rncrf.active.strategies import token_doubt
from rncrf.metrics.audit import Errors
from rncrf.metrics.confidence import soften
from rncrf.metrics.scoring import Measure
from rncrf.model.assessment import Assessment
from rncrf.text.labels import LABELS, Label, Labels

if TYPE_CHECKING:
    from rncrf.model.record import ModelRecord

TEMPERATURE: Final = USUAL_TEMPERATURE
"""The same for every model: a fitted one jumps about, or is as old as the last cold fit."""
HALF_LIFE: Final = 100
"""So many checked sentences halve the weight of earlier ones, as the model has moved on."""
PRIOR_ERRORS: Final = 10.0
"""The ratios start at one, with the weight of this many errors."""
FEWEST_LABELLED: Final = 40
"""Before that, a base can be sure of conventions that are not the project's."""
FEWEST_GUESSES: Final = 100
"""A ranking of fewer says little of a pool that is much larger."""
STEPS: Final = 50


class Guess(NamedTuple):
    """What the model would state of a sentence."""

    labels: Labels
    doubt: float
    """The sum over its tokens of 1 minus the top marginal."""

    @classmethod
    def of(cls, said: Assessment, known: Labels, scope: Scope) -> Guess:
        return cls(prediction(said.spans, said.quads, known, scope), float(token_doubt(said).sum()))


class Tally(NamedTuple):
    """Of the checked sentences: the errors that the model expected, and what people found."""

    expected_wrong: float = 0.0
    expected_missed: float = 0.0
    wrong: float = 0.0
    missed: float = 0.0


class Step(NamedTuple):
    sentences: int
    """How many more are checked."""
    f1: Mapping[Measure, float]


@dataclass(frozen=True, slots=True)
class Forecast:
    """It turns into JSON with `asdict`. The default knows nothing yet."""

    steps: Sequence[Step] = ()
    labelled: int = 0
    """How many sentences were labelled when it was made."""
    tallies: Mapping[Measure, Tally] = field(default_factory=dict)
    temperatures: Mapping[Label, float] = field(default_factory=dict)
    """Those of the model that made it."""

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Forecast:
        steps = [Step(*step) for step in values["steps"]]
        tallies = {measure: Tally(*tally) for measure, tally in values["tallies"].items()}
        return cls(steps, values["labelled"], tallies, values["temperatures"])

    @property
    def is_trusted(self) -> bool:
        return self.labelled >= FEWEST_LABELLED and bool(self.steps and self.steps[0].f1)

    def after(self, sentences: float) -> dict[Measure, float]:
        """Return each F1 once so many more sentences are checked."""
        places = [step.sentences for step in self.steps]
        return {
            measure: float(np.interp(sentences, places, [step.f1[measure] for step in self.steps]))
            for measure in self.steps[0].f1
        }

    def sentences_for(self, wanted: float, done: int = 0, measured: float | None = None) -> int:
        """Return how many more than `done` bring the headline F1 there, with no further learning.

        `measured` is an audit's figure for the present. Errors that it found beyond the forecast
        are ones that the model does not suspect, so the queue meets them only by chance.
        """
        places = [step.sentences for step in self.steps]
        ahead = np.arange(min(done, places[-1]), places[-1] + 1)
        lost = 100 - np.interp(ahead, places, [headline(step.f1) for step in self.steps])
        if measured is not None:
            unsuspected = 100 - measured - lost[0]
            if unsuspected >= 0:
                lost += np.linspace(unsuspected, 0, len(lost))
            else:
                lost *= (100 - measured) / lost[0]
        return int((lost > 100 - wanted).sum())


class Unchecked(NamedTuple):
    """What is left to the model of one measure."""

    sentences: int
    items_elsewhere: int
    """People's spans or tuples, in the other sentences."""


def headline(f1: Mapping[Measure, float]) -> float:
    """Return the tuples' F1 if there is one, and otherwise the mean of the labels'."""
    tuples = [value for measure, value in f1.items() if measure not in LABELS]
    return float(np.mean(tuples or list(f1.values())))


def headline_name(measures: Sequence[Measure]) -> str:
    tuples = [measure for measure in measures if measure not in LABELS]
    return " and ".join(measure.lower() for measure in tuples or measures)


def next_forecast(
    earlier: Forecast,
    outcomes: Sequence[tuple[Guess, Labels]],
    record: ModelRecord,
    queue: Sequence[Guess],
    unchecked: Mapping[Measure, Unchecked],
    labelled: int,
) -> Forecast:
    """Foretell the dataset from a model's predictions for the `queue`, in its order.

    The queue may be a random part of the unchecked sentences. `outcomes` pairs the predictions
    behind the `earlier` forecast with the labels that people have given since.
    """
    temperatures = {label: record.temperatures.get(label, record.temperature) for label in LABELS}
    tallies = {measure: _with_outcomes(earlier, outcomes, measure) for measure in unchecked}
    most = max((left.sentences for left in unchecked.values()), default=0)
    if not queue or len(queue) < min(FEWEST_GUESSES, most / 2):
        return Forecast((), labelled, tallies, temperatures)
    places = np.unique(np.linspace(0, len(queue), STEPS + 1).astype(int))
    curves = {}
    for measure, left in unchecked.items():
        tally = tallies[measure]
        predicted, expected = _expectations(queue, measure, temperatures)
        scale = left.sentences / max(sum(_is_guessed(one, measure) for one in queue), 1)
        # The errors that should be left from each place on.
        wrong, missed = (scale * np.append(e[::-1].cumsum()[::-1], 0)[places] for e in expected)
        wrong *= (tally.wrong + PRIOR_ERRORS) / (tally.expected_wrong + PRIOR_ERRORS)
        missed *= (tally.missed + PRIOR_ERRORS) / (tally.expected_missed + PRIOR_ERRORS)
        wrong = np.minimum(wrong, scale * predicted)
        hits = left.items_elsewhere + scale * predicted - wrong[0] + missed[0] - missed
        curves[measure] = 100 - 100 * (wrong + missed) / np.maximum(2 * hits + wrong + missed, 1)
    steps = [
        Step(
            round(place * most / len(queue)),
            {measure: round(float(curve[number]), 2) for measure, curve in curves.items()},
        )
        for number, place in enumerate(places.tolist())
    ]
    return Forecast(steps, labelled, tallies, temperatures)


def _with_outcomes(
    earlier: Forecast, outcomes: Sequence[tuple[Guess, Labels]], measure: Measure
) -> Tally:
    judged = [(guess, right) for guess, right in outcomes if _is_guessed(guess, measure)]
    _, expected = _expectations([guess for guess, _ in judged], measure, earlier.temperatures)
    errors = [
        Errors.between(items(guess.labels, measure), items(right, measure))
        for guess, right in judged
    ]
    new = *expected.sum(1), sum(one.wrong for one in errors), sum(one.missed for one in errors)
    kept = 0.5 ** (len(judged) / HALF_LIFE)
    old = earlier.tallies.get(measure, Tally())
    return Tally(*(float(kept * before + added) for before, added in zip(old, new, strict=True)))


def _is_guessed(guess: Guess, measure: Measure) -> bool:
    """A prediction covers only the labels that the sentence lacked."""
    return measure in guess.labels.covers if measure in LABELS else bool(guess.labels.parts)


def _expectations(
    guesses: Sequence[Guess], measure: Measure, temperatures: Mapping[Label, float]
) -> tuple[int, NDArray[np.float64]]:
    """Return how many items were predicted, and as (2, sentences) the wrong and missing ones."""
    by_sentence = [_chances(guess.labels, measure) for guess in guesses]
    chances = np.array([chance for each in by_sentence for chance in each], float)
    for label, own in temperatures.items():
        if label == measure:
            chances = soften(chances, TEMPERATURE / own)
    owners = np.repeat(np.arange(len(guesses)), np.array([*map(len, by_sentence)], int))
    wrong = np.bincount(owners, 1 - chances, len(guesses)).astype(float)
    doubt = np.array([guess.doubt * _is_guessed(guess, measure) for guess in guesses], float)
    # A wrong item often stands in the place of a right one.
    return len(chances), np.stack([wrong, wrong + doubt])


def _chances(guess: Labels, measure: Measure) -> list[float]:
    if measure in LABELS:
        spans = guess.spans if measure in guess.covers else ()
        return [span.confidence or 0 for span in spans if span.label == measure]
    sure = {span.extent: span.confidence for span in guess.spans}
    shares = [[*(sure[end] for end in q.ends if end), *(q.confidence or ())] for q in guess.quads]
    return [prod(share for share in each if share is not None) for each in shares]
