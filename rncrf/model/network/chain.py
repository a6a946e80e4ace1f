"""Dynamic programs over linear chains, for sentences packed end to end.

`emissions` is (tokens, tags), and sentence `s` owns `offsets[s]:offsets[s + 1]`. `transitions` is
(tags + 1, tags), from a row's tag to a column's; the last row starts a sentence. Bit `t` of a
token's mask allows tag `t`. Sums run over probabilities, rescaled at each token.
"""

import math

import numpy as np

from rncrf.model.compiled import Doubles, Floats, Indices, Masks, kernel

_TAGS = 5
_START = _TAGS
# Keeps an allowed tag's weight above zero, so that labels are never impossible.
_LOWEST_SCORE = -200.0
# Smaller gradients would turn into denormal numbers, which are many times slower.
_SMALLEST_GRADIENT = 1e-12


@kernel
def sweep(
    emissions: Floats,
    moves: Doubles,
    masks: Masks,
    offsets: Indices,
    weights: Doubles,
    forward: Doubles,
    backward: Doubles,
    log_partitions: Doubles,
) -> None:
    """Run forward-backward with `moves = exp(transitions)`, and fill the last four arrays.

    Afterwards `forward * backward` is the marginals, and the product of `moves` and `weights`
    along a whole tagging is its probability.
    """
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        log_partition = 0.0
        for token in range(first, end):
            peak = -np.inf
            for tag in range(_TAGS):
                if masks[token] >> tag & 1 and emissions[token, tag] > peak:
                    peak = emissions[token, tag]
            total = 0.0
            for tag in range(_TAGS):
                weight = 0.0
                if masks[token] >> tag & 1:
                    score = emissions[token, tag] - peak
                    weight = math.exp(_LOWEST_SCORE if score < _LOWEST_SCORE else score)
                arriving = moves[_START, tag]
                if token > first:
                    arriving = 0.0
                    for previous in range(_TAGS):
                        arriving += forward[token - 1, previous] * moves[previous, tag]
                weights[token, tag] = weight
                forward[token, tag] = arriving * weight
                total += arriving * weight
            for tag in range(_TAGS):
                weights[token, tag] /= total
                forward[token, tag] /= total
            log_partition += peak + math.log(total)
        log_partitions[sentence] = log_partition

        for token in range(end - 1, first - 1, -1):
            for tag in range(_TAGS):
                leaving = 1.0
                if token < end - 1:
                    leaving = 0.0
                    for after in range(_TAGS):
                        ahead = weights[token + 1, after] * backward[token + 1, after]
                        leaving += moves[tag, after] * ahead
                backward[token, tag] = leaving


@kernel
def add_expected_moves(
    moves: Doubles,
    offsets: Indices,
    weights: Doubles,
    forward: Doubles,
    backward: Doubles,
    counts: Doubles,
) -> None:
    """Add how often each transition is expected to be taken."""
    for sentence in range(len(offsets) - 1):
        first = offsets[sentence]
        for token in range(first, offsets[sentence + 1]):
            for tag in range(_TAGS):
                ahead = weights[token, tag] * backward[token, tag]
                if token == first:
                    counts[_START, tag] += moves[_START, tag] * ahead
                    continue
                for previous in range(_TAGS):
                    behind = forward[token - 1, previous]
                    counts[previous, tag] += behind * moves[previous, tag] * ahead


@kernel
def subtract_marginals(free: Doubles, labelled: Doubles, gradient: Floats) -> None:
    for token in range(len(gradient)):
        for tag in range(_TAGS):
            difference = free[token, tag] - labelled[token, tag]
            gradient[token, tag] = 0.0 if abs(difference) < _SMALLEST_GRADIENT else difference


@kernel
def viterbi(
    emissions: Floats,
    transitions: Doubles,
    masks: Masks,
    offsets: Indices,
    pointers: Masks,
    tags: Indices,
    scores: Doubles,
) -> None:
    """Fill in each sentence's best tagging and its score. `pointers` is (tokens, tags) of zeros."""
    best = np.empty((2, _TAGS))
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        if first == end:
            continue
        for token in range(first, end):
            now = token & 1
            for tag in range(_TAGS):
                score = transitions[_START, tag]
                if token > first:
                    score = -np.inf
                    for previous in range(_TAGS):
                        candidate = best[1 - now, previous] + transitions[previous, tag]
                        if candidate > score:
                            score = candidate
                            pointers[token, tag] = previous
                allowed = masks[token] >> tag & 1
                best[now, tag] = score + emissions[token, tag] if allowed else -np.inf
        last = (end - 1) & 1
        winner = 0
        for tag in range(_TAGS):
            if best[last, tag] > best[last, winner]:
                winner = tag
        scores[sentence] = best[last, winner]
        for token in range(end - 1, first - 1, -1):
            tags[token] = winner
            winner = pointers[token, winner]


@kernel
def read_spans(
    tags: Indices,
    moves: Doubles,
    offsets: Indices,
    weights: Doubles,
    forward: Doubles,
    backward: Doubles,
    spans: Indices,
    probabilities: Doubles,
) -> int:
    """Fill in (sentence, first token, last token, begin tag) for each span, and return how many.

    A span's probability is that of all the taggings which hold exactly it. Each label's inside tag
    follows its odd begin tag, and opens a span where it continues none.
    """
    count = 0
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        token = first
        while token < end:
            if tags[token] == 0:
                token += 1
                continue
            start = token
            begin = tags[start] - 1 + (tags[start] & 1)
            inside = begin + 1
            as_begin = forward[start, begin]
            as_inside = moves[_START, inside]
            if start > first:
                as_inside = 0.0
                for previous in range(_TAGS):
                    if previous != begin and previous != inside:
                        as_inside += forward[start - 1, previous] * moves[previous, inside]
            as_inside *= weights[start, inside]

            token += 1
            while token < end and tags[token] == inside:
                arriving = as_begin * moves[begin, inside] + as_inside * moves[inside, inside]
                as_begin, as_inside = 0.0, arriving * weights[token, inside]
                token += 1

            probability = as_begin + as_inside
            if token < end:
                probability = 0.0
                for after in range(_TAGS):
                    if after != inside:
                        leaving = as_begin * moves[begin, after] + as_inside * moves[inside, after]
                        probability += leaving * weights[token, after] * backward[token, after]
            spans[count, 0], spans[count, 1] = sentence, start
            spans[count, 2], spans[count, 3] = token - 1, begin
            probabilities[count] = probability
            count += 1
    return count
