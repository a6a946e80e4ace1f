"""A linear-chain CRF over discrete features, trained by CRFsuite."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pycrfsuite

from rncrf.errors import RncrfError
from rncrf.text.labels import BOTH, Label, Span
from rncrf.text.sentences import Sentence
from rncrf.text.tags import TAGS, spans_to_tags, tags_to_spans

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
    """CRFsuite knows no partial labels, so it gets only the sentences that have them all."""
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


def prepare_trainer(
    sentences: Iterable[Sentence],
    templates: Sequence[Template],
    settings: CrfSettings,
    labels: frozenset[Label] = BOTH,
) -> pycrfsuite.Trainer:
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params(
        {
            "c1": settings.l1,
            "c2": settings.l2,
            "max_iterations": settings.iterations,
            "feature.possible_transitions": True,
        }
    )
    for sentence in fully_labelled(sentences, labels):
        tagging = spans_to_tags(sentence.tokens, sentence.labels.only(labels).spans)
        trainer.append(features_of(sentence, templates), [TAGS[tag] for tag in tagging.tags])
    return trainer


class FeatureCrf:
    """A trained CRF and its templates. `tagger` is CRFsuite's own, for marginals."""

    def __init__(self, weights: bytes, templates: Sequence[Template]) -> None:
        self.templates = templates
        # CRFsuite reads the bytes in place, so they must live as long as it does.
        self._weights = weights
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(weights)

    def predict(self, sentences: Iterable[Sentence]) -> list[tuple[Span, ...]]:
        return [tags_to_spans(sentence.tokens, self._tags(sentence)) for sentence in sentences]

    def _tags(self, sentence: Sentence) -> list[int]:
        return [TAGS.index(tag) for tag in self.tagger.tag(features_of(sentence, self.templates))]


def fit(trainer: pycrfsuite.Trainer) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.crfsuite")
        trainer.train(str(path))
        return path.read_bytes()


def train_crf(
    sentences: Iterable[Sentence],
    templates: Sequence[Template],
    settings: CrfSettings,
    labels: frozenset[Label] = BOTH,
) -> FeatureCrf:
    """Learn to tag `labels`. The result does not depend on a seed."""
    return FeatureCrf(fit(prepare_trainer(sentences, templates, settings, labels)), templates)
