"""Seeded train, dev and test splits that keep reviews and copies of a text together."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.target import WriteOptions
from rncrf.text.partition import Groups
from rncrf.text.sentences import Sentence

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
        self._groups = Groups(self._key)
        self._test_texts: set[bytes] = set()
        self._test_reviews: dict[str, dict[int | None, bytes]] = {}
        for sentence in test():
            self._test_texts.add(key := self._groups.text_key(sentence))
            if sentence.review_id is not None:
                self._test_reviews.setdefault(sentence.review_id, {})[sentence.position] = key
        self.has_fixed_test = bool(self._test_texts)
        if self._test_reviews:
            self._forget_namesakes(train())
        shares = {
            "test": 0 if self.has_fixed_test else options.test_share,
            "dev": options.dev_share,
        }
        for sentence in train():
            if not self._leaks(sentence):
                self._groups.add(sentence)
        self._held_out = _fill(self._groups.sizes(), shares)

    def split_of(self, sentence: Sentence) -> str | None:
        """Return None for a sentence that would give away one of the fixed test split."""
        if self._leaks(sentence):
            return None
        return self._held_out.get(self._groups.of(sentence), "train")

    def _forget_namesakes(self, train: Iterable[Sentence]) -> None:
        """Two files may both number their reviews from 1. Different texts in one place show it."""
        for sentence in train:
            texts = self._test_reviews.get(sentence.review_id or "", {})
            if (
                sentence.position is not None
                and sentence.position in texts
                and texts[sentence.position] != self._groups.text_key(sentence)
            ):
                del self._test_reviews[sentence.review_id or ""]

    def _leaks(self, sentence: Sentence) -> bool:
        return self.has_fixed_test and (
            sentence.review_id in self._test_reviews
            or self._groups.text_key(sentence) in self._test_texts
        )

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
