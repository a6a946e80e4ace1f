"""Completing people's labels with a model's, for a dataset that they checked only part of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Final

from rncrf.metrics.scoring import Measure, tuple_kind
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import BOTH, LABELS, Label, Labels, Part, Quad, Span, end_identities
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

_FIELDS: Final[dict[Part, str]] = {"polarities": "polarity", "categories": "category"}


@dataclass(frozen=True, slots=True)
class Scope:
    """Which labels, and which parts of quads, are known or wanted."""

    labels: frozenset[Label]
    parts: frozenset[Part] = frozenset()

    @classmethod
    def of(cls, labels: Labels) -> Scope:
        return cls(labels.covers, labels.parts)

    def is_met_by(self, labels: Labels) -> bool:
        return self.labels <= labels.covers and self.parts <= labels.parts

    def settles(self, measure: Measure) -> bool:
        """Return whether labels of this scope leave nothing of the measure to a model."""
        return measure in self.measures or (measure == "TRIPLET" and "QUAD" in self.measures)

    @property
    def measures(self) -> tuple[Measure, ...]:
        """What can be scored: each label, and the fullest tuple."""
        kind = tuple_kind(self.parts) if self.labels == BOTH else None
        labels = tuple(label for label in LABELS if label in self.labels)
        return (*labels, kind) if kind else labels


def items(labels: Labels, measure: Measure) -> set[object]:
    """Return the spans or the tuples that a measure counts."""
    if measure in LABELS:
        return {span.extent for span in labels.spans if span.label == measure}
    return {quad if measure == "QUAD" else replace(quad, category=None) for quad in labels.quads}


def fill_in(
    model: Model, sentences: Sequence[Sentence], scope: Scope, progress: Progress = silent
) -> list[Labels]:
    """Return each parsed sentence's labels, with the model's for what they lack of the scope."""
    assessments = model.assess(sentences, progress, parts=scope.parts)
    return [
        completed(one.labels, prediction(said.spans, said.quads, one.labels, scope))
        for one, said in zip(sentences, assessments, strict=True)
    ]


def prediction(
    suggested: Sequence[Span], quads: Sequence[Quad], known: Labels, scope: Scope
) -> Labels:
    """Turn suggestions into what the model would state. It covers what `known` does not.

    The known spans come along where quads may join them. Quads that are unlikely as a whole go.
    """
    covers = scope.labels - known.covers
    spans = [span for span in suggested if span.label in covers]
    if not scope.parts:
        return Labels(tuple(spans), covers)
    from rncrf.model.quads.predicting import worth_stating  # It imports torch.

    spans += [Span(*span.identity) for span in known.spans]
    marked = {span.identity for span in spans}
    joined = [quad for quad in quads if marked.issuperset(end_identities(quad.ends))]
    return Labels.from_quads(worth_stating(joined, spans), spans, covers, scope.parts)


def completed(known: Labels, predicted: Labels) -> Labels:
    """Add to people's labels what they have not looked for. Nothing of theirs is changed."""
    added = [
        span
        for span in predicted.spans
        if span.label not in known.covers
        and not any(map(span.overlaps, (*known.spans, *known.disputed)))
    ]
    spans = (*known.spans, *added)
    marked = {span.identity for span in spans}
    said = [quad for quad in predicted.quads if marked.issuperset(end_identities(quad.ends))]
    if "links" in known.parts:
        quads = [_with_parts(quad, said, predicted.parts - known.parts) for quad in known.quads]
    else:
        quads = _joined(known, said, predicted.parts - known.parts)
    return replace(
        known,
        spans=spans,
        covers=known.covers | predicted.covers,
        quads=tuple(quads),
        parts=known.parts | predicted.parts,
    )


def _joined(known: Labels, said: Sequence[Quad], lacking: frozenset[Part]) -> list[Quad]:
    """Without links, people's quads have one end. The model's take over what those say."""
    quads = [_with_parts(quad, known.quads, known.parts) for quad in said]
    for own in known.quads:
        is_carried = any(
            _share_an_end(own, quad)
            and own.polarity in (None, quad.polarity)
            and own.category in (None, quad.category)
            for quad in quads
        )
        if not is_carried:
            quads.append(_with_parts(own, said, lacking))
    return quads


def _with_parts(quad: Quad, others: Sequence[Quad], parts: frozenset[Part]) -> Quad:
    """Take these parts from the quad with the same ends, or else from one that shares an end."""
    related = [other for other in others if _share_an_end(quad, other)]
    nearest = max(related, key=lambda other: other.ends == quad.ends, default=None)
    if nearest is None:
        return quad
    taken = {name: getattr(nearest, name) for part, name in _FIELDS.items() if part in parts}
    return replace(quad, **{name: value for name, value in taken.items() if value})


def _share_an_end(one: Quad, other: Quad) -> bool:
    ends = set(end_identities(one.ends))
    return one.ends == other.ends or not ends.isdisjoint(end_identities(other.ends))
