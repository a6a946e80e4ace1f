"""Splitting sentences so that a review, and the copies of a text, stay on one side.

An import's test share is the one split made elsewhere: it is drawn a row at a time, and must not
change when more rows come.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Final, Generic, TypeVar

import numpy as np

from rncrf.text.labels import BOTH
from rncrf.text.sentences import Sentence, text_identity

HELD_OUT_RANGE: Final = (20, 600)
LARGEST_GROUP: Final = 0.2
"""A share of the sentences. A larger group, such as a file that is all one review, is no unit."""

Key = TypeVar("Key", bytes, tuple[bool, str])


class Groups(Generic[Key]):
    """Sentences joined by a text or a review, directly or through others. It keeps only keys."""

    def __init__(self, key: Callable[[str, str], Key]) -> None:
        """`key` takes "text" or "review", and the text's identity or the review's id."""
        self._key: Callable[[str, str], Key] = key
        self._parents: dict[Key, Key] = {}
        self._copies: Counter[Key] = Counter()

    def text_key(self, sentence: Sentence) -> Key:
        return self._key("text", text_identity(sentence.text))

    def add(self, sentence: Sentence) -> None:
        self._copies[text := self.text_key(sentence)] += 1
        if sentence.review_id is not None:
            review = self._key("review", sentence.review_id)
            low, high = sorted((self._root(text), self._root(review)))
            if low != high:
                self._parents[high] = low

    def of(self, sentence: Sentence) -> Key:
        """Return the smallest key in the sentence's group."""
        return self._root(self.text_key(sentence))

    def sizes(self) -> Counter[Key]:
        sizes: Counter[Key] = Counter()
        for text, count in self._copies.items():
            sizes[self._root(text)] += count
        return sizes

    def _root(self, key: Key) -> Key:
        while (parent := self._parents.get(key)) is not None:
            self._parents[key] = self._parents.get(parent, parent)
            key = parent
        return key


def group_names(sentences: Sequence[Sentence]) -> list[str]:
    """Name each sentence's group by one of its texts. Too large a group keeps only its copies."""
    groups = Groups(lambda kind, value: (kind == "review", value))
    for sentence in sentences:
        groups.add(sentence)
    sizes, largest = groups.sizes(), LARGEST_GROUP * len(sentences)
    roots = map(groups.of, sentences)
    return [
        root[1] if sizes[root] <= largest else text_identity(sentence.text)
        for sentence, root in zip(sentences, roots, strict=True)
    ]


def folds(sentences: Sequence[Sentence], count: int, seed: int) -> list[int]:
    """Return each sentence's fold, from 0 to below `count`."""
    names, groups = np.unique(group_names(sentences), return_inverse=True)
    drawn: list[int] = (
        np.random.default_rng(seed).permutation(len(names))[groups] % count
    ).tolist()
    return drawn


def set_aside(
    sentences: Sequence[Sentence], candidates: Sequence[int], count: int
) -> tuple[list[Sentence], list[Sentence]]:
    """Return sentences to learn from, and about `count` of the candidates to be judged on.

    Candidates are taken in the order given, each with the others of its review. The rest of their
    groups goes to neither side, and at least half of all the sentences are left to learn from.
    """
    names = group_names(sentences)
    sizes, room = Counter(names), len(sentences) / 2
    together: dict[tuple[str, str | int], list[Sentence]] = defaultdict(list)
    for index in dict.fromkeys(candidates):
        together[names[index], sentences[index].review_id or index].append(sentences[index])
    held: set[str] = set()
    aside: list[Sentence] = []
    for (name, _), members in together.items():
        cost = 0 if name in held else sizes[name]
        if len(aside) < count and cost <= room:
            held.add(name)
            aside += members
            room -= cost
    return [each for each, name in zip(sentences, names, strict=True) if name not in held], aside


def hold_out(
    labelled: Sequence[Sentence], development: Sequence[int], seed: int, share: float = 0.2
) -> tuple[list[Sentence], list[Sentence]]:
    """Split off some development sentences, or none if too few. Their groups go with them."""
    fewest, most = HELD_OUT_RANGE
    count = min(len(development), int(share * len(labelled)), most)
    if count < fewest:
        return list(labelled), []
    drawn = np.random.default_rng(seed).choice(development, count, replace=False)
    # Among thousands with given aspects, chance alone would leave a handful to judge opinions by.
    complete = [index for index, one in enumerate(labelled) if one.labels.covers == BOTH]
    wanted = int(share * len(complete)) if 2 * len(complete) < len(labelled) else 0
    first = sorted(set(development).intersection(complete))[:wanted]
    seen, unseen = set_aside(labelled, [*first, *drawn.tolist(), *development], count)
    usable = len(unseen) >= fewest and any(sentence.labels.spans for sentence in seen)
    return (seen, unseen) if usable else (list(labelled), [])


def hold_out_to_watch(
    labelled: Sequence[Sentence], development: Sequence[int], seed: int
) -> tuple[list[Sentence], list[Sentence]]:
    """The same for fine-tuning, which never learns from them and so can spare fewer."""
    share = 0.1 if len(labelled) >= 10 * HELD_OUT_RANGE[0] else 0.2
    return hold_out(labelled, development, seed, share)
