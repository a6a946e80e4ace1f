"""The WDEmb paper's systems, and RNCRF's presets with and without its vectors."""

import json
import random
from dataclasses import dataclass
from functools import partial
from typing import Final

from rncrf.model.settings import preset_settings
from rncrf.papers.reproduce.crf_features import CrfSettings, Template, features_of
from rncrf.papers.reproduce.experiment import System, Trial
from rncrf.papers.reproduce.templates import NER_TEMPLATES
from rncrf.papers.reproduce.wdemb_vectors import Baseline, baseline_vectors, wdemb_folder
from rncrf.papers.wdemb.baselines.naive import AspectDictionary
from rncrf.papers.wdemb.embeddings import Embeddings
from rncrf.papers.wdemb.features import LINEAR_CONTEXT, TreeFeatures, WordFeatures
from rncrf.papers.wdemb.settings import BINS, EmbeddingSettings
from rncrf.text.labels import ASPECT, Label, Span
from rncrf.text.sentences import Sentence

_ASPECTS: Final[frozenset[Label]] = frozenset({ASPECT})
_B_ALONE: Final = CrfSettings(l1=0.3, l2=0.0, iterations=100)
_WITH_EMBEDDINGS: Final = CrfSettings(l1=2.0, l2=0.0, iterations=60)
_B_VALUE: Final = 5
"""B's features are rare and need a far lighter penalty than hundreds of bins a token. The CRF has
one penalty, but it adds up a feature that is repeated, which divides the penalty on that one."""


@dataclass(frozen=True, slots=True)
class Features:
    """`groups` is as in the paper, such as "W+L". `baseline` replaces WDEmb's word vectors."""

    groups: str
    baseline: Baseline | None = None
    bins: int = BINS
    dimension: int = EmbeddingSettings().dimension

    @property
    def embedding(self) -> EmbeddingSettings:
        return EmbeddingSettings(dimension=self.dimension)


def naive() -> System:
    return System("Naive", _tag_by_dictionary, labels=_ASPECTS, seeded=False)


def templates_alone() -> System:
    return System("B", _tag_by_templates, repr(_B_ALONE), _ASPECTS, seeded=False)


def embedded(name: str, features: Features) -> System:
    """The embeddings are trained once, with seed 0, and the CRF does not depend on a seed."""
    recipe = f"{features} {features.embedding} {_WITH_EMBEDDINGS} {_B_VALUE}"
    return System(name, partial(_tag_by_embeddings, features), recipe, _ASPECTS, seeded=False)


def preset(name: str, *, vectors: bool, sentences: int | None) -> System:
    """A preset that learns from a random few `sentences`, or from all."""
    return System(
        f"{name}{' + WDEmb' * vectors}, {sentences or 'all'} labels",
        partial(_tag_by_preset, name, vectors, sentences),
        recipe=json.dumps(preset_settings(name).to_json()) + vectors * repr(EmbeddingSettings()),
    )


def _tag_by_dictionary(trial: Trial) -> list[tuple[Span, ...]]:
    return AspectDictionary(trial.train).predict(trial.test)


def _tag_by_templates(trial: Trial) -> list[tuple[Span, ...]]:
    from rncrf.papers.reproduce.bundled_crf import BundledCrf

    return BundledCrf(trial.train, NER_TEMPLATES, _B_ALONE, _ASPECTS).predict(trial.test)


def _tag_by_embeddings(features: Features, trial: Trial) -> list[tuple[Span, ...]]:
    from rncrf.papers.reproduce.bundled_crf import BundledCrf

    templates = _templates(features, trial)
    return BundledCrf(trial.train, templates, _WITH_EMBEDDINGS, _ASPECTS).predict(trial.test)


def _templates(features: Features, trial: Trial) -> list[Template]:
    groups = features.groups.split("+")
    place = trial.materials, trial.dataset, features.embedding
    templates: list[Template] = [_weighted_b] if "B" in groups else []
    if features.baseline:
        vectors = baseline_vectors(features.baseline, *place)
    else:
        embeddings = Embeddings.load(wdemb_folder(*place))
        vectors = embeddings.vectors
        if "D" in groups:
            templates.append(TreeFeatures(vectors, embeddings.paths, trial.train, features.bins))
    offsets = (0, *LINEAR_CONTEXT) if "L" in groups else (0,)
    return [*templates, *(WordFeatures(vectors, offset, features.bins) for offset in offsets)]


def _weighted_b(sentence: Sentence) -> list[list[str]]:
    return [_B_VALUE * of_token for of_token in features_of(sentence, NER_TEMPLATES)]


def _tag_by_preset(
    name: str, vectors: bool, sentences: int | None, trial: Trial
) -> list[tuple[Span, ...]]:
    from rncrf.model.training.training import train

    materials = trial.materials
    source = str(wdemb_folder(materials, trial.dataset, EmbeddingSettings())) if vectors else None
    model = train(
        random.Random(trial.seed).sample(trial.train, sentences) if sentences else trial.train,
        preset_settings(name, vectors=source, device=materials.device),
        parser=materials.parser,
        seed=trial.seed,
        cache=materials.out / "cache",
    )
    return model.predict(trial.test)
