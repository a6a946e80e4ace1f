"""Where a model's quads, predicted on a sentence's own spans, differ from the sentence's."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Final

from rncrf.text.labels import Ends, Labels, Part, Quad, QuadConfidence, in_quad_order

_UNPREDICTED: Final = 0.5
"""A link that the model leaves out has less than this probability."""


def contradiction(
    labels: Labels, predicted: Sequence[Quad], judged: Collection[Part]
) -> tuple[float, tuple[Quad, ...]] | None:
    """Return a bound on the probability of the least likely part, and the quads as corrected.

    `None` if they agree. Parts that are not judged or were left open stay as they are.
    """
    own: dict[Ends, list[Quad]] = {}
    for quad in labels.quads:
        own.setdefault(quad.ends, []).append(quad)
    theirs = {quad.ends: quad for quad in predicted}
    chances: list[float] = []
    proposal: list[Quad] = []
    for ends in own.keys() | (theirs.keys() if "links" in judged else ()):
        if ends not in theirs:
            if "links" in judged:
                chances.append(_UNPREDICTED)
            else:
                proposal += own[ends]
            continue
        guess = theirs[ends]
        sure = guess.confidence or QuadConfidence()
        if ends not in own:
            chances.append(1 - (sure.link or 0))
            proposal.append(replace(guess, confidence=None))
        elif len(own[ends]) > 1:
            # The model gives a pair one category, so it cannot speak against several.
            proposal += own[ends]
        else:
            (quad,) = own[ends]
            if quad.polarity and guess.polarity not in (None, quad.polarity):
                chances.append(1 - (sure.polarity or 0))
                quad = replace(quad, polarity=guess.polarity)
            if quad.category and guess.category not in (None, quad.category):
                chances.append(1 - (sure.category or 0))
                quad = replace(quad, category=guess.category)
            proposal.append(quad)
    return (min(chances), in_quad_order(proposal)) if chances else None
