"""Precision, recall and F1 by exact offsets, as SemEval scores them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Final, Literal, get_args

from rncrf.text.labels import BOTH, LABELS, Label, Labels, Part, Quad, Span

TupleKind = Literal["TRIPLET", "QUAD"]
TUPLE_KINDS: Final[tuple[TupleKind, ...]] = get_args(TupleKind)
Measure = Label | TupleKind
"""What an F1 is of."""


@dataclass(frozen=True, slots=True)
class Score:
    """Counts of spans, and the percentages that follow from them."""

    hits: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.hits + other.hits, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return 100 * self.hits / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.hits / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.hits / (self.predicted + self.gold) if self.hits else 0.0


def score_sentence(gold: Labels, predicted: Iterable[Span], label: Label) -> Score:
    """Score one label. It counts for nothing where it is not covered, or is in dispute."""
    if label not in gold.covers or any(span.label == label for span in gold.disputed):
        return Score()
    wanted = {span.extent for span in gold.of(label)}
    found = {span.extent for span in predicted if span.label == label}
    return Score(len(wanted & found), len(found), len(wanted))


def tuple_kind(parts: Collection[Part]) -> TupleKind | None:
    """Return the fullest tuple that these parts make, if they make one."""
    if not {"links", "polarities"} <= set(parts):
        return None
    return "QUAD" if "categories" in parts else "TRIPLET"


def sentence_scores(
    gold: Sequence[Labels], predicted: Sequence[Labels]
) -> dict[Measure, list[Score]]:
    """Return, for each measure, the scores of the sentences that can judge it.

    Triplets and quads count whole, implicit ends included, where both sides have their parts.
    """
    scores: dict[Measure, list[Score]] = {measure: [] for measure in (*LABELS, *TUPLE_KINDS)}
    for wanted, found in zip(gold, predicted, strict=True):
        for label in wanted.covers:
            scores[label].append(score_sentence(wanted, found.spans, label))
        fullest = tuple_kind(wanted.parts & found.parts)
        if fullest and wanted.covers == BOTH and not wanted.in_dispute:
            for kind in TUPLE_KINDS[: TUPLE_KINDS.index(fullest) + 1]:
                right, said = _tuples(wanted, kind), _tuples(found, kind)
                scores[kind].append(Score(len(right & said), len(said), len(right)))
    return {measure: each for measure, each in scores.items() if each}


def score_labels(gold: Sequence[Labels], predicted: Sequence[Labels]) -> dict[Measure, Score]:
    """Score the spans, and any triplets and quads."""
    return {
        measure: sum(each, Score()) for measure, each in sentence_scores(gold, predicted).items()
    }


def score(gold: Sequence[Labels], predicted: Sequence[Sequence[Span]]) -> dict[Label, Score]:
    """Do the same for a tagger that gives only spans."""
    scores = score_labels(gold, [Labels(tuple(spans), BOTH) for spans in predicted])
    return {label: scores[label] for label in LABELS if label in scores}


def _tuples(labels: Labels, kind: TupleKind) -> set[Quad]:
    return {quad if kind == "QUAD" else replace(quad, category=None) for quad in labels.quads}
