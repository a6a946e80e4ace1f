"""Finds labels that models trained on the other sentences do not believe."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Final

import numpy as np

from rncrf.active.learner import Learner
from rncrf.active.quad_disagreement import contradiction
from rncrf.active.ranking import MINIMUM_EXAMPLES, ready_labels
from rncrf.errors import RncrfError
from rncrf.model.assessment import Assessment
from rncrf.text import partition
from rncrf.text.labels import Label, Labels, Part, Span, end_identities
from rncrf.text.sentences import Sentence, text_identity
from rncrf.text.tags import TAGS, allowed_tags, spans_to_tags

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

FOLDS: Final = 5
WORTH_READING: Final = 0.01
"""Few labels with a higher chance are wrong, as `benchmarks/review_queue.py` shows."""


@dataclass(frozen=True, slots=True)
class Disagreement:
    """A labelled sentence that a model which never saw it would label otherwise."""

    index: int
    strength: float
    """Minus the log probability that the model gives the labels at their least likely token."""
    proposal: Labels
    """The spans as the model would have them. It has `parts` only if the quads are in doubt."""


def find_disagreements(labelled: Sequence[Sentence], learner: Learner) -> list[Disagreement]:
    """Cross-validate, and return the sentences whose labels were not predicted, worst first."""
    ready = ready_labels(labelled)
    if not ready or len({text_identity(sentence.text) for sentence in labelled}) < FOLDS:
        raise RncrfError(
            f"Too few labels to check. Mark terms in at least {MINIMUM_EXAMPLES} different "
            "sentences first."
        )
    found = []
    learnt = {part for sentence in labelled for part in sentence.labels.parts}
    for model, held_out in _folds(labelled, learner, learnt):
        by_parts: dict[frozenset[Part], list[int]] = {}
        for index, assessment in zip(held_out, _from_text(model, labelled, held_out), strict=True):
            if disagreement := _compare(index, labelled[index], assessment, ready):
                found.append(disagreement)
            if parts := labelled[index].labels.parts.intersection(model.heads):
                by_parts.setdefault(parts, []).append(index)
        for parts, indices in by_parts.items():
            found += _compare_quads(model, labelled, indices, parts)
    # Where it doubts both the spans and the quads, the stronger doubt is shown.
    strongest = {each.index: each for each in sorted(found, key=lambda each: each.strength)}
    return sorted(strongest.values(), key=lambda each: (-each.strength, each.index))


def _folds(
    labelled: Sequence[Sentence], learner: Learner, parts: Collection[Part]
) -> Iterator[tuple[Model, list[int]]]:
    """Yield each model, and the sentences of which it saw no copy, nor their reviews."""
    folds = np.array(partition.folds(labelled, FOLDS, learner.seed))
    for fold in range(FOLDS):

        def report(_stage: str, share: float | None, fold: int = fold) -> None:
            learner.progress(f"Training model {fold + 1} of {FOLDS}", (fold + (share or 0)) / FOLDS)

        others = [labelled[index] for index in np.flatnonzero(folds != fold).tolist()]
        model = replace(learner, progress=report).fit(others, parts=parts)
        yield model, np.flatnonzero(folds == fold).tolist()


def _from_text(model: Model, labelled: Sequence[Sentence], indices: list[int]) -> list[Assessment]:
    return model.assess([replace(labelled[index], labels=Labels()) for index in indices])


def _compare_quads(
    model: Model, labelled: Sequence[Sentence], indices: list[int], parts: frozenset[Part]
) -> Iterator[Disagreement]:
    given = [replace(labelled[i], labels=labelled[i].labels.only_parts(())) for i in indices]
    for index, assessment in zip(indices, model.assess(given, parts=parts), strict=True):
        labels = labelled[index].labels
        # The model also suggests spans for a label that nobody has looked for.
        marked = {span.identity for span in labels.spans}
        said = [quad for quad in assessment.quads if marked.issuperset(end_identities(quad.ends))]
        if found := contradiction(labels, said, parts):
            chance, quads = found
            proposal = Labels.from_quads(quads, labels.spans, labels.covers, labels.parts)
            yield Disagreement(index, -float(np.log(max(chance, 1e-30))), proposal)


def _compare(
    index: int, sentence: Sentence, assessment: Assessment, ready: frozenset[Label]
) -> Disagreement | None:
    judged = sentence.labels.only(ready)
    predicted = [span for span in assessment.spans if span.label in judged.covers]
    masks = np.array(allowed_tags(sentence.tokens, judged), dtype=int)
    allowed = (masks[:, None] >> np.arange(len(TAGS)) & 1).astype(bool)
    tags = spans_to_tags(sentence.tokens, predicted).tags
    if all(allowed[token, tag] for token, tag in enumerate(tags)):
        return None
    least_likely = float((assessment.marginals * allowed).sum(axis=1).min())
    return Disagreement(
        index, -float(np.log(max(least_likely, 1e-30))), _proposal(sentence, predicted, ready)
    )


def _proposal(sentence: Sentence, predicted: Sequence[Span], ready: frozenset[Label]) -> Labels:
    """Keep the spans that the model cannot judge."""
    kept = [span for span in sentence.labels.spans if span.label not in ready]
    fitting = [span for span in predicted if not any(map(span.overlaps, kept))]
    return Labels((*kept, *fitting), sentence.labels.covers).only_parts(())
