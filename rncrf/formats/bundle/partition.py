"""Seeded train, dev and test splits that keep reviews and copies of a text together."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.target import WriteOptions
from rncrf.text.partition import Groups
from rncrf.text.sentences import Sentence

SPLITS: Final = ("train", "dev", "test")

Sentences = Callable[[], Iterable[Sentence]]
"""Gives the same sentences afresh on each call."""


class Splits:
    """Draws dev from `train`, and test too where `test` gives nothing. It holds no sentences.

    A text in `released` stays in the split that it has there, and new sentences join their group.
    """

    def __init__(
        self,
        train: Sentences,
        test: Sentences,
        options: WriteOptions,
        released: Mapping[str, str] | None = None,
    ) -> None:
        shares = {"test": options.test_share, "dev": options.dev_share}
        if min(shares.values()) < 0 or sum(shares.values()) >= 1:
            raise RncrfError(
                "The dev and test shares must be at least 0, and add up to less than 1."
            )
        self._train, self._test, self.options = train, test, options
        self.has_fixed_test = next(iter(test()), None) is not None
        if self.has_fixed_test:
            shares["test"] = 0
        self._groups = Groups(self._key)
        for sentence in train():
            self._groups.add(sentence)
        self._of_text: dict[bytes, str] = {}
        self._of_group: dict[bytes, set[str]] = defaultdict(set)
        for text, split in (released or {}).items():
            self._of_text[self._groups.text_key(Sentence(text))] = split
            self._of_group[self._groups.of(Sentence(text))].add(split)
        self._deal(self._groups.sizes(), shares)
        self._places = [self.split_of(sentence) for sentence in train()]

    @property
    def straddling(self) -> int:
        """How many new sentences are in no split, since they would join two released ones."""
        return self._places.count(None)

    def members(self, split: str) -> Iterator[Sentence]:
        """Return the split's sentences, but for those in dispute, which keep their place in it."""
        found = chain(self._test() if split == "test" else (), self.drawn(split))
        return (sentence for sentence in found if not sentence.labels.in_dispute)

    def filled(self) -> list[str]:
        return [split for split in SPLITS if next(self.members(split), None) is not None]

    def count_disputed(self) -> int:
        return sum(one.labels.in_dispute for one in chain(self._train(), self._test()))

    def drawn(self, *splits: str) -> Iterator[Sentence]:
        """Return those of `train` that went to any of the splits."""
        placed = zip(self._train(), self._places, strict=True)
        return (sentence for sentence, place in placed if place in splits)

    def split_of(self, sentence: Sentence) -> str | None:
        if released := self._of_text.get(self._groups.text_key(sentence)):
            return released
        split, *others = self._of_group.get(self._groups.of(sentence)) or ["train"]
        return None if others else split

    def _deal(self, sizes: Counter[bytes], shares: Mapping[str, float]) -> None:
        """Deal out free groups in seeded order, while each brings its split nearer its share."""
        total = sizes.total()
        room = {split: share * total for split, share in shares.items()}
        for group, splits in self._of_group.items():
            for split in splits & room.keys():
                room[split] -= sizes[group]
        # A root is its group's smallest digest, so without a new one large groups would come first.
        free = sorted(sizes.keys() - self._of_group.keys(), key=_shuffled)
        for group in free:
            if split := next((one for one in room if sizes[group] < 2 * room[one]), ""):
                self._of_group[group].add(split)
                room[split] -= sizes[group]

    def _key(self, kind: str, value: str) -> bytes:
        seeded = f"{self.options.seed} {kind} {value}"
        return hashlib.blake2b(seeded.encode(), digest_size=10).digest()


def _shuffled(root: bytes) -> bytes:
    return hashlib.blake2b(root, digest_size=8).digest()
