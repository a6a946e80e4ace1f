"""Replays gold labels through the ranking and retraining that the app itself uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Final, Literal

import numpy as np

from rncrf.active.calibration import expected_calibration_error, outcomes, reliability
from rncrf.active.filling import Scope, items
from rncrf.active.forecast import Forecast, Guess, Unchecked, headline, next_forecast
from rncrf.active.learner import Learner
from rncrf.active.ranking import EASED_IN, MINIMUM_EXAMPLES, Pick, rank, ready_labels
from rncrf.active.retraining import labels_between_retrains
from rncrf.active.stopping import SAMPLE_SIZE, Snapshot, snapshot_of, stability
from rncrf.errors import RncrfError
from rncrf.metrics.scoring import Measure, Score, score, score_labels, tuple_kind
from rncrf.text.labels import ASPECT, BOTH, Label, Labels, Part, Quad, Span
from rncrf.text.partition import set_aside
from rncrf.text.sentences import Sentence, text_identity

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

Mode = Literal["aspects-given", "from-nothing"]
GIVEN: Final[dict[Mode, frozenset[Label]]] = {
    "aspects-given": frozenset({ASPECT}),
    "from-nothing": frozenset(),
}
DECODING: Final[dict[Mode, str]] = {
    "aspects-given": "decoded with the aspects given",
    "from-nothing": "decoded from the text alone",
}
CHECKPOINTS: Final = (2, 4, 7, 10, 15, 20, 30, 40, 50, 75, 100)
"""The percentages of the pool's tokens at which a model is scored."""
HELD_OUT_SHARE: Final = 0.2


@dataclass(frozen=True, slots=True)
class GoldSentences:
    """Parsed gold sentences: a pool whose labels are revealed bit by bit, and a test split."""

    pool: Sequence[Sentence]
    test: Sequence[Sentence]
    labels: frozenset[Label]
    parser: str
    parts: frozenset[Part] = frozenset()
    """The parts of quads that are revealed with the spans."""

    @property
    def tokens(self) -> int:
        return sum(len(sentence.tokens) for sentence in self.pool)

    def asked(self, mode: Mode) -> frozenset[Label]:
        """Return the labels that the simulated annotator supplies."""
        if GIVEN[mode] and self.labels != BOTH:
            raise RncrfError(
                "Simulating with the aspects given needs sentences labelled for both aspects and "
                "opinions. Simulate with no labels given instead."
            )
        return self.labels - GIVEN[mode]


@dataclass(frozen=True, slots=True)
class Stop:
    """The first retrain after which the Progress screen would have advised stopping."""

    percent: float
    f1: Mapping[Measure, float]


@dataclass(frozen=True, slots=True)
class Point:
    """What labelling has cost so far, and what it has bought."""

    percent: int
    tokens: int
    sentences: int
    corrections: int
    """Suggested spans or tuples that had to be removed, plus those that had to be added."""
    f1: Mapping[Measure, float]
    calibration_error: float | None
    stop: Stop | None
    """Where the advice said stop, if it has by now."""
    from_blank: int | None = None
    """What `corrections` would be with no suggestions."""


@dataclass(frozen=True, slots=True)
class Filled:
    """The whole pool against gold, if labelling stopped here and the model filled in the rest."""

    sentences: int
    tokens: int
    f1: Mapping[Measure, float]
    forecast: float | None
    """The headline F1 as the Progress screen would foretell it, if it would."""


def gold_corpus(
    train: Sequence[Sentence],
    test: Sequence[Sentence],
    parser: str,
    parts: frozenset[Part] = frozenset(),
) -> GoldSentences:
    """Keep what can be replayed. Without test sentences, a fifth of `train` takes their place."""
    train, test = (
        [
            replace(one, labels=one.labels.only_parts(parts))
            for one in split
            if parts <= one.labels.parts
        ]
        for split in (train, test)
    )
    usable = [sentence for sentence in train if sentence.tokens and not sentence.labels.in_dispute]
    complete = ready_labels(sentence for sentence in usable if sentence.labels.covers == BOTH)
    labels = BOTH if complete == BOTH else frozenset(sorted(ready_labels(usable))[:1])
    pool = [sentence for sentence in usable if labels <= sentence.labels.covers]
    scored = [sentence for sentence in test if sentence.tokens and labels <= sentence.labels.covers]
    if not scored:
        order = np.random.default_rng(0).permutation(len(pool)).tolist()
        pool, scored = set_aside(pool, order, int(HELD_OUT_SHARE * len(pool)))
    held_out = {text_identity(sentence.text) for sentence in scored}
    pool = [sentence for sentence in pool if text_identity(sentence.text) not in held_out]
    if not labels or not labels <= ready_labels(pool):
        raise RncrfError(
            "A simulation replays labels that exist, and these are too few. It needs "
            f"{' and '.join(sorted(parts)) or 'terms'} in at least {MINIMUM_EXAMPLES} "
            "sentences besides those that it tests on."
        )
    return GoldSentences(pool, scored, labels, parser, parts)


def replay(
    corpus: GoldSentences,
    learner: Learner,
    *,
    mode: Mode,
    strategy: str,
    batch: int,
    calibrate: bool = True,
    first: int | None = None,
) -> Iterator[Point | Filled]:
    """Label the pool with no mistakes, retraining after `batch` sentences at most.

    It yields a `Point` at each checkpoint, and a `Filled` at each percent of the sentences.
    Leaving calibration out saves time. With `first`, the only point is after that many sentences.
    """
    run = _Replay(corpus, learner, mode, strategy, batch, calibrate)
    for percent in CHECKPOINTS[-1:] if first else CHECKPOINTS:
        budget = percent * corpus.tokens / 100
        while run.tokens < budget and not (first and run.labelled >= first):
            yield from run.label_a_batch(budget)
            run.retrain()
        yield run.point(percent)


class _Replay:
    """One simulated annotator's way through the pool."""

    def __init__(
        self,
        corpus: GoldSentences,
        learner: Learner,
        mode: Mode,
        strategy: str,
        batch: int,
        calibrate: bool,
    ) -> None:
        self._corpus, self._learner, self._strategy = corpus, learner, strategy
        self._mode: Mode = mode
        self._batch, self._calibrate, self._asked = batch, calibrate, corpus.asked(mode)
        self._scope = Scope(corpus.labels, corpus.parts)
        self._measures = [each for each in self._scope.measures if each not in GIVEN[mode]]
        self._generator = np.random.default_rng(learner.seed)
        self._known = [_knowing(sentence, GIVEN[mode]) for sentence in corpus.pool]
        self._sample = self._generator.permutation(len(corpus.pool))[:SAMPLE_SIZE]
        self._waiting = set(range(len(corpus.pool)))
        self._chosen_on_purpose: set[int] = set()
        self._history: list[Snapshot] = []
        self._forecast, self._outcomes = Forecast(), list[tuple[Guess, Labels]]()
        self._model: Model | None = None
        self._stop: Stop | None = None
        self._scale = 1.0
        self.tokens = self._corrections = self._from_blank = 0

    @property
    def labelled(self) -> int:
        return len(self._known) - len(self._waiting)

    def label_a_batch(self, budget: float) -> Iterator[Filled]:
        """Rank what is left, and label its head as far as the next retrain, or the budget."""
        pool, has_base = self._corpus.pool, self._learner.base is not None
        one_percent = max(len(pool) // 100, 1)
        queue = self._rank()
        guesses = {pick.index: self._guess(pick) for pick in queue}
        self._foretell([guesses[pick.index] for pick in queue if pick.assessment])
        scores = self._scores({index: guess.labels for index, guess in guesses.items()})
        size = labels_between_retrains(self.labelled, self._batch, has_base=has_base)
        for place, pick in enumerate(queue[:size]):
            if self.labelled % one_percent == 0:
                yield self._filled(scores, place)
            self._label(pick, guesses[pick.index])
            for measure, each in scores.items():
                each[pick.index] = _score(pool[pick.index].labels, pool[pick.index].labels, measure)
            if self.tokens >= budget:
                break
        if not self._waiting:
            yield self._filled(scores, len(queue))

    def retrain(self) -> None:
        known = self._known
        covered = [index for index, sentence in enumerate(known) if sentence.labels.covers]
        development = [n for n, index in enumerate(covered) if index not in self._chosen_on_purpose]
        model = self._model = self._learner.retrain(
            [known[index] for index in covered], self._model, development if self._calibrate else ()
        )
        if self._stop is None:
            self._history.append(snapshot_of(model, [known[i] for i in self._sample], known))
            if (found := stability(self._history, self._asked)) and found.says_stop:
                f1, _ = evaluate(model, self._corpus, self._mode)
                self._stop = Stop(100 * self.tokens / self._corpus.tokens, f1)

    def point(self, percent: int) -> Point:
        assert self._model is not None
        f1, error = evaluate(self._model, self._corpus, self._mode)
        costs = self.tokens, self.labelled, self._corrections
        error = error if self._calibrate else None
        return Point(percent, *costs, f1, error, self._stop, self._from_blank)

    def _rank(self) -> list[Pick]:
        """Return the queue, with indices into the whole pool."""
        waiting, base = sorted(self._waiting), self._learner.base
        picks = rank(
            [self._known[index] for index in waiting],
            self._model or base,
            ready_labels(self._known, base),
            strategy=self._strategy,
            count=len(waiting),
            parts=self._corpus.parts,
            easing_in=base is not None and self.labelled < EASED_IN,
            seed=int(self._generator.integers(2**31)),
            progress=self._learner.progress,
        )
        return [replace(pick, index=waiting[pick.index]) for pick in picks]

    def _guess(self, pick: Pick) -> Guess:
        said, known = pick.assessment, self._known[pick.index].labels
        return Guess.of(said, known, self._scope) if said else Guess(Labels(), 0)

    def _foretell(self, guesses: Sequence[Guess]) -> None:
        model = self._model or self._learner.base
        if model is None or not guesses:
            return
        done = [one.labels for index, one in enumerate(self._known) if index not in self._waiting]
        unchecked = {
            measure: Unchecked(len(self._waiting), sum(len(items(one, measure)) for one in done))
            for measure in self._measures
        }
        self._forecast = next_forecast(
            self._forecast, self._outcomes, model.record, guesses, unchecked, self.labelled
        )
        self._outcomes = []

    def _scores(self, guesses: dict[int, Labels]) -> dict[Measure, dict[int, Score]]:
        """Score each sentence as it would be exported. Of a large pool, only a part is ranked."""
        pool = self._corpus.pool
        self._scale = len(self._waiting) / len(guesses)
        exported = {i: one.labels for i, one in enumerate(pool) if i not in self._waiting} | guesses
        return {
            measure: {i: _score(pool[i].labels, labels, measure) for i, labels in exported.items()}
            for measure in self._measures
        }

    def _filled(self, scores: Mapping[Measure, Mapping[int, Score]], since_ranking: int) -> Filled:
        def f1(each: Mapping[int, Score]) -> float:
            weights = [self._scale if index in self._waiting else 1 for index in each]
            counts = [(one.hits, one.predicted + one.gold) for one in each.values()]
            hits, both = np.array(weights) @ np.array(counts)
            return float(200 * hits / both) if both else 100.0

        forecast = self._forecast
        foretold = headline(forecast.after(since_ranking)) if forecast.is_trusted else None
        by_measure = {measure: f1(each) for measure, each in scores.items()}
        return Filled(self.labelled, self.tokens, by_measure, foretold)

    def _label(self, pick: Pick, guess: Guess) -> None:
        gold = _knowing(self._corpus.pool[pick.index], self._corpus.labels)
        self._known[pick.index] = gold
        self._waiting.remove(pick.index)
        self.tokens += len(gold.tokens)
        needed, suggested = _marks(pick, gold, self._asked, self._corpus.parts)
        self._corrections += len(needed ^ suggested)
        self._from_blank += len(needed)
        if pick.assessment:
            self._outcomes.append((guess, gold.labels))
        if pick.reason != "random":
            self._chosen_on_purpose.add(pick.index)


def _score(gold: Labels, said: Labels, measure: Measure) -> Score:
    right, found = items(gold, measure), items(said, measure)
    return Score(len(right & found), len(found), len(right))


def evaluate(
    model: Model, corpus: GoldSentences, mode: Mode
) -> tuple[dict[Measure, float], float | None]:
    """Return the test F1 of each label asked for, and their expected calibration error.

    Where whole tuples are asked for, the F1 is theirs, from the text alone.
    """
    shown = [_knowing(sentence, GIVEN[mode]) for sentence in corpus.test]
    wanted = [_knowing(sentence, corpus.asked(mode)) for sentence in corpus.test]
    predicted = model.predict(shown, given=True)
    scores = score([sentence.labels for sentence in wanted], predicted)
    error = expected_calibration_error(reliability(outcomes(wanted, predicted)))
    if kind := tuple_kind(corpus.parts):
        tuples = score_labels([one.labels for one in corpus.test], model.label(corpus.test))
        return {kind: tuples.get(kind, Score()).f1}, error
    return {label: counts.f1 for label, counts in scores.items()}, error


def _knowing(sentence: Sentence, labels: frozenset[Label]) -> Sentence:
    known = sentence.labels.only(labels)
    # Given aspects come without the polarities that the annotator is to supply.
    return replace(sentence, labels=known if labels == BOTH else known.only_parts(()))


def _marks(
    pick: Pick, gold: Sentence, asked: frozenset[Label], parts: frozenset[Part]
) -> tuple[set[object], set[object]]:
    """Return what the sentence needs marked, and what was suggested."""

    def marks(spans: Sequence[Span], quads: Sequence[Quad]) -> set[object]:
        return {
            *(span.identity for span in spans if span.label in asked),
            *(quads if parts else ()),
        }

    shown = pick.assessment
    suggested = marks(shown.spans, shown.quads) if shown else set()
    return marks(gold.labels.spans, gold.labels.quads), suggested
