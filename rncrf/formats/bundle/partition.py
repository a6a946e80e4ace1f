"""Seeded train, dev and test splits that keep reviews and copies of a text together."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.base.target import WriteOptions
from rncrf.sentences import Sentence, text_identity

SPLITS: Final = ("train", "dev", "test")

Sentences = Callable[[], Iterable[Sentence]]
"""Gives the same sentences afresh on each call."""


class Splitter:
    """Decides where each training sentence goes. It holds digests, never the sentences."""

    def __init__(self, train: Sentences, test: Sentences, options: WriteOptions) -> None:
        if (
            min(options.dev_share, options.test_share) < 0
            or options.dev_share + options.test_share >= 1
        ):
            raise RncrfError(
                "The dev and test shares must be at least 0, and add up to less than 1."
            )
        self._seed = options.seed
        self._parents: dict[bytes, bytes] = {}
        self._test_texts: set[bytes] = set()
        self._test_reviews: dict[str, dict[int | None, bytes]] = {}
        for sentence in test():
            self._test_texts.add(key := self._text_key(sentence))
            if sentence.review_id is not None:
                self._test_reviews.setdefault(sentence.review_id, {})[sentence.position] = key
        self.has_fixed_test = bool(self._test_texts)
        if self._test_reviews:
            self._forget_namesakes(train())
        shares = {
            "test": 0 if self.has_fixed_test else options.test_share,
            "dev": options.dev_share,
        }
        self._held_out = _fill(self._group(train()), shares)

    def split_of(self, sentence: Sentence) -> str | None:
        """Return None for a sentence that would give away one of the fixed test split."""
        key = self._text_key(sentence)
        return None if self._leaks(sentence, key) else self._held_out.get(self._root(key), "train")

    def _forget_namesakes(self, train: Iterable[Sentence]) -> None:
        """Two files may both number their reviews from 1. Different texts in one place show it."""
        for sentence in train:
            texts = self._test_reviews.get(sentence.review_id or "", {})
            if (
                sentence.position is not None
                and sentence.position in texts
                and texts[sentence.position] != self._text_key(sentence)
            ):
                del self._test_reviews[sentence.review_id or ""]

    def _leaks(self, sentence: Sentence, key: bytes) -> bool:
        return key in self._test_texts or sentence.review_id in self._test_reviews

    def _group(self, train: Iterable[Sentence]) -> Counter[bytes]:
        """Join each text to its review, and return the size of each group."""
        copies: Counter[bytes] = Counter()
        for sentence in train:
            key = self._text_key(sentence)
            if self._leaks(sentence, key):
                continue
            copies[key] += 1
            if sentence.review_id is not None:
                low, high = sorted(
                    (self._root(key), self._root(self._key("review", sentence.review_id)))
                )
                if low != high:
                    self._parents[high] = low
        sizes: Counter[bytes] = Counter()
        for key, count in copies.items():
            sizes[self._root(key)] += count
        return sizes

    def _root(self, key: bytes) -> bytes:
        while (parent := self._parents.get(key)) is not None:
            self._parents[key] = self._parents.get(parent, parent)
            key = parent
        return key

    def _text_key(self, sentence: Sentence) -> bytes:
        return self._key("text", text_identity(sentence.text))

    def _key(self, kind: str, value: str) -> bytes:
        return hashlib.blake2b(f"{self._seed} {kind} {value}".encode(), digest_size=10).digest()


def _fill(sizes: Counter[bytes], shares: dict[str, float]) -> dict[bytes, str]:
    """Deal out groups in seeded order, while each brings its split nearer to its share."""
    total = sizes.total()
    room = {split: share * total for split, share in shares.items()}
    held_out = {}
    # A root is its group's smallest digest, so without a new one large groups would come first.
    for group in sorted(sizes, key=lambda root: hashlib.blake2b(root, digest_size=8).digest()):
        for split in room:
            if sizes[group] < 2 * room[split]:
                held_out[group] = split
                room[split] -= sizes[group]
                break
    return held_out
