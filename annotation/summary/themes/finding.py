"""Giving a project's clauses their themes, outside the web process."""

import re
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, Final

import numpy as np
import pandas as pd

from annotation.summary.encoder import Vectors
from annotation.summary.mentions import NEGATIVE, NEUTRAL, POSITIVE
from annotation.summary.themes import clustering, examples
from annotation.summary.themes.clauses import leanings, own_signs
from annotation.summary.themes.clustering import NO_THEME, nearest
from db.predictions.themes import Theme
from rncrf.system.progress import Progress, silent

_STORED: Final = {
    "key": "int64",
    **dict.fromkeys(("start", "end", "theme"), "int32"),
    "sign": "int8",
    "aptness": "float32",
}
_GROWTH: Final = 2
_STATED, _OWN_SIGN_WEIGHT = 0.35, 0.2
_QUOTABLE_WORDS: Final = (4, 12)
_LEANS_ON_CONTEXT: Final = re.compile(
    r"^\W*(?:however|also|and|but|so|then|yet|plus|which|that|now|even|again|hi|unfortunately)\b|\?|[:,]$|&#",
    re.I,
)


def no_clauses() -> Any:
    return pd.DataFrame(columns=list(_STORED)).astype(_STORED)


def outgrown(themes: Sequence[Theme], encoder: str, clauses: int) -> set[int]:
    """Return the themes to find afresh. Those that a researcher has touched stay."""
    touched = {one.number for one in themes if one.name or one.hidden or one.merged_into}
    touched.update(one.merged_into for one in themes if one.merged_into)
    return {
        one.number
        for one in themes
        if one.encoder != encoder
        or (clauses >= _GROWTH * one.found_among and one.number not in touched)
    }


def find_themes(
    clauses: Any,
    mentions: Any,
    embed: Callable[[Sequence[str]], Vectors],
    encoder: str,
    known: Sequence[Theme] = (),
    first_number: int = 1,
    progress: Progress = silent,
) -> tuple[Any, list[Theme]]:
    """Return the clauses that complain or praise, and the themes that are new.

    `clauses` is from `clauses_of`, with each one's `review`, its `stars` from -1 to 1, and whether
    it `is_labelled`. Those returned have a `theme`, and their `aptness` to stand for it.
    """
    if clauses.empty:
        return no_clauses(), []
    texts = clauses.text.tolist()
    vectors = embed(texts)
    progress("Finding common complaints", None)
    clauses = clauses.assign(own=own_signs(clauses, mentions))
    signed = embed(list(examples.SIGNED)), np.array(list(examples.SIGNED.values()))
    signs, wording = leanings(clauses, vectors, *signed)
    words = clustering.subject_words(texts)
    subject = clustering.Subject(words, texts, vectors)
    subject.take_out(texts, vectors)
    vague = embed(vague_texts := examples.vague_about(words))
    subject.take_out(vague_texts, vague)
    clauses = clauses.assign(sign=signs + NEUTRAL, leans=wording * signs)
    clauses = clauses.assign(quotability=_quotability(clauses))
    # "I gave them my email" is part of a complaint's story, and states none.
    states_it = clauses.leans + _OWN_SIGN_WEIGHT * (clauses.own == signs) >= _STATED
    says_something = states_it & (nearest(vectors, vague, clustering.VAGUE_CLAUSE)[0] == NO_THEME)

    themes, cosines = np.full(len(clauses), NO_THEME), np.zeros(len(clauses))
    numbers = count(first_number)
    added: list[Theme] = []
    for sign in (NEGATIVE, POSITIVE):
        progress("Finding common complaints" if sign == NEGATIVE else "Finding common praise", None)
        rows = np.flatnonzero((clauses.sign == sign) & says_something)
        theirs, own = vectors[rows], [one for one in known if one.sign == sign]
        found = clustering.new_centres(clauses.iloc[rows], theirs, _centres(own, vectors), vague)
        new = [Theme(next(numbers), sign, encoder, one.tobytes(), len(clauses)) for one in found]
        places, cosines[rows] = nearest(theirs, _centres(own + new, vectors), clustering.MEMBER)
        themes[rows] = np.array([*(one.number for one in own + new), NO_THEME])[places]
        added += new
    clauses = clauses.assign(theme=themes, aptness=cosines + clauses.quotability)
    return clauses.loc[clauses.sign != NEUTRAL, list(_STORED)].astype(_STORED), added


def _centres(themes: Sequence[Theme], like: Vectors) -> Vectors:
    packed = b"".join(one.centre for one in themes)
    return np.frombuffer(packed, np.float32).reshape(-1, like.shape[1])


def _quotability(clauses: Any) -> Any:
    """Favour a whole sentence of a handy length that plainly states its point."""
    words = clauses.text.map(lambda text: len(text.split()))
    return (
        0.2 * clauses.leans.clip(upper=0.9)
        + 0.08 * clauses.whole
        - 0.2 * (words < _QUOTABLE_WORDS[0])
        - 0.01 * (words - _QUOTABLE_WORDS[1]).clip(0, 20)
        + 0.08 * (clauses.own == clauses.sign - NEUTRAL)
        - 0.12 * clauses.text.map(lambda text: bool(_LEANS_ON_CONTEXT.search(text)))
    )
