"""Sentences as arrays, and the directed paths through their trees."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rncrf.papers.wdemb.settings import MAX_HOPS
from rncrf.system.jit import jit
from rncrf.text.sentences import NO_HEAD, Sentence

Integers = NDArray[np.int32]


class Forest(NamedTuple):
    """Sentences laid end to end. Each array has one entry a token; `heads` index the forest."""

    words: Integers
    heads: Integers
    relations: Integers
    sentences: Integers


class Walks(NamedTuple):
    """Directed paths between tokens. `steps` is (walks, MAX_HOPS), padded with zeros.

    Step `2 * relation + 1` goes up to the head, and `2 * relation + 2` goes down to a dependent.
    """

    sources: Integers
    targets: Integers
    steps: Integers


def plant(
    sentences: Iterable[Sentence], words: dict[str, int], relations: dict[str, int]
) -> Forest:
    """Encode the lower-cased sentences, giving the next free number to whatever is new."""
    rows: list[tuple[int, int, int, int]] = []
    for number, sentence in enumerate(sentences):
        first = len(rows)
        for word, token in zip(sentence.words, sentence.tokens, strict=True):
            # The word2vec format separates its columns by spaces.
            word_id = words.setdefault("_".join(word.lower().split()) or "_", len(words))
            if token.head == NO_HEAD:
                rows.append((word_id, NO_HEAD, 0, number))
            else:
                relation = relations.setdefault(token.relation, len(relations))
                rows.append((word_id, first + token.head, relation, number))
    return Forest(*np.array(rows, np.int32).reshape(-1, 4).T.copy())


def walk(forest: Forest) -> Walks:
    """Return the path from every token to every other within three hops."""
    dependents = np.flatnonzero(forest.heads != NO_HEAD).astype(np.int32)
    heads, relations = forest.heads[dependents], forest.relations[dependents]
    origins = np.concatenate([dependents, heads])
    order = np.argsort(origins, kind="stable")
    ends = np.concatenate([heads, dependents])[order]
    steps = np.concatenate([2 * relations + 1, 2 * relations + 2])[order]
    degrees = np.bincount(origins, minlength=len(forest.heads))
    first_edges = np.concatenate([[0], np.cumsum(degrees)])

    # A walk of two hops is fixed by its middle token, and one of three by its middle edge.
    onward = degrees - 1
    count = len(origins) + degrees @ onward + 2 * onward[dependents] @ onward[heads]
    table = np.zeros((count, 2 + MAX_HOPS), np.int32)
    _fill_walks(first_edges, ends, steps, table)
    return Walks(table[:, 0], table[:, 1], table[:, 2:])


@jit(nogil=True)
def _fill_walks(
    first_edges: NDArray[np.int64], ends: Integers, steps: Integers, table: Integers
) -> None:
    row = 0
    for source in range(len(first_edges) - 1):
        for first in range(first_edges[source], first_edges[source + 1]):
            near = ends[first]
            table[row, 0], table[row, 1], table[row, 2] = source, near, steps[first]
            row += 1
            for second in range(first_edges[near], first_edges[near + 1]):
                middle = ends[second]
                if middle == source:
                    continue
                table[row, 0], table[row, 1] = source, middle
                table[row, 2], table[row, 3] = steps[first], steps[second]
                row += 1
                for third in range(first_edges[middle], first_edges[middle + 1]):
                    if ends[third] == near:
                        continue
                    table[row, 0], table[row, 1] = source, ends[third]
                    table[row, 2], table[row, 3] = steps[first], steps[second]
                    table[row, 4] = steps[third]
                    row += 1
