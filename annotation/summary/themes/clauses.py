"""Cutting sentences into clauses, and telling which of those complain and which praise."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from annotation.summary.encoder import Vectors
from annotation.summary.mentions import NEUTRAL, NO_END

_FEWEST_WORDS: Final = 3
_LONGEST: Final = 600
"""Characters. More than this is no statement of one thing, and is not read."""
_CONTRASTS: Final = "but|however|although|whereas|pero|aunque|aber|jedoch|mais|però|porém|maar"
_BREAK: Final = re.compile(
    # The semicolon of "&#34;" ends nothing.
    r"(?:(?<![\d])(?<!&amp)(?<!&quot);|[\n•…]|\.{2,}| [-–—]+ |(?<=[a-z][.!?])(?=[A-Z])"
    rf"|,? (?:{_CONTRASTS})\b,?)\s*"
)
_WORDING_WEIGHT: Final = 1.5
_CLEAR: Final = 0.5
_TYPES: Final = {"key": "int64", "start": "int32", "end": "int32", "text": object, "whole": "bool"}


def clause_extents(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    breaks = [found.span() for found in _BREAK.finditer(text)]
    for (end, after), (next_end, _) in pairwise([*breaks, (len(text), len(text))]):
        if min(len(text[start:end].split()), len(text[after:next_end].split())) >= _FEWEST_WORDS:
            yield start, end
            start = after
    yield start, len(text)


def clauses_of(texts: Iterable[tuple[int, str]]) -> Any:
    """Take each sentence's key and text, and return a frame of their clauses."""
    rows = [
        (key, start, end, text[start:end], end - start == len(text))
        for key, text in texts
        for start, end in clause_extents(text)
        if end - start <= _LONGEST and any(map(str.isalpha, text[start:end]))
    ]
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def own_signs(clauses: Any, mentions: Any) -> NDArray[np.float64]:
    """Return -1, 0 or 1 for each clause, by its mentions. One with no words counts for all."""
    place = mentions.opinion_start.where(mentions.opinion_start != NO_END, mentions.aspect_start)
    said = pd.DataFrame({"key": mentions.key, "place": place, "vote": mentions.sign - NEUTRAL})
    pairs = clauses[["key", "start", "end"]].reset_index().merge(said, on="key")
    inside = pairs[pairs.place.between(pairs.start, pairs.end - 1) | (pairs.place == NO_END)]
    return np.asarray(np.sign(np.bincount(inside["index"], inside.vote, len(clauses))))


def leanings(
    clauses: Any, vectors: Vectors, examples: Vectors, example_signs: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return -1, 0 or 1 for each clause, and how far its wording alone leans.

    Many complaints have no opinion word, and a model misjudges some that have one. So three things
    vote: the clause's `own` mentions, its review's `stars` or else its mentions, and what clauses
    of such wording usually are. Where people have given a clause its sign, that stands.
    """
    of_review = np.sign(clauses.groupby("review").own.transform("sum"))
    votes = ((clauses.own + clauses.stars.where(clauses.stars != 0, of_review)) / 2).to_numpy()
    targets = np.concatenate([votes, example_signs])
    _, sides, sizes = np.unique(np.sign(targets), return_inverse=True, return_counts=True)
    # Most reviews praise, which must not make praise the usual meaning of everything.
    weights = len(targets) / (len(sizes) * sizes[sides])
    fitted = Ridge(copy_X=False).fit(np.concatenate([vectors, examples]), targets, weights)
    wording = fitted.predict(vectors)
    total = votes + _WORDING_WEIGHT * wording
    signs = np.where(np.abs(total) > _CLEAR, np.sign(total), 0)
    return np.where(clauses.is_labelled & (clauses.own != 0), clauses.own, signs), wording
