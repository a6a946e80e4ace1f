"""The polarity that English words speak for, counted in the starter's corpus. It needs no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Final

from rncrf.starter.reading import CORPUS
from rncrf.text.labels import Polarity

Leaning = tuple[Polarity, float]
"""A polarity, and a strength between 0 and 1."""

_OPINION: Final = re.compile(r"(?P<before>[^\n,.;{}]*)\{(?P<words>[^{}|]+)\|[\d,]*(?P<sign>[-+=])}")
_NEGATION: Final = re.compile(r"not|no|never|nothing|without|hardly|cannot|\w*n['’]t")
_CLAUSE_END: Final = re.compile(r"but|only|[,.;:!?()]+")
_REACH: Final = 4
_POLARITIES: Final[Mapping[str, Polarity]] = {"+": "positive", "-": "negative", "=": "neutral"}


def leanings(words: Sequence[str]) -> list[Leaning | None]:
    """Return each word's leaning in its sentence, where a negation turns it round."""
    lowered = [word.lower() for word in words]
    found: list[Leaning | None] = []
    for word, is_negated in zip(lowered, _negated(lowered), strict=True):
        leaning = _lexicon().get(word)
        if is_negated:
            polarity, strength = leaning or ("positive", 0.3)
            leaning = "positive" if polarity == "negative" else "negative", strength
        found.append(leaning)
    return found


def _negated(words: Sequence[str]) -> Iterator[bool]:
    reach = 0
    for word in words:
        reach = 0 if _CLAUSE_END.fullmatch(word) else reach - 1
        yield reach > 0
        if _NEGATION.fullmatch(word):
            reach = _REACH + 1


@cache
def _lexicon() -> dict[str, Leaning]:
    counts: dict[str, Counter[Polarity]] = defaultdict(Counter)
    for path in sorted(CORPUS.glob("*.txt")):
        for opinion in _OPINION.finditer(path.read_text(encoding="utf-8-sig").lower()):
            words = opinion["words"].split()
            if not any(map(_NEGATION.fullmatch, opinion["before"].split() + words)):
                for word in words:
                    counts[word][_POLARITIES[opinion["sign"]]] += 1
    lexicon = {}
    for word, signs in counts.items():
        ((polarity, votes),) = signs.most_common(1)
        # A word that was seen once, or under every sign, says little.
        lexicon[word] = polarity, round(max(2 * votes - signs.total(), 0) / (signs.total() + 1), 2)
    return lexicon
