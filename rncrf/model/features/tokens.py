"""Many sentences' tokens, packed end to end as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Final

import numpy as np

from rncrf.errors import RncrfError
from rncrf.model.compiled import Indices, Keys, Rows
from rncrf.model.features.vocabulary import as_keys, cached_digest, digest
from rncrf.model.network.tree import measure_trees
from rncrf.text.sentences import NO_HEAD, Sentence

_PREFIXES: Final = (2, 3, 4, 5)
_SUFFIXES: Final = (1, 2, 3, 4)
ATTRIBUTES: Final = (
    "spelling",
    "word",
    "shape",
    *(f"prefix{length}" for length in _PREFIXES),
    *(f"suffix{length}" for length in _SUFFIXES),
    "pos",
    "relation",
)
"""What is known of a token. `word` is its spelling in lower case."""


@dataclass(frozen=True, slots=True)
class PackedTokens:
    """Sentence `s` owns `offsets[s]:offsets[s + 1]`. Heads index the packed tokens."""

    offsets: Indices
    starts: Indices
    ends: Indices
    heads: Indices
    heights: Indices
    depths: Indices
    attributes: Keys
    """(tokens, `ATTRIBUTES`)"""

    def attribute(self, name: str) -> Keys:
        return self.attributes[:, ATTRIBUTES.index(name)]


def offsets_of(lengths: Sequence[int] | Indices) -> Indices:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def neighbours(offsets: Indices, distances: Sequence[int]) -> Rows:
    """Return (tokens, distances): the token that far along, or -1 outside the sentence."""
    lengths = offsets[1:] - offsets[:-1]
    places = np.arange(offsets[-1])[:, None] + np.array(distances, np.int64)
    inside = (places >= offsets[:-1].repeat(lengths)[:, None]) & (
        places < offsets[1:].repeat(lengths)[:, None]
    )
    return np.where(inside, places, -1).astype(np.int32)


def pack_tokens(sentences: Sequence[Sentence]) -> PackedTokens:
    for sentence in sentences:
        if not sentence.tokens and any(map(str.isalnum, sentence.text)):
            raise _unusable(sentence, "has no tokens")
    tokens = [token for sentence in sentences for token in sentence.tokens]
    lengths = np.array([len(sentence.tokens) for sentence in sentences], np.int64)
    offsets = offsets_of(lengths)
    starts, ends, heads = (
        np.fromiter(map(itemgetter(field), tokens), np.int64, len(tokens)) for field in (0, 1, 3)
    )

    def refuse(faulty: np.ndarray, cause: str) -> None:
        if faulty.any():
            owner = int(np.searchsorted(offsets, faulty.argmax(), "right")) - 1
            raise _unusable(sentences[owner], cause)

    refuse((heads < NO_HEAD) | (heads >= lengths.repeat(lengths)), "has a head outside it")
    heads = np.where(heads == NO_HEAD, NO_HEAD, heads + offsets[:-1].repeat(lengths))
    heights, depths = measure_trees(heads)
    refuse(depths < 0, "has a cycle in its tree")

    spellings = [s.text[token[0] : token[1]] for s in sentences for token in s.tokens]
    attributes = np.empty((len(tokens), len(ATTRIBUTES)), np.int64)
    attributes[:, :-2] = as_keys(map(_word_attributes, spellings)).reshape(-1, len(ATTRIBUTES) - 2)
    attributes[:, -2] = as_keys(map(cached_digest, map(itemgetter(2), tokens)))
    attributes[:, -1] = as_keys(map(cached_digest, map(itemgetter(4), tokens)))
    return PackedTokens(offsets, starts, ends, heads, heights, depths, attributes)


def _unusable(sentence: Sentence, cause: str) -> RncrfError:
    return RncrfError(f'The sentence "{sentence.text[:60]}" {cause}. Run it through a parser.')


@lru_cache(maxsize=65_536)
def _word_attributes(spelling: str) -> bytes:
    word = spelling.lower()
    kinds = (
        "X" if char.isupper() else "x" if char.isalpha() else "d" if char.isdigit() else char
        for char in spelling
    )
    shape = "".join(kind for kind, _ in groupby(kinds))
    prefixes = (word[:length] for length in _PREFIXES)
    suffixes = (word[-length:] for length in _SUFFIXES)
    return b"".join(map(digest, (spelling, word, shape, *prefixes, *suffixes)))
