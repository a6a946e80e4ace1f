"""What the baselines' linear-chain CRFs learn from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rncrf.errors import RncrfError
from rncrf.text.labels import Label
from rncrf.text.sentences import Sentence

Template = Callable[[Sentence], list[list[str]]]
"""Names the features that are on at each token."""


@dataclass(frozen=True, slots=True)
class CrfSettings:
    """The penalties and the L-BFGS iterations."""

    l1: float = 0.0
    l2: float = 1.0
    iterations: int = 100


def bias(sentence: Sentence) -> list[list[str]]:
    return [["bias"] for _ in sentence.tokens]


def fully_labelled(sentences: Iterable[Sentence], labels: frozenset[Label]) -> list[Sentence]:
    """These CRFs know no partial labels, so they get only the sentences that have them all."""
    usable = [each for each in sentences if each.tokens and labels <= each.labels.covers]
    if not usable:
        raise RncrfError(f"No training sentence is labelled for {' and '.join(sorted(labels))}.")
    return usable


def features_of(sentence: Sentence, templates: Sequence[Template]) -> list[list[str]]:
    features = bias(sentence)
    for template in templates:
        for of_token, more in zip(features, template(sentence), strict=True):
            of_token.extend(more)
    return features
