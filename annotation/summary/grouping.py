"""Which terms are one aspect: battery, batteries and battery life.

Each term follows a leader, which is a commoner term or itself. A researcher's choices come first.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Final

import numpy as np

from annotation.summary.encoder import Vectors
from rncrf.text.languages import ENGLISH
from rncrf.text.stemming import term_stems

NO_ASPECT: Final = "(no aspect)"
SAME_MEANING: Final = 0.65
"""The cosine above which terms with no word in common are one aspect."""
SAME_MEANING_MULTILINGUAL: Final = 0.9
"""The multilingual encoder puts unrelated words closer: at 0.78, a Spanish view was a minibar."""
RELATED: Final = 0.55
"""The cosine above which a phrase joins a term that it holds."""
COMPARED: Final = 3000
"""Rarer terms than so many are grouped by their words alone."""

_OPENERS: Final = re.compile(r"^(?:(?:the|an?|my|our|your|its|their|this|these) )+|['’]s?$")
_PLURALS: Final = (("ies", "y"), ("ves", "fe"), ("ves", "f"), ("men", "man"), ("s", ""), ("es", ""))
_SHORTEST_LEMMA: Final = 2
_LONGEST_PART: Final = 4
_TERMS_IN_A_TITLE: Final = 3
_WORD: Final = re.compile(r"\w+")


def find_leaders(
    counts: Mapping[str, int],
    embed: Callable[[Sequence[str]], Vectors] | None = None,
    language: str = ENGLISH,
) -> dict[str, str]:
    """Take how often each term is mentioned. `embed` gives vectors of length one."""
    by_count = sorted(counts, key=lambda term: (-counts[term], len(term), term))
    split = _lemmatiser(counts, language)
    # Spaces and hyphens go too, so that "set up" is "setup".
    lemmas = {term: "".join(split(term)) or term for term in by_count}
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for term in by_count:
        totals[spellings.setdefault(lemmas[term], term)] += counts[term]
    ranked = [term for term, _ in totals.most_common()]
    place = {term: number for number, term in enumerate(ranked)}
    vectors = embed(ranked[:COMPARED]) if embed and ranked else np.zeros((0, 0), np.float32)
    same = SAME_MEANING if language == ENGLISH else SAME_MEANING_MULTILINGUAL
    leaders: dict[str, str] = {}
    is_leader = np.zeros(len(vectors), bool)
    for number, term in enumerate(ranked):
        held = (spellings.get(part) for part in _parts(split(term)))
        parts = [place[part] for part in held if part and place[part] < number]
        chosen = min(parts, default=number)
        if number < len(vectors):
            cosines = vectors[:number] @ vectors[number]
            near = [part for part in parts if cosines[part] >= RELATED]
            near = near or list(np.flatnonzero(is_leader[:number] & (cosines >= same)))
            chosen = max(near, key=cosines.__getitem__, default=number)
            is_leader[number] = chosen == number
        leaders[term] = leaders.get(ranked[chosen], term)
    return {term: leaders[spellings[lemmas[term]]] for term in by_count}


def find_titles(
    counts: Mapping[str, int], leaders: Mapping[str, str], language: str = ENGLISH
) -> dict[str, str]:
    """Return a fuller name for each leader that most of its group's mentions do not hold."""
    split = _lemmatiser(counts, language)
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for term in sorted(counts, key=lambda term: (-counts[term], term)):
        groups[leaders[term]].append(term)
    titles = {}
    for leader, terms in groups.items():
        named, left = [leader], terms
        half = sum(counts[term] for term in terms) / 2
        while True:
            lemma = "".join(split(named[-1]))
            left = [one for one in left if lemma not in ("".join(split(one)), *_parts(split(one)))]
            if sum(counts[term] for term in left) < half or len(terms) == 1:
                break
            if len(named) == _TERMS_IN_A_TITLE:
                named.append("…")
                break
            named.append(left[0])
        if len(named) > 1:
            titles[leader] = " / ".join(named)
    return titles


def group_name(
    term: str, leaders: Mapping[str, str], chosen: Mapping[str, str], titles: Mapping[str, str]
) -> str:
    """A term that is newer than `leaders` follows its singular or plural, or a term in it."""
    if term in chosen:
        return chosen[term]
    leader = leaders.get(term)
    if leader is None:
        forms = (term + "s", *_singulars(term), *reversed(_WORD.findall(term)))
        leader = next((leaders[form] for form in forms if term and form in leaders), term)
    return chosen.get(leader) or titles.get(leader) or leader or NO_ASPECT


def _lemmatiser(terms: Iterable[str], language: str) -> Callable[[str], Sequence[str]]:
    if language != ENGLISH:
        return term_stems(language)
    return partial(_singular_words, known={word for term in terms for word in _WORD.findall(term)})


def _singular_words(term: str, known: set[str]) -> list[str]:
    """A singular counts only if the reviews use it, so "bass" and "news" stay as they are."""
    return [
        next((form for form in _singulars(word) if form in known), word)
        for word in _WORD.findall(_OPENERS.sub("", term))
    ]


def _singulars(word: str) -> Iterator[str]:
    for plural, singular in _PLURALS if not word.endswith(("ss", "news")) else ():
        if word.endswith(plural) and len(word) - len(plural) >= _SHORTEST_LEMMA:
            yield word.removesuffix(plural) + singular


def _parts(words: Sequence[str]) -> Iterator[str]:
    """Yield the lemma of each shorter run of its words."""
    for length in range(1, min(len(words), _LONGEST_PART + 1)):
        for start in range(len(words) - length + 1):
            yield "".join(words[start : start + length])
