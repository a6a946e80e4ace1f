"""Orders sentences so that the first ones do not repeat each other.

A sentence's worth is spread over its words. Choosing a sentence halves the worth of its words
everywhere else, and sends its near-copies to the back.
"""

import re
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rncrf.text.sentences import Sentence

HEAD: Final = 300
"""How many sentences are chosen one by one. A retrain replaces the queue long before its end."""
REPEAT_WORTH: Final = 0.5
NEAR_COPY: Final = 0.65
"""Two sentences are near-copies when they share this much of the longer one's distinct words."""
TERM_TAGS: Final = frozenset({"NOUN", "ADJ"})
OTHER_WORD_WORTH: Final = 0.15
"""Before there is a model, the worth of a word whose part of speech is seldom a term's."""

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<!\S)[^\s@]+@\S+\.\w+", re.IGNORECASE)
_SIGN_OF_ADDRESS = re.compile(r"[@:]|\.(?<=[wW]{3}\.)")
_LETTER = re.compile(r"[^\W\d_]")


def has_words(sentence: Sentence) -> bool:
    """Return whether there is anything but punctuation, numbers and web addresses to label."""
    return bool(sentence.tokens) and _LETTER.search(_prose(sentence.text)) is not None


def _prose(text: str) -> str:
    """Blank out web and mail addresses, keeping every offset."""
    if _SIGN_OF_ADDRESS.search(text) is None:
        return text
    return _ADDRESS.sub(lambda address: " " * len(address[0]), text)


class WordTable:
    """Which words stand in which sentences. Tokens are numbered through all the sentences."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        spellings: list[str] = []
        prose_shares = []
        for sentence in sentences:
            text, prose = sentence.text, _prose(sentence.text)
            prose_shares.append(1 - (prose.count(" ") - text.count(" ")) / len(text))
            spellings += [prose[token.start : token.end] for token in sentence.tokens]
        vocabulary: dict[str, int] = {}
        numbers = {
            spelling: vocabulary.setdefault(spelling.casefold(), len(vocabulary))
            for spelling in dict.fromkeys(spellings)
        }
        self.lengths = np.array([len(sentence.tokens) for sentence in sentences])
        self.prose_shares = np.array(prose_shares)
        self.sentence_of_token = np.repeat(np.arange(len(sentences)), self.lengths)
        self._word_of_token = np.fromiter(map(numbers.__getitem__, spellings), np.int64)
        self._is_word = np.array([_LETTER.search(word) is not None for word in vocabulary])
        self.presence = self.by_word(np.ones(len(spellings))).sign()

    def by_word(self, token_values: NDArray[np.float64]) -> csr_array:
        """Sum a value per token into (sentences, words), dropping tokens that are no words."""
        kept = self._is_word[self._word_of_token]
        cells = self.sentence_of_token[kept], self._word_of_token[kept]
        return csr_array((token_values[kept], cells), shape=(len(self.lengths), len(self._is_word)))


def order_by_score(
    sentences: Sequence[Sentence],
    scores: Sequence[float],
    doubts: Sequence[NDArray[np.float32]],
    count: int,
) -> list[int]:
    """Order by score, which each sentence's words carry in proportion to their doubt."""
    table = WordTable(sentences)
    doubt = np.concatenate(doubts).astype(np.float64) + 1e-9
    per_doubt = np.array(scores) * table.prose_shares / np.bincount(table.sentence_of_token, doubt)
    return _spread(table, table.by_word(doubt * per_doubt[table.sentence_of_token]), count)


def order_by_coverage(
    sentences: Sequence[Sentence], count: int, generator: np.random.Generator
) -> list[int]:
    """Order without a model: first the most common nouns and adjectives per token read."""
    table = WordTable(sentences)
    commonness = np.log(np.maximum(table.presence.sum(axis=0), 1) + 0.1)
    # The constant keeps one-word sentences from winning, and the jitter makes seeds differ.
    per_token = table.prose_shares * generator.uniform(0.7, 1, len(sentences)) / (table.lengths + 3)
    likely = [token.pos in TERM_TAGS for sentence in sentences for token in sentence.tokens]
    words = table.by_word(np.where(likely, 1, OTHER_WORD_WORTH)).minimum(1)
    worth = words.multiply(commonness).multiply(per_token[:, None])
    return _spread(table, worth.tocsr(), count)


def _spread(table: WordTable, worth: csr_array, count: int) -> list[int]:
    """Choose the head greedily. The others follow by the worth they have left, copies last."""
    presence = table.presence
    sizes = np.diff(presence.indptr)
    discounts = np.ones(presence.shape[1])
    copies_chosen = np.zeros(len(sizes))
    head: list[int] = []
    for _ in range(min(count, HEAD, len(sizes))):
        best = int(np.where(copies_chosen == copies_chosen.min(), worth @ discounts, -1).argmax())
        head.append(best)
        words = np.zeros(len(discounts))
        words[presence.indices[presence.indptr[best] : presence.indptr[best + 1]]] = 1
        discounts[words > 0] *= REPEAT_WORTH
        copies_chosen += presence @ words >= NEAR_COPY * np.maximum(sizes, sizes[best])
        copies_chosen[best] = np.inf
    others = np.lexsort((-(worth @ discounts), copies_chosen))[: len(sizes) - len(head)]
    return head + [int(index) for index in others]
