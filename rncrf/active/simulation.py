"""Replays gold labels through the ranking and retraining that the app itself uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Final, Literal

import numpy as np

from rncrf.active.calibration import expected_calibration_error, outcomes, reliability
from rncrf.active.learner import Learner
from rncrf.active.ranking import EASED_IN, MINIMUM_EXAMPLES, Pick, rank, ready_labels
from rncrf.active.retraining import labels_between_retrains
from rncrf.active.stopping import SAMPLE_SIZE, Snapshot, snapshot_of, stability
from rncrf.errors import RncrfError
from rncrf.metrics.scoring import Measure, Score, score, score_labels, tuple_kind
from rncrf.text.labels import ASPECT, BOTH, Label, Part, Quad, Span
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
class Corpus:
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
                "opinions. Simulate from nothing instead."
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


def gold_corpus(
    train: Sequence[Sentence],
    test: Sequence[Sentence],
    parser: str,
    parts: frozenset[Part] = frozenset(),
) -> Corpus:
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
    return Corpus(pool, scored, labels, parser, parts)


def replay(
    corpus: Corpus,
    learner: Learner,
    *,
    mode: Mode,
    strategy: str,
    batch: int,
    calibrate: bool = True,
    first: int | None = None,
) -> Iterator[Point]:
    """Label the pool, retraining after `batch` sentences at most, and yield each checkpoint.

    Leaving calibration out saves time, and changes nothing but the calibration error. With
    `first`, the only point is after that many sentences.
    """
    asked, base = corpus.asked(mode), learner.base
    generator = np.random.default_rng(learner.seed)
    known = [_knowing(sentence, GIVEN[mode]) for sentence in corpus.pool]
    sample = generator.permutation(len(known))[:SAMPLE_SIZE]
    waiting = list(range(len(known)))
    chosen_on_purpose: set[int] = set()
    history: list[Snapshot] = []
    model: Model | None = None
    stop: Stop | None = None
    tokens = corrections = from_blank = 0

    for percent in CHECKPOINTS[-1:] if first else CHECKPOINTS:
        budget = percent * corpus.tokens / 100
        while tokens < budget and not (first and len(known) - len(waiting) >= first):
            picks = rank(
                [known[index] for index in waiting],
                model or base,
                ready_labels(known, base),
                strategy=strategy,
                count=labels_between_retrains(
                    len(known) - len(waiting), batch, has_base=bool(base)
                ),
                parts=corpus.parts,
                easing_in=base is not None and len(known) - len(waiting) < EASED_IN,
                seed=int(generator.integers(2**31)),
                progress=learner.progress,
            )
            for pick in picks:
                index = waiting[pick.index]
                known[index] = _knowing(corpus.pool[index], corpus.labels)
                tokens += len(known[index].tokens)
                needed, suggested = _marks(pick, known[index], asked, corpus.parts)
                corrections += len(needed ^ suggested)
                from_blank += len(needed)
                if pick.reason != "random":
                    chosen_on_purpose.add(index)
                if tokens >= budget:
                    break
            waiting = [index for index in waiting if not asked <= known[index].labels.covers]
            covered = [index for index, sentence in enumerate(known) if sentence.labels.covers]
            development = [n for n, index in enumerate(covered) if index not in chosen_on_purpose]
            taught = [known[index] for index in covered]
            model = learner.retrain(taught, model, development if calibrate else ())
            if stop is None:
                history.append(snapshot_of(model, [known[index] for index in sample], known))
                if (found := stability(history, asked)) and found.says_stop:
                    stop = Stop(100 * tokens / corpus.tokens, evaluate(model, corpus, mode)[0])
        assert model is not None
        f1, error = evaluate(model, corpus, mode)
        labelled = len(known) - len(waiting)
        error = error if calibrate else None
        yield Point(percent, tokens, labelled, corrections, f1, error, stop, from_blank)


def evaluate(model: Model, corpus: Corpus, mode: Mode) -> tuple[dict[Measure, float], float | None]:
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
