"""What the heads know of a candidate beside the encoder's states, as 64-bit keys.

Saved models depend on the names and on how the keys are made.
"""

from typing import Final

import numpy as np

from rncrf.model.compiled import Indices, Keys
from rncrf.model.features.templates import combined_keys
from rncrf.model.features.tokens import PackedTokens
from rncrf.model.features.vocabulary import as_keys, digest
from rncrf.model.quads.candidates import Candidates
from rncrf.text.pairs import ARC_COST

ABSENT: Final = 0
"""The key in a slot that has no feature."""
_DISTANCES: Final = (1, 2, 3, 4, 5, 7, 10, 15, 25)
_BETWEEN: Final = 10
_NEAR: Final = 5
_IN_SENTENCE: Final = 24
_NEGATION_REACH: Final = 7
_AUXILIARIES: Final = "is are was were do does did has have had ca wo could would should ai"
_NEGATIONS: Final = as_keys(
    map(
        digest,
        [
            *("not", "n't", "n’t", "nt", "never", "no", "cannot", "hardly", "barely", "without"),
            *(f"{verb}nt" for verb in _AUXILIARIES.split()),
        ],
    )
)
_COPULAS: Final = as_keys(map(digest, ("is", "are", "was", "were")))
_CLAUSE_BREAKS: Final = as_keys(map(digest, (",", ".", ";", "!", "but", "and", "though")))


def link_features(candidates: Candidates, tokens: PackedTokens) -> Keys:
    """Return (candidates, slots): how the two ends stand to each other and to their rivals.

    A lone end is described by its nearest partner, the one that it would have to turn down.
    """
    words = tokens.attribute("word")
    has_aspect, has_opinion = candidates.aspects[:, 1] > 0, candidates.opinions[:, 1] > 0
    kind, paired = has_aspect + 2 * has_opinion, has_aspect & has_opinion
    aspects, opinions = candidates.aspects, candidates.opinions
    gap = np.column_stack(
        [np.minimum(aspects[:, 1], opinions[:, 1]), np.maximum(aspects[:, 0], opinions[:, 0])]
    )
    gap[~paired] = 0
    width = gap[:, 1] - gap[:, 0]
    path, arcs = _paths(tokens, (aspects[:, 1] - 1) * paired, (opinions[:, 1] - 1) * paired)
    cost = np.where(paired, width + ARC_COST * arcs, np.iinfo(np.int32).max)
    for_aspect, nearest_opinion = _ranks(aspects[:, 1], cost)
    for_opinion, nearest_aspect = _ranks(opinions[:, 1], cost)
    pair = np.select(
        [kind == 1, kind == 2], [nearest_opinion, nearest_aspect], np.arange(len(kind))
    )

    order = aspects[:, 0] < opinions[:, 0]
    between = _words_in(words, gap, _BETWEEN)
    crossed = [_count_in(ends[:, 1], gap, len(words)) for ends in (aspects, opinions)]
    ranks = [for_aspect.clip(max=2), for_opinion.clip(max=2)]
    # In "was good service was slow", "good" already has a subject and "service" a predicate.
    is_predicate = np.any([_is_copula(words, opinions[:, 0] - n, candidates) for n in (1, 2)], 0)
    is_subject = _is_copula(words, aspects[:, 1], candidates)
    of_pair = {
        "copulas": [order, is_predicate, is_subject, *crossed],
        "distance": [order, np.digitize(width, _DISTANCES)],
        "crossed": [order, *crossed],
        "ranks": ranks,
        "ranks crossed": [order, *ranks, *crossed],
        "short gap": [order, *(between[:, :3] * (width <= 3)[:, None]).T],
        "gap edges": [order, between[:, 0]],
        "gap end": [order, words[gap[:, 1] - 1] * (width > 0)],
    }
    columns = [
        combined_keys(name, kind, paired[pair], *((part * paired)[pair] for part in parts))
        for name, parts in of_pair.items()
    ]
    in_tree = (paired & (arcs > 0))[pair]
    columns.append(combined_keys("path", kind, path[pair]) * in_tree)
    columns.append(combined_keys("arcs", kind, arcs[pair].clip(max=7)) * in_tree)
    counts = [
        _count_in(ends[:, 1], candidates.sentences, len(words)) for ends in (aspects, opinions)
    ]
    columns.append(combined_keys("counts", kind, *counts))
    for name, ends in (("aspect", aspects), ("opinion", opinions)):
        for place, token in (
            ("before", ends[:, 0] - 1),
            ("last", ends[:, 1] - 1),
            ("after", ends[:, 1]),
        ):
            word = _word_at(words, token, candidates) * (ends[:, 1] > 0)
            columns.append(_bag(f"{name} {place}", word, paired))
    return np.column_stack([*columns, _bag("between", between[pair], paired[:, None])])


def word_features(candidates: Candidates, tokens: PackedTokens) -> Keys:
    """Return (candidates, slots): the words in and around the ends, a negation among them."""
    words, stems = tokens.attribute("word"), tokens.attribute("prefix5")
    judging, around = candidates.judging(), candidates.around(_NEAR)
    kind = (candidates.aspects[:, 1] > 0) + 2 * (candidates.opinions[:, 1] > 0)
    before = np.column_stack([around[:, 0], judging[:, 0]])
    after = np.column_stack([judging[:, 1], around[:, 1]])
    negated = is_negated(candidates, tokens)
    nearby = candidates.around(_IN_SENTENCE // 2)
    return np.column_stack(
        [
            combined_keys("kind", kind),
            combined_keys("negated", negated, kind >= 2),
            _bag("negated stem", _words_in(stems, candidates.opinions, 1), negated[:, None]),
            _bag("aspect", _words_in(words, candidates.aspects, 3)),
            _bag("opinion", _words_in(words, candidates.opinions, 3)),
            _bag("opinion stem", _words_in(stems, candidates.opinions, 2)),
            _bag("previous", _word_at(words, judging[:, 0] - 1, candidates)),
            _bag("before", _words_in(words, before, _NEAR)),
            _bag("after", _words_in(words, after, _NEAR)),
            _bag("nearby", _words_in(stems, nearby, _IN_SENTENCE)),
        ]
    )


def is_negated(candidates: Candidates, tokens: PackedTokens) -> np.ndarray:
    """Return whether an English negation, in any spelling, comes shortly before in the clause."""
    words, places = tokens.attribute("word"), candidates.judging()[:, 0]
    earlier = np.column_stack(
        [_word_at(words, places - back, candidates) for back in range(1, _NEGATION_REACH + 1)]
    )
    in_clause = np.isin(earlier, _CLAUSE_BREAKS).cumsum(1) == 0
    return np.asarray((np.isin(earlier, _NEGATIONS) & in_clause).any(1))


def _bag(name: str, words: Keys, *more: np.ndarray) -> Keys:
    return np.where(words == ABSENT, ABSENT, combined_keys(name, words, *more))


def _word_at(words: Keys, places: Indices, candidates: Candidates) -> Keys:
    inside = (candidates.sentences[:, 0] <= places) & (places < candidates.sentences[:, 1])
    return np.where(inside, words.take(places, mode="clip"), ABSENT)


def _is_copula(words: Keys, places: Indices, candidates: Candidates) -> np.ndarray:
    return np.isin(_word_at(words, places, candidates), _COPULAS)


def _words_in(words: Keys, ranges: Indices, most: int) -> Keys:
    places = ranges[:, :1] + np.arange(most)
    return np.where(places < ranges[:, 1:], words.take(places, mode="clip"), ABSENT)


def _count_in(stops: Indices, ranges: Indices, tokens: int) -> Indices:
    """Count, up to two, the spans that end in each range."""
    ended = np.zeros(tokens + 1, np.int64)
    ended[stops] = 1
    ended = ended.cumsum()
    counts: Indices = (ended[ranges[:, 1]] - ended[ranges[:, 0]]).clip(0, 2)
    return counts


def _ranks(groups: Indices, cost: Indices) -> tuple[Indices, Indices]:
    """Return each row's place by cost within its group, and the group's cheapest row."""
    order = np.lexsort((cost, groups))
    firsts = np.searchsorted(groups[order], groups[order])
    ranks, cheapest = np.empty_like(order), np.empty_like(order)
    ranks[order], cheapest[order] = np.arange(len(order)) - firsts, order[firsts]
    return ranks, cheapest


def _paths(tokens: PackedTokens, starts: Indices, ends: Indices) -> tuple[Keys, Indices]:
    """Return a key for the relations on each dependency path, and its length: 0 with no tree."""
    relations = tokens.attribute("relation")
    places = [starts.copy(), ends.copy()]
    sides = [np.zeros(len(starts), np.int64) for _ in places]
    arcs = np.zeros(len(starts), np.int64)
    while True:
        depths = [tokens.depths[place] for place in places]
        apart = (places[0] != places[1]) & (np.maximum(*depths) > 0)
        if not apart.any():
            return combined_keys("", *sides), arcs
        arcs += apart
        climbing = (apart & (depths[0] >= depths[1]), apart & (depths[0] < depths[1]))
        for place, side, rows in zip(places, sides, climbing, strict=True):
            side[rows] = combined_keys("", side[rows], relations[place[rows]])
            place[rows] = tokens.heads[place[rows]]
