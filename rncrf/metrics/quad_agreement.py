"""How far annotators agree on links, polarities and categories."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Final

from rncrf.metrics.agreement import Versions, krippendorff_alpha
from rncrf.metrics.scoring import Score
from rncrf.text.labels import PARTS, Ends, Labels, Part, Quad

_TUPLES: Final[dict[str, frozenset[Part]]] = {
    "link_f1": frozenset({"links"}),
    "triplet_f1": frozenset({"links", "polarities"}),
    "quad_f1": frozenset(PARTS),
}


@dataclass(frozen=True, slots=True)
class Figure:
    """`value` is None where it is undefined. `items` is how many things were compared."""

    value: float | None
    items: int


@dataclass(frozen=True, slots=True)
class QuadAgreement:
    """Only the figures that have something to compare are there."""

    sentences: int
    figures: Mapping[str, Figure]


def measure_quad_agreement(sentences: Iterable[Versions]) -> QuadAgreement:
    """Compare the annotators who looked for the same parts.

    Each F1 is of exact tuples, in percent, over all pairs of annotators. Each alpha is on the
    ends to which two or more of them gave a value, so it leaves out differences in spans.
    """
    every = (list(one.by_annotator.values()) for one in sentences)
    shared = [one for one in every if any(a.parts & b.parts for a, b in combinations(one, 2))]
    figures = {name: _f1(shared, parts) for name, parts in _TUPLES.items()}
    figures["polarity_alpha"] = _alpha(shared, lambda quad: quad.polarity)
    figures["category_alpha"] = _alpha(shared, lambda quad: quad.category)
    return QuadAgreement(len(shared), {name: one for name, one in figures.items() if one.items})


def _f1(shared: Iterable[Sequence[Labels]], parts: frozenset[Part]) -> Figure:
    hits = firsts = seconds = 0
    for versions in shared:
        tuples = [_tuples(one, parts) for one in versions if parts <= one.parts]
        for first, second in combinations(tuples, 2):
            hits += len(first & second)
            firsts += len(first)
            seconds += len(second)
    return Figure(Score(hits, firsts, seconds).f1 if firsts + seconds else None, firsts + seconds)


def _tuples(labels: Labels, parts: frozenset[Part]) -> set[Quad]:
    return {
        Quad(
            *quad.ends,
            quad.category if "categories" in parts else None,
            quad.polarity if "polarities" in parts else None,
        )
        for quad in labels.quads
    }


def _alpha(shared: Iterable[Sequence[Labels]], part: Callable[[Quad], Hashable]) -> Figure:
    units = []
    for versions in shared:
        given: dict[Ends, dict[int, set[Hashable]]] = defaultdict(lambda: defaultdict(set))
        for annotator, labels in enumerate(versions):
            for quad in filter(part, labels.quads):
                given[quad.ends][annotator].add(part(quad))
        units += [[*map(frozenset, one.values())] for one in given.values() if len(one) > 1]
    return Figure(krippendorff_alpha(units), len(units))
