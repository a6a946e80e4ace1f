"""How far annotators agree: span F1, Cohen's kappa and Krippendorff's alpha."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from rncrf.metrics.scoring import Score
from rncrf.text.labels import Label, Labels, Span
from rncrf.text.sentences import Sentence
from rncrf.text.tags import tokens_under


@dataclass(frozen=True, slots=True)
class Versions:
    """A tokenised sentence, and each annotator's labels for it by name."""

    sentence: Sentence
    by_annotator: Mapping[str, Labels]


@dataclass(frozen=True, slots=True)
class PairAgreement:
    """Two annotators, on the sentences that both labelled. A figure is None where undefined."""

    first: str
    second: str
    sentences: int
    tokens: int
    first_spans: int
    second_spans: int
    exact_matches: int
    overlap_matches: int
    kappa: float | None

    @property
    def span_f1(self) -> float | None:
        return _f1([self], self.exact_matches)

    @property
    def overlap_f1(self) -> float | None:
        return _f1([self], self.overlap_matches)


@dataclass(frozen=True, slots=True)
class DisputedWord:
    """A word, case-folded, that some annotators marked and others did not."""

    word: str
    disputed: int
    occurrences: int


@dataclass(frozen=True, slots=True)
class Agreement:
    """One label, on the sentences that two or more annotators labelled for it."""

    sentences: int
    tokens: int
    pairs: tuple[PairAgreement, ...]
    alpha: float | None
    disputed_words: tuple[DisputedWord, ...]

    @property
    def span_f1(self) -> float | None:
        """Exact F1 in percent, from the counts of all pairs together."""
        return _f1(self.pairs, sum(pair.exact_matches for pair in self.pairs))

    @property
    def overlap_f1(self) -> float | None:
        return _f1(self.pairs, sum(pair.overlap_matches for pair in self.pairs))

    @property
    def kappa(self) -> float | None:
        """The mean of the pairs' kappas, weighted by the tokens that each pair shares."""
        defined = [(pair.kappa, pair.tokens) for pair in self.pairs if pair.kappa is not None]
        total = sum(tokens for _, tokens in defined)
        return sum(kappa * tokens for kappa, tokens in defined) / total if total else None


def cohen_kappa(ratings: Iterable[tuple[Hashable, Hashable]]) -> float | None:
    """Return kappa for two raters, or None where chance alone would make them agree."""
    table = Counter(ratings)
    first: Counter[Hashable] = Counter()
    second: Counter[Hashable] = Counter()
    for (one, other), count in table.items():
        first[one] += count
        second[other] += count
    items = table.total()
    agreed = sum(table[value, value] for value in first)
    by_chance = sum(first[value] * second[value] for value in first)
    if by_chance == items**2:
        return None
    return (items * agreed - by_chance) / (items**2 - by_chance)


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Return nominal alpha, or None where the values never vary.

    A unit holds the values it was given, by any number of raters.
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit, repeats in Counter(tuple(unit) for unit in units if len(unit) > 1).items():
        counts = Counter(unit)
        observed += repeats * _unequal_pairs(counts) / (len(unit) - 1)
        totals.update({value: repeats * count for value, count in counts.items()})
    possible = _unequal_pairs(totals)
    return 1 - observed * (totals.total() - 1) / possible if possible else None


def overlap_matches(first: Sequence[Span], second: Sequence[Span]) -> int:
    """Return the size of the largest one-to-one matching of overlapping spans in text order."""
    matches = i = j = 0
    while i < len(first) and j < len(second):
        if first[i].overlaps(second[j]):
            matches, i, j = matches + 1, i + 1, j + 1
        elif first[i].end <= second[j].start:
            i += 1
        else:
            j += 1
    return matches


@dataclass(frozen=True, slots=True)
class _Marking:
    spans: tuple[Span, ...]
    inside: tuple[bool, ...]


def measure_agreement(sentences: Iterable[Versions], label: Label) -> Agreement:
    """Compare the annotators who looked for the label. A token is inside such a span or not."""
    shared: dict[tuple[str, str], list[tuple[_Marking, _Marking]]] = defaultdict(list)
    units: list[tuple[bool, ...]] = []
    words: list[str] = []
    compared = 0
    for versions in sentences:
        markings = {
            name: _marking(versions.sentence, labels.of(label))
            for name, labels in sorted(versions.by_annotator.items())
            if label in labels.covers
        }
        if len(markings) < 2:
            continue
        compared += 1
        for first, second in combinations(markings, 2):
            shared[first, second].append((markings[first], markings[second]))
        units.extend(zip(*(marking.inside for marking in markings.values()), strict=True))
        words.extend(word.casefold() for word in versions.sentence.words)

    occurrences = Counter(words)
    disputed = Counter(word for word, unit in zip(words, units, strict=True) if len(set(unit)) > 1)
    return Agreement(
        sentences=compared,
        tokens=len(units),
        pairs=tuple(_compare(*names, shared[names]) for names in sorted(shared)),
        alpha=krippendorff_alpha(units),
        disputed_words=tuple(
            DisputedWord(word, count, occurrences[word]) for word, count in disputed.most_common()
        ),
    )


def _marking(sentence: Sentence, spans: tuple[Span, ...]) -> _Marking:
    inside = {index for span in spans for index in tokens_under(sentence.tokens, span)}
    return _Marking(spans, tuple(index in inside for index in range(len(sentence.tokens))))


def _compare(first: str, second: str, shared: list[tuple[_Marking, _Marking]]) -> PairAgreement:
    return PairAgreement(
        first=first,
        second=second,
        sentences=len(shared),
        tokens=sum(len(one.inside) for one, _ in shared),
        first_spans=sum(len(one.spans) for one, _ in shared),
        second_spans=sum(len(other.spans) for _, other in shared),
        exact_matches=sum(
            len({span.extent for span in one.spans} & {span.extent for span in other.spans})
            for one, other in shared
        ),
        overlap_matches=sum(overlap_matches(one.spans, other.spans) for one, other in shared),
        kappa=cohen_kappa(
            pair for one, other in shared for pair in zip(one.inside, other.inside, strict=True)
        ),
    )


def _f1(pairs: Sequence[PairAgreement], matches: int) -> float | None:
    first = sum(pair.first_spans for pair in pairs)
    second = sum(pair.second_spans for pair in pairs)
    return Score(matches, first, second).f1 if first + second else None


def _unequal_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
