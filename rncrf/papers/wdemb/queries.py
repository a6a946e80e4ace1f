"""Questions to ask of trained embeddings. numpy is all that they need."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Final

import numpy as np

from rncrf.errors import RncrfError
from rncrf.papers.wdemb.embeddings import Embeddings
from rncrf.papers.wdemb.paths import Floats, Path
from rncrf.text.tokenising import tokenize

_SPELLINGS_SEARCHED: Final = 20_000


@dataclass(frozen=True, slots=True)
class Match:
    word: str
    score: float


def nearest(embeddings: Embeddings, term: str, count: int = 10) -> list[Match]:
    """Return the words with the greatest cosine to a word, or to the mean of several."""
    rows = _required_rows(embeddings, term)
    matrix = embeddings.vectors.matrix
    return _best(embeddings, _cosines(matrix, matrix[rows].mean(axis=0)), rows, count)


def follow(embeddings: Embeddings, term: str, path: Path, count: int = 10) -> list[Match]:
    """Return the words at the far end of a path: `delicious` and up `amod` finds dishes.

    A word must be both near the term and a fit for the path. Its score is the lower of the two,
    each in standard deviations above the vocabulary's mean.
    """
    rows = _required_rows(embeddings, term)
    matrix = embeddings.vectors.matrix
    near = _standardised(_cosines(matrix, matrix[rows].mean(axis=0)))
    fitting = _standardised(matrix @ embeddings.paths.vector(path))
    return _best(embeddings, np.minimum(near, fitting), rows, count)


def has_vector(embeddings: Embeddings, term: str) -> bool:
    return bool(_rows(embeddings, term))


def lay_out(embeddings: Embeddings, terms: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Place the terms on their first two principal components."""
    matrix = embeddings.vectors.matrix
    rows = {term: _required_rows(embeddings, term) for term in terms}
    points = _unit(np.array([matrix[each].mean(axis=0) for each in rows.values()]))
    left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    places = np.pad(left * lengths, ((0, 0), (0, 2)))[:, :2]
    # An axis has no sign of its own; this keeps the map from flipping as terms are added.
    places *= np.where(places[0] < 0, -1, 1)
    return {term: (x, y) for term, (x, y) in zip(rows, places.tolist(), strict=True)}


def _rows(embeddings: Embeddings, term: str) -> list[int]:
    """Return the rows of the term's words, or none unless it has them all."""
    vectors = embeddings.vectors
    for words in term.split(), [term[token.start : token.end] for token in tokenize(term)]:
        rows = [row for word in words if (row := vectors.row_of(word)) is not None]
        if len(rows) == len(words):
            return rows
    return []


def _required_rows(embeddings: Embeddings, term: str) -> list[int]:
    if rows := _rows(embeddings, term):
        return rows
    missing = next((word for word in term.split() if not _rows(embeddings, word)), term)
    close = get_close_matches(missing.lower(), embeddings.vectors.words[:_SPELLINGS_SEARCHED])
    raise RncrfError(
        f'"{missing}" has no vector: a word must occur {embeddings.settings.minimum_count} times '
        f"in the text. Try {' or '.join(close) or 'a commoner word'}."
    )


def _best(embeddings: Embeddings, scores: Floats, asked: Sequence[int], count: int) -> list[Match]:
    order = np.argsort(-scores, kind="stable")[: count + len(asked)].tolist()
    words = embeddings.vectors.words
    return [Match(words[row], float(scores[row])) for row in order if row not in asked][:count]


def _cosines(matrix: Floats, vector: Floats) -> Floats:
    return _unit(matrix) @ _unit(vector)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)
    return unit


def _standardised(scores: Floats) -> Floats:
    standardised: Floats = (scores - scores.mean()) / max(scores.std(), 1e-12)
    return standardised
