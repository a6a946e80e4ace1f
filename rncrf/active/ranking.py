"""Turns a pool of sentences into a queue."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice, zip_longest
from typing import TYPE_CHECKING, Final, Literal

import numpy as np

from rncrf.active.selection import has_words, order_by_coverage, order_by_score
from rncrf.active.strategies import mean_marginal, quad_doubt, strategy_named, token_doubt
from rncrf.model.assessment import Assessment
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import BOTH, Label, Part, end_identities
from rncrf.text.sentences import Sentence
from rncrf.text.tags import BEGIN, INSIDE, OUTSIDE

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

MINIMUM_EXAMPLES: Final = 20
MAXIMUM_CANDIDATES: Final = 20_000
COLD_START_CANDIDATES: Final = 4_000
RANDOM_EVERY: Final = 10
"""Every tenth pick is left to chance, to find blind spots and to supply development data."""

OVERHEAD_TOKENS: Final = 20
"""What any sentence costs beyond its tokens. Without it, "Wow!" and "Bravo!" lead the queue."""
EASED_IN: Final = 60
"""For so many labels, a project is spared the sentences that its base gets most wrong."""
EASY_EDITS: Final = 0.5
"""It gets first those expected to need at most this many edits for each span."""

Reason = Literal["uncertain", "random", "diverse"]


@dataclass(frozen=True, slots=True)
class Pick:
    """A place in the queue. Without a model for its missing labels, it has no assessment."""

    index: int
    reason: Reason
    uncertainty: float | None
    """The mean over tokens of 1 minus the top marginal, whatever the strategy."""
    assessment: Assessment | None


def ready_labels(sentences: Iterable[Sentence], base: Model | None = None) -> frozenset[Label]:
    """Return the labels with enough examples for suggestions and a ranking to beat noise.

    A base's labels are ready from the start.
    """
    examples = Counter(
        label for sentence in sentences for label in {span.label for span in sentence.labels.spans}
    )
    learnt = frozenset(label for label, count in examples.items() if count >= MINIMUM_EXAMPLES)
    return learnt.union(base.record.labels if base else ())


def rank(
    pool: Sequence[Sentence],
    model: Model | None,
    ready: frozenset[Label],
    *,
    strategy: str,
    count: int,
    seed: int,
    parts: Collection[Part] = (),
    easing_in: bool = False,
    progress: Progress = silent,
) -> list[Pick]:
    """Return up to `count` of the pool's tokenised sentences, the most useful first.

    Of a pool beyond `MAXIMUM_CANDIDATES`, the seed draws the part that is looked at. The
    doubt about the `parts` of quads that people are asked for adds to a sentence's score.
    While `easing_in`, sentences whose suggestions should save work come before the others.
    """
    score = strategy_named(strategy).score
    generator = np.random.default_rng(seed)
    shuffled: list[int] = generator.permutation(len(pool))[:MAXIMUM_CANDIDATES].tolist()
    wordy = [index for index in shuffled if has_words(pool[index])]
    wordless = sorted(set(shuffled).difference(wordy))

    if score is None:
        assessments = _assess(pool, (wordy + wordless)[:count], model, ready, parts, progress)
        order: Iterator[tuple[int, Reason]] = ((index, "random") for index in wordy)
    else:
        assessments = _assess(pool, shuffled, model, ready, parts, progress)
        known = [index for index in wordy if index in assessments]
        unknown = [index for index in wordy if index not in assessments]
        hard = {i for i in known if easing_in and not _saves_work(assessments[i], pool[i])}
        groups = [index for index in known if index not in hard], [i for i in known if i in hard]
        turns = zip_longest(
            chain.from_iterable(
                _most_uncertain(pool, each, assessments, score, count) for each in groups
            ),
            _cold_start(pool, unknown, count, generator),
        )
        order = _with_random_share(filter(None, chain.from_iterable(turns)), wordy)
    last: Iterator[tuple[int, Reason]] = ((index, "diverse") for index in wordless)

    picks = []
    for index, reason in islice(chain(order, last), count):
        assessment = assessments.get(index)
        uncertainty = None if assessment is None else mean_marginal(assessment)
        picks.append(Pick(index, reason, uncertainty, assessment))
    return picks


def _assess(
    pool: Sequence[Sentence],
    indices: Sequence[int],
    model: Model | None,
    ready: frozenset[Label],
    parts: Collection[Part],
    progress: Progress,
) -> dict[int, Assessment]:
    """Assess those sentences that lack a label which the model is ready for."""
    wanted = [i for i in sorted(indices) if pool[i].tokens and ready - pool[i].labels.covers]
    if model is None or not wanted:
        return {}
    assessments = model.assess([pool[index] for index in wanted], progress=progress, parts=parts)
    return {
        index: _without(assessment, pool[index].labels.covers, BOTH - ready)
        for index, assessment in zip(wanted, assessments, strict=True)
    }


def _without(
    assessment: Assessment, given: frozenset[Label], unready: frozenset[Label]
) -> Assessment:
    """Count as "outside" the labels that are given, and those that the model can only guess at."""
    if not (given or unready):
        return assessment
    tags = [tag[label] for label in given | unready for tag in (BEGIN, INSIDE)]
    marginals = assessment.marginals.copy()
    marginals[:, OUTSIDE] += marginals[:, tags].sum(axis=1)
    marginals[:, tags] = 0
    unready -= given
    if not unready:
        return replace(assessment, marginals=marginals)
    return replace(
        assessment,
        spans=tuple(span for span in assessment.spans if span.label not in unready),
        marginals=marginals,
        quads=tuple(
            quad
            for quad in assessment.quads
            if unready.isdisjoint(end[2] for end in end_identities(quad.ends))
        ),
        # The best tagging's own probability would be mostly the guesses' noise.
        best_log_probability=float(np.log(marginals.max(axis=1)).sum()),
    )


def _most_uncertain(
    pool: Sequence[Sentence],
    indices: Sequence[int],
    assessments: Mapping[int, Assessment],
    score: Callable[[Assessment], float],
    count: int,
) -> Iterator[tuple[int, Reason]]:
    if not indices:
        return
    sentences = [pool[index] for index in indices]
    scores = [_worth(assessments[index], score) for index in indices]
    doubts = [token_doubt(assessments[index]) for index in indices]
    for place in order_by_score(sentences, scores, doubts, count):
        yield indices[place], "uncertain"


def _worth(assessment: Assessment, score: Callable[[Assessment], float]) -> float:
    tokens = len(assessment.marginals)
    doubt = max(score(assessment), 0) + quad_doubt(assessment) / tokens
    return doubt * tokens / (tokens + OVERHEAD_TOKENS)


def _saves_work(assessment: Assessment, sentence: Sentence) -> bool:
    """Compare the edits that its suggestions should need with the spans that it should have."""
    begins = [BEGIN[label] for label in BOTH - sentence.labels.covers]
    expected = float(assessment.marginals[:, begins].sum())
    right = sum(span.confidence or 0 for span in assessment.spans)
    return len(assessment.spans) + expected - 2 * right <= EASY_EDITS * expected


def _cold_start(
    pool: Sequence[Sentence], shuffled: Sequence[int], count: int, generator: np.random.Generator
) -> Iterator[tuple[int, Reason]]:
    if not shuffled:
        return
    sentences = [pool[index] for index in shuffled[:COLD_START_CANDIDATES]]
    for place in order_by_coverage(sentences, count, generator):
        yield shuffled[place], "diverse"
    for index in shuffled[COLD_START_CANDIDATES:]:
        yield index, "random"


def _with_random_share(
    chosen: Iterator[tuple[int, Reason]], shuffled: Sequence[int]
) -> Iterator[tuple[int, Reason]]:
    # From the far end, which the cold start's own random tail reaches last.
    drawn: Iterator[tuple[int, Reason]] = ((index, "random") for index in reversed(shuffled))
    taken: set[int] = set()
    for source in islice(cycle([chosen] * (RANDOM_EVERY - 1) + [drawn]), len(shuffled)):
        index, reason = next(entry for entry in source if entry[0] not in taken)
        taken.add(index)
        yield index, reason
