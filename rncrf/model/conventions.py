"""A project's conventions at the edges of spans, such as taking in "very", "not" or "the".

A network needs dozens of sentences to unlearn its base's edges. But each span that the base found
and a person labelled asks one small question: did the word beside it belong to it? A logistic
regression on those answers learns the convention from a handful.
"""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np
import torch

from rncrf.model.compiled import Doubles, Floats, Halves, Indices, Masks, floats
from rncrf.model.features.templates import combined_keys
from rncrf.model.features.tokens import PackedTokens
from rncrf.model.network.crf import Taggings
from rncrf.model.network.inputs import FeatureInputs, VectorInputs
from rncrf.text.labels import LABELS, Label
from rncrf.text.tags import BEGIN, INSIDE, OUTSIDE

_LEFT, _RIGHT = _SIDES = (-1, 1)
_MOST_STEPS: Final = 4
_BUCKETS: Final = 512
"""Features share so many weights, which therefore name no word."""
_PRIOR_ODDS: Final = -3.0
"""The log-odds that a span takes in the word beside it, before any label."""
_SPREADS: Final = {"states": 4.0, "word": 2.0, "pos": 2.0, "relation": 2.0, "any": 0.5}
"""How far each kind of evidence may move those odds, as a Gaussian prior's deviation."""
_FEWEST_TAKEN, _LEAST_TAKEN = 2, 0.1
"""Spans that are wider than the base's are exceptions, below this number or this share."""
_NEWTON_STEPS: Final = 12


@dataclass(frozen=True, slots=True)
class Scored:
    """Sentences as a model has scored them. `possible` is the mask of the tags that it knows."""

    tokens: PackedTokens
    states: Halves | None
    emissions: Floats
    transitions: Floats
    possible: int
    inputs: FeatureInputs | VectorInputs
    """For the usual mean and scale of the states."""

    def taggings(self, masks: Masks | None = None) -> Taggings:
        if masks is None:
            masks = np.full(len(self.emissions), self.possible, np.uint8)
        return Taggings(self.emissions, self.transitions, masks, self.tokens.offsets)

    def evidence(self, outer: Indices, side: int) -> Floats:
        """Return (tokens, features) for tokens that lie on that side of a span."""
        pos, relations = self.tokens.attribute("pos"), self.tokens.attribute("relation")
        hangs_inward = (self.tokens.heads[outer] - outer) * side < 0
        keys = {
            "word": combined_keys("word", self.tokens.attribute("word")[outer]),
            "pos": combined_keys("pos", pos[outer]),
            "relation": combined_keys("relation", relations[outer], hangs_inward),
            "any": combined_keys("any", np.zeros_like(outer)),
        }
        hashed = np.zeros((len(outer), _BUCKETS), np.float32)
        for name, values in keys.items():
            hashed[np.arange(len(outer)), values % _BUCKETS] += _SPREADS[name]
        inputs = self.inputs
        if self.states is None or not isinstance(inputs, FeatureInputs):
            return hashed
        states = torch.from_numpy(self.states[outer]).view(torch.bfloat16).float()
        unit = torch.nn.functional.normalize((states - inputs.state_mean) * inputs.state_scale)
        return np.hstack([hashed, _SPREADS["states"] * floats(unit)])


def learn_edges(scored: Scored, allowed: Masks, earlier: Floats | None) -> Floats | None:
    """Return weights as (labels, sides, features), or `None` if the base's edges are right.

    `scored` is the base's view of the labelled sentences, without the `earlier` weights.
    """
    tags, offsets = scored.taggings().best()[0], scored.tokens.offsets
    width = scored.evidence(np.empty(0, np.int64), _LEFT).shape[1]
    weights = np.zeros((len(LABELS), len(_SIDES), width), np.float32)
    if earlier is not None:
        weights += earlier
    for label, by_side in zip(LABELS, weights, strict=True):
        for side, own in zip(_SIDES, by_side, strict=True):
            asked, answers, is_usual = _answers(tags, allowed, label, side, offsets)
            if is_usual or own.any():
                evidence = scored.evidence(asked, side)
                own += _fit(evidence, answers, evidence @ own + _PRIOR_ODDS)
    return weights if weights.any() else None


def widened(scored: Scored, weights: Floats | None) -> Scored:
    """Return scores under which the best spans take in the words that the weights favour."""
    if weights is None:
        return scored
    scored = replace(scored, emissions=scored.emissions.copy())
    for _ in range(_MOST_STEPS):
        tags, changed = scored.taggings().best()[0], False
        for label, by_side in zip(LABELS, weights, strict=True):
            for side, own in zip(_SIDES, by_side, strict=True):
                if own.any():
                    outer = _beside(tags, label, side, scored.tokens.offsets)
                    odds = scored.evidence(outer, side) @ own + _PRIOR_ODDS
                    _take_in(scored, tags, label, side, outer[odds > 0], odds[odds > 0])
                    changed |= bool((odds > 0).any())
        if not changed:
            break
    return scored


def _take_in(
    scored: Scored, tags: Indices, label: Label, side: int, outer: Indices, odds: Floats
) -> None:
    """Split each span's chance between its extent and one that has the `outer` token too.

    The wider differs by an `I-` on the later of two tokens. Its score is raised there, and that
    of both is lowered by as much as they gained, so the CRF is no surer that there is a span.
    """
    emissions, moves = scored.emissions, scored.transitions
    begin, inside, inner = BEGIN[label], INSIDE[label], outer - side
    later = np.maximum(inner, outer)
    after = np.append(tags, OUTSIDE)[later + 1]
    if side == _LEFT:
        narrow = emissions[outer, OUTSIDE] + moves[OUTSIDE, OUTSIDE] + moves[OUTSIDE, begin]
        narrow += emissions[inner, begin] + moves[begin, after]
        wide = emissions[outer, begin] + moves[OUTSIDE, begin] + moves[begin, inside]
    else:
        narrow = emissions[outer, OUTSIDE] + moves[tags[inner], OUTSIDE] + moves[OUTSIDE, after]
        wide = moves[tags[inner], inside]
    wide += emissions[later, inside] + moves[inside, after]
    gain = np.maximum(narrow - wide + odds, 0)
    emissions[later, inside] += gain
    excess = np.logaddexp(0, odds) - np.logaddexp(0, odds - gain)
    emissions[inner, begin] -= excess
    emissions[inner, inside] -= excess


def _beside(tags: Indices, label: Label, side: int, offsets: Indices) -> Indices:
    """Return the untagged tokens that touch a span on that side."""
    inner = np.flatnonzero((tags == BEGIN[label]) | (tags == INSIDE[label]))
    return _next_untagged(inner, tags, side, offsets)


def _next_untagged(places: Indices, tags: Indices, side: int, offsets: Indices) -> Indices:
    neighbours: Indices = places[~np.isin(places + (side == _RIGHT), offsets)] + side
    untagged: Indices = neighbours[tags[neighbours] == OUTSIDE]
    return untagged


def _answers(
    tags: Indices, allowed: Masks, label: Label, side: int, offsets: Indices
) -> tuple[Indices, Doubles, bool]:
    """Walk outward from each span that people labelled too, up to the first word they left out.

    Return the tokens, whether each was taken in, and whether it is usual to take any.
    """
    opens, continues = allowed == 1 << BEGIN[label], allowed == 1 << INSIDE[label]
    outer = _beside(tags, label, side, offsets)
    outer = outer[(opens | continues)[outer - side]]
    asked, answers = [], []
    for _ in range(_MOST_STEPS):
        taken = continues[np.maximum(outer, outer - side)]
        asked.append(outer)
        answers.append(taken)
        outer = _next_untagged(outer[taken], tags, side, offsets)
    is_usual = answers[0].sum() >= max(_FEWEST_TAKEN, _LEAST_TAKEN * len(answers[0]))
    return np.concatenate(asked), np.concatenate(answers).astype(np.float64), bool(is_usual)


def _fit(evidence: Floats, answers: Doubles, odds: Floats) -> Doubles:
    """Return the most probable change of weights under a unit Gaussian prior.

    Newton's method works on a coefficient for each example, as those are fewer than the features.
    """
    likeness = (evidence @ evidence.T).astype(np.float64)
    pulls = np.zeros(len(answers))
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-(likeness @ pulls + odds)))
        # Never flatter than this, or the first step from long odds would overshoot.
        curvature = np.maximum(chance * (1 - chance), np.abs(answers - chance) / 4)
        slope = np.eye(len(answers)) + curvature[:, None] * likeness
        pulls += np.linalg.solve(slope, answers - chance - pulls)
    change: Doubles = pulls @ evidence
    return change
