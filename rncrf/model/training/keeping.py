"""What a model keeps of its base, label by label, as the project's own labels decide.

The base never saw those labels, so they test it fairly. Cross-validation chose no better, and
takes several fits.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from rncrf.metrics.scoring import Score, score_sentence
from rncrf.model.blend import Blend
from rncrf.model.compiled import Floats
from rncrf.model.conventions import learn_edges
from rncrf.model.features.examples import allowed_masks
from rncrf.model.network.network import Network, inherit
from rncrf.model.tagger import Model
from rncrf.text.labels import LABELS, Label, in_text_order
from rncrf.text.sentences import Sentence

_BASE_WORTH: Final = 50
"""With so many sentences of its own, a model is half of a base that agrees with them."""
_LEAST_SHARE: Final = 0.1
"""A smaller one is not worth scoring every sentence twice."""
_MOST_JUDGED: Final = 300
_USUAL_F1, _USUAL_F1_SPANS = 72.0, 20
"""What a base is taken to score before any label, and how many spans that belief is worth."""
_USELESS_F1: Final = (35.0, 70.0)
"""A base that scores only this adds nothing to very few labels, and to very many."""
_FULL_USE_ABOVE: Final = 20.0
_MOST_PSEUDO_LABELS, _HALVED_AT = 1000, 20


def with_conventions(base: Model, sentences: Sequence[Sentence]) -> Model:
    """Return the base, widening its spans as these sentences' are."""
    judged = [one for label in _scarce(sentences, base) for one in _judged(sentences, label)]
    judged = list({id(one): one for one in judged if one.tokens}.values())
    edges = base.blend.edges
    if judged:
        edges = learn_edges(base.scored(judged), allowed_masks(judged, base.record.labels), edges)
    return replace(base, blend=replace(base.blend, edges=edges))


def with_pseudo_labels(sentences: Sequence[Sentence], base: Model) -> list[Sentence]:
    """Let the base fill in a label that few sentences cover yet, or the other would wipe it out."""
    filled = list(sentences)
    for label in base.record.labels:
        lacking = [index for index, one in enumerate(filled) if label not in one.labels.covers]
        covering = len(filled) - len(lacking)
        lacking = lacking[: round(_MOST_PSEUDO_LABELS / (1 + (covering / _HALVED_AT) ** 2))]
        found = base.predict([filled[index] for index in lacking], given=True)
        for index, spans in zip(lacking, found, strict=True):
            own = filled[index].labels
            added = [s for s in spans if s.label == label and not any(map(s.overlaps, own.spans))]
            labels = replace(
                own, spans=in_text_order([*own.spans, *added]), covers=own.covers | {label}
            )
            filled[index] = replace(filled[index], labels=labels)
    return filled


def blended(
    model: Model, base: Model, edges: Floats | None, sentences: Sequence[Sentence]
) -> Model:
    """Return the model with the base beside it, for as long as its own labels are few."""
    scarce = _scarce(sentences, base)
    kept = np.array(
        [_share(base, sentences, label) if label in scarce else 0 for label in LABELS], np.float32
    )
    networks = (base.network, *base.blend.networks)
    shares = np.vstack([1 - base.blend.shares.sum(0), base.blend.shares]) * kept
    useful = np.flatnonzero(shares.max(1) >= _LEAST_SHARE)
    grown = tuple(_grown(networks[index], model) for index in useful)
    if edges is not None:
        edges = edges * np.isin(LABELS, scarce)[:, None, None]
    return replace(model, blend=Blend(grown, shares[useful], edges if np.any(edges) else None))


def _grown(network: Network, model: Model) -> Network:
    """Return a copy with rows of zeros for all that only the model knows."""
    own = model.network
    grown = Network(own.settings, model.vocabularies, own.vector_width, own.state_width)
    grown.shrink(0)
    inherit(grown, network.state_dict())
    grown.inputs.vectors = own.inputs.vectors
    return grown


def base_share(sentences: int, agreement: Score) -> float:
    """Return the base's share in a label's scores, from how well it found that label's spans."""
    weight = agreement.gold / (agreement.gold + _USUAL_F1_SPANS)
    f1 = weight * agreement.f1 + (1 - weight) * _USUAL_F1
    largest = _largest_share(sentences)
    useless = largest * _USELESS_F1[0] + (1 - largest) * _USELESS_F1[1]
    return largest * min(max((f1 - useless) / _FULL_USE_ABOVE, 0), 1)


def _largest_share(sentences: int) -> float:
    return _BASE_WORTH / (_BASE_WORTH + sentences)


def _share(base: Model, sentences: Sequence[Sentence], label: Label) -> float:
    judged = _judged(sentences, label)
    pairs = zip(judged, base.predict(judged), strict=True)
    agreement = sum((score_sentence(one.labels, spans, label) for one, spans in pairs), Score())
    return base_share(len(_covering(sentences, label)), agreement)


def _scarce(sentences: Sequence[Sentence], base: Model) -> list[Label]:
    """Return the labels for which the base can still count."""
    return [
        label
        for label in base.record.labels
        if _largest_share(len(_covering(sentences, label))) >= _LEAST_SHARE
    ]


def _covering(sentences: Sequence[Sentence], label: Label) -> list[Sentence]:
    return [one for one in sentences if label in one.labels.covers]


def _judged(sentences: Sequence[Sentence], label: Label) -> list[Sentence]:
    covering = _covering(sentences, label)
    return covering[:: 1 + len(covering) // _MOST_JUDGED]
