"""Finding the meanings that many clauses share. Time and memory are linear in the clauses."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize

from annotation.summary.columns import Indices
from annotation.summary.encoder import Vectors

NO_THEME: Final = -1
FEWEST_REVIEWS: Final = 3

LINKED: Final = 0.33
"""The mean cosine between the clauses of a first, tight cluster."""
SAME: Final = 0.58
"""Clusters whose centres are as close as this are one."""
MEMBER: Final = 0.55
"""A clause belongs to the nearest centre, if it is as close as this."""
VAGUE_CLAUSE, VAGUE_THEME = 0.6, 0.45
"""The cosines with "Terrible app" and its like, from which nothing more is said."""
LEANING: Final = 0.25
"""A theme's wording must lean as far as this, or it is only what such reviews mention."""

_CLUSTERED_AT_ONCE: Final = 3000
_COMPARED_AT_ONCE: Final = 8192
_ROUNDS: Final = 8
_FEWEST_COPIES: Final = 5
_SHRINKAGE: Final = 50
_WORD: Final = re.compile(r"\w{3,}")


def subject_words(texts: Sequence[str], signs: NDArray[np.float64]) -> list[str]:
    """Return the names, and the words such as "app" that are everywhere in praise and blame."""
    having: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    by_sign: Counter[tuple[str, float]] = Counter()
    for text, sign in zip(texts, signs, strict=True):
        words = _WORD.findall(text)
        different = {word.lower() for word in words}
        having.update(different)
        by_sign.update((word, sign) for word in different)
        inside.update({word.lower() for word in words[1:]})
        capitalised.update({word.lower() for word in words[1:] if word[0].isupper()})
    found = []
    for word, count in having.items():
        is_name = count > max(0.008 * len(texts), 20) and capitalised[word] > 0.4 * inside[word] > 0
        rarer_side = min(by_sign[word, -1], by_sign[word, 1])
        if is_name or (count > max(0.07 * len(texts), 100) and rarer_side > 0.1 * count):
            found.append(word)
    return sorted(found)


def without_subject(vectors: Vectors, texts: Sequence[str], words: Sequence[str]) -> Vectors:
    """Take out, in place, what all clauses share and what each of `words` adds. Return the former.

    Otherwise the largest groups are of whatever names the product.
    """
    column_of = {word: column for column, word in enumerate(words, 1)}
    cells = [
        (row, column)
        for row, text in enumerate(texts)
        for column in {0, *(column_of.get(word, 0) for word in _WORD.findall(text.lower()))}
    ]
    shape = (len(texts), len(words) + 1)
    has = csr_array((np.ones(len(cells), np.float32), tuple(zip(*cells, strict=True))), shape)
    # The shrinkage leaves a handful of reviews their one complaint.
    gram = (has.T @ has).toarray() + _SHRINKAGE * np.eye(shape[1], dtype=np.float32)
    effects: Vectors = np.linalg.solve(gram, has.T @ vectors)
    for first in range(0, len(texts), _COMPARED_AT_ONCE):
        rows = slice(first, first + _COMPARED_AT_ONCE)
        vectors[rows] = normalize(vectors[rows] - has[rows] @ effects)
    return np.asarray(effects[0])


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

    `clauses` are of one sign, with their `text`, their `review` and how their wording `leans` to
    that sign. Clustering is quadratic, so each round takes a sample of what is left.
    """
    centres = known
    left = np.flatnonzero(nearest(vectors, known, MEMBER)[0] == NO_THEME)
    for number in range(_ROUNDS):
        drawn = np.sort(np.random.default_rng(number).permutation(left)[:_CLUSTERED_AT_ONCE])
        found = _themes_in(clauses.iloc[drawn], vectors[drawn], vague)
        found = found[nearest(found, centres, SAME)[0] == NO_THEME]
        if not len(found):
            break
        centres = np.concatenate([centres, found])
        left = left[nearest(vectors[left], found, MEMBER)[0] == NO_THEME]
    return centres[len(known) :]


def _themes_in(clauses: Any, vectors: Vectors, vague: Vectors) -> Vectors:
    tight = _holding(clauses, _clusters(vectors, LINKED))
    if not tight:
        return vectors[:0]
    centres = _centres(vectors, tight)
    merged = _clusters(centres, SAME)
    places = nearest(vectors, centres, MEMBER)[0]
    groups = _holding(clauses, np.where(places == NO_THEME, NO_THEME, merged[places]))
    centres = _centres(vectors, groups)
    kept = [
        rows
        for rows in _holding(clauses, nearest(vectors, centres, MEMBER)[0])
        if clauses.leans.iloc[rows].mean() >= LEANING
    ]
    centres = _centres(vectors, kept)
    return np.asarray(centres[nearest(centres, vague, VAGUE_THEME)[0] == NO_THEME])


def _clusters(vectors: Vectors, cosine: float) -> Indices:
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.int64)
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - cosine
    )
    return np.asarray(clustering.fit_predict((1 - vectors @ vectors.T).clip(0)))


def _holding(clauses: Any, labels: Indices) -> list[Indices]:
    """Return the rows of each group that enough reviews are in. Some files hold reviews twice."""
    groups = clauses.groupby(labels)
    sizes = groups[["review", "text"]].nunique().drop(NO_THEME, errors="ignore")
    is_varied = (sizes.text >= FEWEST_REVIEWS) | (sizes.review >= _FEWEST_COPIES)
    return [
        groups.indices[one] for one in sizes.index[(sizes.review >= FEWEST_REVIEWS) & is_varied]
    ]


def _centres(vectors: Vectors, groups: Sequence[Indices]) -> Vectors:
    if not groups:
        return vectors[:0]
    return np.asarray(normalize(np.array([vectors[rows].mean(0) for rows in groups])))
