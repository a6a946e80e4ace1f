"""Feature templates for CRFsuite, and the RNCRF paper's two sets of them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Final

from rncrf.papers.reproduce.crf_features import Template
from rncrf.text.sentences import NO_HEAD, Sentence

_REACH: Final = 2
_LONGEST_AFFIX: Final = 4


def words_in_window(sentence: Sentence) -> list[list[str]]:
    return _in_window("word", _lower_words(sentence))


def pos_in_window(sentence: Sentence) -> list[list[str]]:
    return _in_window("pos", _pos_tags(sentence))


def bigrams_in_window(sentence: Sentence) -> list[list[str]]:
    """The four pairs of neighbouring words in the window, and the same of POS tags."""
    features: list[list[str]] = [[] for _ in sentence.tokens]
    for name, values in ("words", _lower_words(sentence)), ("tags", _pos_tags(sentence)):
        padded = _padded(values)
        for index, of_token in enumerate(features):
            for place in range(2 * _REACH):
                left, right = padded[index + place : index + place + 2]
                of_token.append(f"{name}[{place - _REACH}]={left} {right}")
    return features


def affixes(sentence: Sentence) -> list[list[str]]:
    return [
        [
            feature
            for size in range(1, min(len(word), _LONGEST_AFFIX) + 1)
            for feature in (f"prefix={word[:size]}", f"suffix={word[-size:]}")
        ]
        for word in _lower_words(sentence)
    ]


def shape(sentence: Sentence) -> list[list[str]]:
    """The runs of capitals, small letters and digits: `iPad-2` is `xXx-9`."""
    return [
        ["shape=" + "".join(kind for kind, _ in groupby(word, _kind_of))] for word in sentence.words
    ]


def dependencies(sentence: Sentence) -> list[list[str]]:
    """The head word, the relation to it, and the relations to the children."""
    words = _lower_words(sentence)
    features = [
        [f"head={'' if token.head == NO_HEAD else words[token.head]}", f"up={token.relation}"]
        for token in sentence.tokens
    ]
    for head, relation in sorted({(token.head, token.relation) for token in sentence.tokens}):
        if head != NO_HEAD:
            features[head].append(f"down={relation}")
    return features


CRF_1: Final[tuple[Template, ...]] = (words_in_window, pos_in_window, shape)
CRF_2: Final[tuple[Template, ...]] = (*CRF_1, dependencies)
NER_TEMPLATES: Final[tuple[Template, ...]] = (*CRF_1, bigrams_in_window, affixes)
"""The WDEmb paper's baseline, B."""


def _lower_words(sentence: Sentence) -> list[str]:
    return [word.lower() for word in sentence.words]


def _pos_tags(sentence: Sentence) -> list[str]:
    return [token.pos for token in sentence.tokens]


def _padded(values: Sequence[str]) -> list[str]:
    return [*[""] * _REACH, *values, *[""] * _REACH]


def _in_window(name: str, values: Sequence[str]) -> list[list[str]]:
    padded = _padded(values)
    return [
        [f"{name}[{place - _REACH}]={padded[index + place]}" for place in range(2 * _REACH + 1)]
        for index in range(len(values))
    ]


def _kind_of(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "9" if character.isdigit() else character
