"""From spans to quads."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Final

import numpy as np
import torch

from rncrf.model.compiled import Floats, Halves
from rncrf.model.features.tokens import PackedTokens
from rncrf.model.quads.candidates import Candidates
from rncrf.model.quads.head import Evidence, Head
from rncrf.text.labels import Part, Quad, QuadConfidence, Span
from rncrf.text.sentences import Sentence

LINK_CLASSES: Final = ("no", "yes")
_LIKELY: Final = 0.6
"""Above a half, as the spans that it joins may themselves be wrong."""
_WORTH_STATING: Final = 0.3
"""F1 gains from a tuple whose chance is above about half of F1 itself."""


def predict_quads(
    heads: Mapping[Part, Head],
    sentences: Sequence[Sentence],
    spans: Sequence[Sequence[Span]],
    tokens: PackedTokens,
    states: Halves | None,
) -> list[list[Quad]]:
    """Return each sentence's quads. With no head for links, each span has one of its own."""
    found: list[list[Quad]] = [[] for _ in sentences]
    if not (heads and len(tokens.heads)):
        return found
    candidates = Candidates.of(sentences, spans, tokens)
    links: list[float | None]
    if "links" in heads:
        evidence = Evidence.of("links", candidates, tokens, states)
        likelihood = _probabilities(heads["links"], evidence)[:, 1]
        chosen = np.flatnonzero(likelihood >= _LIKELY)
        links = likelihood[chosen].tolist()
    else:
        chosen = np.flatnonzero([ends.count(None) == 1 for ends in candidates.ends])
        links = [None] * len(chosen)
    if not len(chosen):
        return found
    evidence = Evidence.of("polarities", candidates, tokens, states).take(chosen)
    categories = _best(heads.get("categories"), evidence)
    polarities = _best(heads.get("polarities"), evidence)
    for row, link, category, polarity in zip(chosen, links, categories, polarities, strict=True):
        confidence = QuadConfidence(link, polarity[1], category[1])
        quad = Quad(*candidates.ends[row], category[0], polarity[0], confidence)
        found[candidates.owners[row]].append(quad)
    return found


def worth_stating(quads: Sequence[Quad], spans: Sequence[Span]) -> list[Quad]:
    """Leave out the quads that are unlikely to be right in every part."""
    sure = {span.extent: span.confidence for span in spans}

    def chance(quad: Quad) -> float:
        shares = [*(sure[end] for end in quad.ends if end), *(quad.confidence or ())]
        return math.prod(share for share in shares if share is not None)

    return [quad for quad in quads if chance(quad) >= _WORTH_STATING]


@torch.no_grad()
def _probabilities(head: Head, evidence: Evidence) -> Floats:
    probabilities: Floats = head(evidence).softmax(1).numpy()
    return probabilities


def _best(head: Head | None, evidence: Evidence) -> list[tuple[Any, float | None]]:
    if head is None:
        return [(None, None)] * len(evidence.keys)
    probabilities = _probabilities(head, evidence)
    names = [head.classes[number] for number in probabilities.argmax(1)]
    return list(zip(names, probabilities.max(1).tolist(), strict=True))
