"""Finding the meanings that many clauses share. Time and memory are linear in the clauses."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize

from annotation.summary.columns import Indices
from annotation.summary.encoder import Vectors
from annotation.summary.themes.examples import FEATURES_WITH_CAPITALS, KINDS_OF_THING

NO_THEME: Final = -1
FEWEST_REVIEWS: Final = 3

LINKED: Final = 0.35
"""The mean cosine between the clauses of a first, tight cluster."""
SAME: Final = 0.58
"""Clusters whose centres are as close as this are one."""
MEMBER: Final = 0.56
"""A clause belongs to the nearest centre, if it is as close as this."""
COHESION: Final = 0.38
"""The mean cosine between the clauses of a theme."""
VAGUE_CLAUSE, VAGUE_THEME = 0.6, 0.45
"""The cosines with "Terrible app" and its like, from which nothing more is said."""
LEANING: Final = 0.25
"""A theme's wording must lean as far as this, or it is only what such reviews mention."""

_CLUSTERED_AT_ONCE: Final = 3000
_COMPARED_AT_ONCE: Final = 8192
_ROUNDS: Final = 8
_FEWEST_COPIES: Final = 5
_CHANCE_SIZE: Final = 0.11
_SHRINKAGE: Final = 50
_MOST_SUBJECTS: Final = 30
_SUBJECT_SHARE, _FEWEST_SUBJECT_CLAUSES = 0.008, 20
_CAPITALISED: Final = 0.3
"""Reviewers often type a name in small letters."""
_WORD: Final = re.compile(r"\w{3,}")


def subject_words(texts: Sequence[str]) -> list[str]:
    """Return the frequent names, and the frequent words such as "app" for the thing reviewed."""
    having: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for text in texts:
        words = _WORD.findall(text)
        having.update({word.lower() for word in words})
        inside.update({word.lower() for word in words[1:]})
        capitalised.update({word.lower() for word in words[1:] if word.istitle()})
    names = {word for word, count in capitalised.items() if count > _CAPITALISED * inside[word]}
    candidates = (names - FEATURES_WITH_CAPITALS) | KINDS_OF_THING
    least = max(_SUBJECT_SHARE * len(texts), _FEWEST_SUBJECT_CLAUSES)
    found = [word for word in candidates if having[word] > least]
    return sorted(found, key=lambda word: (-having[word], word))[:_MOST_SUBJECTS]


class Subject:
    """What all clauses' vectors share, and what each of the `subject_words` adds to one.

    Unless that is taken out, the largest groups are of whatever names the product.
    """

    def __init__(self, words: Sequence[str], texts: Sequence[str], vectors: Vectors) -> None:
        self._column_of = {word: column for column, word in enumerate(words, 1)}
        has = self._words_in(texts)
        # The shrinkage leaves a handful of reviews their one complaint.
        gram = (has.T @ has).toarray() + _SHRINKAGE * np.eye(len(words) + 1, dtype=np.float32)
        self._effects = np.linalg.solve(gram, has.T @ vectors)

    def take_out(self, texts: Sequence[str], vectors: Vectors) -> None:
        for first in range(0, len(texts), _COMPARED_AT_ONCE):
            rows = slice(first, first + _COMPARED_AT_ONCE)
            vectors[rows] = normalize(vectors[rows] - self._words_in(texts[rows]) @ self._effects)

    def _words_in(self, texts: Sequence[str]) -> Any:
        cells = [
            (row, column)
            for row, text in enumerate(texts)
            for column in {0, *(self._column_of.get(w, 0) for w in _WORD.findall(text.lower()))}
        ]
        ones, shape = np.ones(len(cells), np.float32), (len(texts), len(self._column_of) + 1)
        return csr_array((ones, tuple(zip(*cells, strict=True))), shape)


def nearest(vectors: Vectors, centres: Vectors, least: float) -> tuple[Indices, Vectors]:
    """Return each vector's centre, or `NO_THEME` if none is as close as `least`, and its cosine."""
    places, cosines = np.full(len(vectors), NO_THEME), np.zeros(len(vectors), np.float32)
    for first in range(0, len(vectors) if len(centres) else 0, _COMPARED_AT_ONCE):
        rows = slice(first, first + _COMPARED_AT_ONCE)
        each = vectors[rows] @ centres.T
        places[rows], cosines[rows] = each.argmax(1), each.max(1)
    return np.where(cosines >= least, places, NO_THEME), cosines


def new_centres(clauses: Any, vectors: Vectors, known: Vectors, vague: Vectors) -> Vectors:
    """Return the themes among the clauses that no `known` centre holds.

    `clauses` are of one sign, with their `text`, `review` and `quotability`, and how their wording
    `leans` to that sign. Clustering is quadratic, so each round takes a sample of what is left.
    """
    centres = known
    # Among more clauses, more are alike by chance.
    fewest = max(round(_CHANCE_SIZE * min(len(clauses), _CLUSTERED_AT_ONCE) ** 0.5), FEWEST_REVIEWS)
    left = np.flatnonzero(nearest(vectors, known, MEMBER)[0] == NO_THEME)
    for number in range(_ROUNDS):
        drawn = np.sort(np.random.default_rng(number).permutation(left)[:_CLUSTERED_AT_ONCE])
        found = _themes_in(clauses.iloc[drawn], vectors[drawn], vague, fewest)
        found = found[nearest(found, centres, SAME)[0] == NO_THEME]
        if not len(found):
            break
        centres = np.concatenate([centres, found])
        left = left[nearest(vectors[left], found, MEMBER)[0] == NO_THEME]
    return centres[len(known) :]


def _themes_in(clauses: Any, vectors: Vectors, vague: Vectors, fewest: int) -> Vectors:
    tight = _holding(clauses, _clusters(vectors, LINKED))
    if not tight:
        return vectors[:0]
    centres = _centres(vectors, tight)
    merged = _clusters(centres, SAME)
    places = nearest(vectors, centres, SAME)[0]
    groups = _holding(clauses, np.where(places == NO_THEME, NO_THEME, merged[places]))
    centres = _anchored(clauses, vectors, groups)
    places = nearest(vectors, centres, MEMBER)[0]
    kept = [
        places[rows[0]]
        for rows in _holding(clauses, places, fewest)
        if clauses.leans.iloc[rows].mean() >= LEANING and _cohesion(vectors[rows]) >= COHESION
    ]
    return np.asarray(centres[kept][nearest(centres[kept], vague, VAGUE_THEME)[0] == NO_THEME])


def _anchored(clauses: Any, vectors: Vectors, groups: Sequence[Indices]) -> Vectors:
    """Return centres that lie halfway to each group's best quote.

    A mean alone gathers all that is on the topic, and the list must count who said what it quotes.
    """
    means = _centres(vectors, groups)
    quotability = clauses.quotability.to_numpy()
    best = [
        rows[(vectors[rows] @ mean + quotability[rows]).argmax()]
        for rows, mean in zip(groups, means, strict=True)
    ]
    return np.asarray(normalize(means + vectors[best])) if best else means


def _cohesion(vectors: Vectors) -> float:
    """Return the mean cosine between two of them."""
    count = len(vectors)
    return float((np.square(vectors.sum(0)).sum() - count) / (count * (count - 1)))


def _clusters(vectors: Vectors, cosine: float) -> Indices:
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.int64)
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - cosine
    )
    return np.asarray(clustering.fit_predict((1 - vectors @ vectors.T).clip(0)))


def _holding(clauses: Any, labels: Indices, fewest: int = FEWEST_REVIEWS) -> list[Indices]:
    """Return the rows of each group that enough reviews are in. Some files hold reviews twice."""
    groups = clauses.groupby(labels)
    sizes = groups[["review", "text"]].nunique().drop(NO_THEME, errors="ignore")
    is_varied = (sizes.text >= FEWEST_REVIEWS) | (sizes.review >= _FEWEST_COPIES)
    return [groups.indices[one] for one in sizes.index[(sizes.review >= fewest) & is_varied]]


def _centres(vectors: Vectors, groups: Sequence[Indices]) -> Vectors:
    if not groups:
        return vectors[:0]
    return np.asarray(normalize(np.array([vectors[rows].mean(0) for rows in groups])))
