"""Numbering words and features, which are known only by 64-bit keys."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from rncrf.model.compiled import Keys, Rows, kernel


def digest(text: str) -> bytes:
    """Return the eight bytes of a text's key. Saved models depend on them."""
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()


cached_digest = lru_cache(maxsize=4096)(digest)


def as_keys(digests: Iterable[bytes]) -> Keys:
    return np.frombuffer(bytearray().join(digests), "<i8")


class Vocabulary:
    """Distinct keys, numbered in order. Growing never renumbers them."""

    def __init__(self, keys: Keys | None = None) -> None:
        self.keys: Keys = np.empty(0, np.int64) if keys is None else keys
        self._slots = np.full(2 << (2 * len(self.keys)).bit_length(), -1, np.int32)
        _fill(self.keys, self._slots)

    def __len__(self) -> int:
        return len(self.keys)

    def rows(self, keys: Keys) -> Rows:
        """Return each key's number, or -1, in the same shape."""
        rows = np.empty(keys.size, np.int32)
        _find(self.keys, self._slots, keys.ravel(), rows)
        return rows.reshape(keys.shape)

    def grown(self, keys: Keys) -> "Vocabulary":
        """Add the keys that are new."""
        added = np.unique(keys[self.rows(keys) < 0])
        return Vocabulary(np.concatenate([self.keys, added])) if len(added) else self

    def grown_by_shared(self, keys: Keys, texts: Keys, fewest: int) -> "Vocabulary":
        """Add the new keys that at least so many texts have. Row `r` of `keys` is of `texts[r]`."""
        new = self.rows(keys) < 0
        keys, texts = keys[new], texts[new.nonzero()[0]]
        _, once_a_text = np.unique(keys + texts, return_index=True)
        distinct, counts = np.unique(keys[once_a_text], return_counts=True)
        return self.grown(distinct[counts >= fewest])


@kernel
def _fill(keys: Keys, slots: Rows) -> None:
    last = len(slots) - 1
    for row in range(len(keys)):
        slot = keys[row] & last
        while slots[slot] >= 0:
            slot = (slot + 1) & last
        slots[slot] = row


@kernel
def _find(keys: Keys, slots: Rows, wanted: Keys, rows: Rows) -> None:
    last = len(slots) - 1
    for index in range(len(wanted)):
        slot = wanted[index] & last
        while slots[slot] >= 0 and keys[slots[slot]] != wanted[index]:
            slot = (slot + 1) & last
        rows[index] = slots[slot]
