"""Naive: a dictionary of the training set's aspect terms."""

from collections.abc import Iterable, Iterator

from rncrf.text.labels import ASPECT, Span
from rncrf.text.sentences import Sentence
from rncrf.text.tags import tokens_under


class AspectDictionary:
    """Tags the longest known term at each place, from the left and whatever the case."""

    def __init__(self, train: Iterable[Sentence]) -> None:
        self._terms = {
            tuple(sentence.words[index].lower() for index in tokens_under(sentence.tokens, span))
            for sentence in train
            for span in sentence.labels.of(ASPECT)
        }
        self._longest = max(map(len, self._terms), default=0)

    def predict(self, sentences: Iterable[Sentence]) -> list[tuple[Span, ...]]:
        return [tuple(self._matches(sentence)) for sentence in sentences]

    def _matches(self, sentence: Sentence) -> Iterator[Span]:
        words, tokens = tuple(word.lower() for word in sentence.words), sentence.tokens
        first = 0
        while first < len(words):
            ends = range(min(first + self._longest, len(words)), first, -1)
            end = next((end for end in ends if words[first:end] in self._terms), None)
            if end is not None:
                yield Span(tokens[first].start, tokens[end - 1].end, ASPECT)
            first = end or first + 1
