"""CRFsuite itself: the oracle for our trainer, and the benchmarks' measure of speed."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import pycrfsuite

from rncrf.papers.reproduce.crf_features import CrfSettings, Template, features_of, fully_labelled
from rncrf.text.labels import BOTH, Label, Span
from rncrf.text.sentences import Sentence
from rncrf.text.tags import TAGS, spans_to_tags, tags_to_spans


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
