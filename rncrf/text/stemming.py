"""Telling that two words are forms of one, with the Snowball stemmers."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Final

import regex
from Stemmer import Stemmer

from rncrf.text.languages import ENGLISH, LANGUAGES
from rncrf.text.sentences import folded
from rncrf.text.tokenising import tokenize

_WORD: Final = regex.compile(r"[\p{L}\p{N}\p{M}]+")
# Accents, and the vowel points that Hebrew and Arabic may leave out. Other marks spell words.
_OPTIONAL_MARKS: Final = regex.compile(r"[[\u0300-\u036f\u0591-\u065f]&&\p{Mn}]+", regex.V1)
_QUERY_TERM: Final = regex.compile(r'"[^"]*"?|\S+')


def _stemmer(language: str) -> Callable[[str], str] | None:
    """Each caller gets its own, since threads cannot share one."""
    try:
        stemmer = Stemmer(LANGUAGES[language].name.split()[0].lower())
    except KeyError:
        return None
    return lru_cache(maxsize=1 << 16)(stemmer.stemWord)


def _without_accents(text: str) -> str:
    return str(_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", text)))


def term_identity(language: str) -> Callable[[str], str]:
    """Return what gives all forms of a term one value. English has too few forms to need stems."""
    stem = None if language == ENGLISH else _stemmer(language)
    if stem is None:
        return folded
    return lambda text: _WORD.sub(lambda word: stem(word[0]), folded(text))


def term_stems(language: str) -> Callable[[str], list[str]]:
    """Return what splits a term into the stems of its words."""
    identity = term_identity(language)

    def stems(term: str) -> list[str]:
        words = (term[token.start : token.end] for token in tokenize(term, language))
        return [identity(word) for word in words if _WORD.search(word)]

    return stems


def text_matcher(query: str, language: str) -> Callable[[str], bool]:
    """Return a test of whether a text has every word: inflected, or as the start of another.

    "Quoted words" must be together. With no stemmer, as in Chinese, a word may be inside another.
    """
    stem = _stemmer(language)

    @lru_cache(maxsize=1 << 16)
    def forms(word: str) -> tuple[str, str]:
        word = unicodedata.normalize("NFC", word.casefold())
        return _without_accents(word), _without_accents(stem(word)) if stem else ""

    def spelt(text: str) -> tuple[str, str]:
        """Return the words and their stems, each with a space on either side."""
        found = [forms(word) for word in _WORD.findall(text, concurrent=False)]
        words, stems = zip(("", ""), *found, ("", ""), strict=True)
        return " ".join(words), " ".join(stems)

    def holds(text: str, wanted: Sequence[tuple[str, str]]) -> bool:
        words, stems = spelt(text)
        if stem is None:
            return all(own.strip() in words for own, _ in wanted)
        return all(own.rstrip() in words or whole in stems for own, whole in wanted)

    terms = [spelt(term) for term in _QUERY_TERM.findall(query) if _WORD.search(term)]
    longest = spelt(max(_WORD.findall(query), key=len, default=""))
    could_hold = lru_cache(maxsize=1 << 16)(lambda piece: holds(piece, [longest]))

    def matches(text: str) -> bool:
        # Most texts lack the longest word, and their pieces have been seen before.
        if stem is None:
            is_likely = longest[0].strip() in _without_accents(text.casefold())
        else:
            is_likely = any(map(could_hold, text.split()))
        return is_likely and bool(terms) and holds(text, terms)

    return matches
