"""The paper's hand-made features: universal POS tags, two name lists and an opinion lexicon."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from rncrf.formats.lexicon import lexicon_entries
from rncrf.model.compiled import Keys
from rncrf.model.features.tokens import PackedTokens, neighbours
from rncrf.model.features.vocabulary import Vocabulary, as_keys, digest
from rncrf.text.labels import ASPECT
from rncrf.text.sentences import Sentence
from rncrf.text.tags import tokens_under

POS_TAGS: Final = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
_POS_KEYS: Final = as_keys(map(digest, POS_TAGS))
_LEAST_COUNT: Final = 3
_LEAST_SHARE: Final = 0.5
_LONGEST_PHRASE: Final = 5
_MIXER: Final = np.int64(0x5851F42D4C957F2D)


def pos_flags(tokens: PackedTokens) -> NDArray[np.bool_]:
    flags: NDArray[np.bool_] = tokens.attribute("pos")[:, None] == _POS_KEYS
    return flags


def listed(tokens: PackedTokens, phrases: Vocabulary) -> NDArray[np.bool_]:
    """Return whether each token lies in one of the phrases."""
    words = tokens.attribute("word")
    following = neighbours(tokens.offsets, range(_LONGEST_PHRASE))
    found = np.zeros(len(words), np.bool_)
    keys = np.zeros_like(words)
    for extra in range(_LONGEST_PHRASE):
        keys = keys * _MIXER + words[following[:, extra]]
        matches = (following[:, extra] >= 0) & (phrases.rows(keys) >= 0)
        found[following[matches, : extra + 1]] = True
    return found


def read_lexicon(source: str) -> Vocabulary:
    return _phrases(lexicon_entries(Path(source), source))


def learn_name_lists(sentences: Sequence[Sentence]) -> tuple[Vocabulary, Vocabulary]:
    """Return the frequent aspect terms, and the words that mostly stand in an aspect."""
    terms: Counter[tuple[str, ...]] = Counter()
    anywhere: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for sentence in sentences:
        if ASPECT in sentence.labels.covers:
            words = [word.lower() for word in sentence.words]
            anywhere.update(words)
            for span in sentence.labels.of(ASPECT):
                term = tuple(words[index] for index in tokens_under(sentence.tokens, span))
                terms[term] += 1
                inside.update(term)
    likely = [
        (word,)
        for word, count in inside.items()
        if count >= _LEAST_COUNT and count >= _LEAST_SHARE * anywhere[word]
    ]
    frequent = [term for term, count in terms.items() if count >= _LEAST_COUNT]
    return _phrases(frequent), _phrases(likely)


def _phrases(phrases: Sequence[Sequence[str]]) -> Vocabulary:
    groups: list[Keys] = []
    for length in range(1, _LONGEST_PHRASE + 1):
        words = as_keys(digest(word) for p in phrases if len(p) == length for word in p)
        keys = np.zeros(len(words) // length, np.int64)
        for place in range(length):
            keys = keys * _MIXER + words[place::length]
        groups.append(keys)
    return Vocabulary().grown(np.concatenate(groups))
