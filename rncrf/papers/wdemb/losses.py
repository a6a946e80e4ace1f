"""The two hinge losses, and one step of gradient descent for each example.

The loops release the GIL and take no locks, so threads that share the vectors train at once.
Rows are indexed, never sliced: a slice would touch a reference count that all threads share.
"""

import numpy as np

from rncrf.papers.wdemb.examples import NO_NEGATIVE, Pairs, Triples
from rncrf.papers.wdemb.paths import Floats
from rncrf.system.jit import jit


@jit(nogil=True, fastmath=True)
def descend_pairs(pairs: Pairs, words: Floats, contexts: Floats, rate: np.float32) -> float:
    """Descend `max(0, 1 - w·c + w·c')` over the negatives `c'`, and return the summed loss."""
    centres, neighbours, negatives = pairs
    axes = range(words.shape[1])
    step = np.zeros(words.shape[1], words.dtype)
    zero = np.float32(0)
    loss = 0.0
    for pair in range(len(centres)):
        word, context = centres[pair], neighbours[pair]
        score = zero
        for axis in axes:
            score += words[word, axis] * contexts[context, axis]
        violations = zero
        for slot in range(negatives.shape[1]):
            negative = negatives[pair, slot]
            if negative == NO_NEGATIVE:
                continue
            rival = zero
            for axis in axes:
                rival += words[word, axis] * contexts[negative, axis]
            if 1 - score + rival > 0:
                loss += float(1 - score + rival)
                violations += np.float32(1)
                for axis in axes:
                    step[axis] -= contexts[negative, axis]
                    contexts[negative, axis] -= rate * words[word, axis]
        if violations:
            for axis in axes:
                towards = step[axis] + violations * contexts[context, axis]
                contexts[context, axis] += rate * violations * words[word, axis]
                words[word, axis] += rate * towards
                step[axis] = zero
    return loss


@jit(nogil=True, fastmath=True)
def descend_triples(
    triples: Triples, words: Floats, paths: Floats, path_gradients: Floats, rate: np.float32
) -> float:
    """Descend `max(0, 1 - (w2 - w1)·r + (w2 - w1)·r')` over the negatives `r'`.

    Moves the words, adds the gradient on each path to `path_gradients`, and returns the loss.
    """
    sources, targets, positives, negatives = triples
    axes = range(words.shape[1])
    offset = np.zeros(words.shape[1], words.dtype)
    step = np.zeros(words.shape[1], words.dtype)
    zero = np.float32(0)
    loss = 0.0
    for triple in range(len(sources)):
        source, target, path = sources[triple], targets[triple], positives[triple]
        score = zero
        for axis in axes:
            offset[axis] = words[target, axis] - words[source, axis]
            score += offset[axis] * paths[path, axis]
        violations = zero
        for slot in range(negatives.shape[1]):
            negative = negatives[triple, slot]
            if negative == NO_NEGATIVE:
                continue
            rival = zero
            for axis in axes:
                rival += offset[axis] * paths[negative, axis]
            if 1 - score + rival > 0:
                loss += float(1 - score + rival)
                violations += np.float32(1)
                for axis in axes:
                    step[axis] -= paths[negative, axis]
                    path_gradients[negative, axis] += offset[axis]
        if violations:
            for axis in axes:
                step[axis] = rate * (step[axis] + violations * paths[path, axis])
                path_gradients[path, axis] -= violations * offset[axis]
            for axis in axes:
                words[target, axis] += step[axis]
            for axis in axes:
                words[source, axis] -= step[axis]
                step[axis] = zero
    return loss
