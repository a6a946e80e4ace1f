"""The RNCRF paper's systems: changes to the `paper` preset, and two CRFsuite baselines."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Final

from rncrf.model.settings import Settings, preset_settings
from rncrf.papers.reproduce.crf_features import CrfSettings, Template
from rncrf.papers.reproduce.experiment import System, Trial
from rncrf.papers.reproduce.rncrf_published import PUBLISHED
from rncrf.papers.reproduce.vector_choices import trained_vectors
from rncrf.text.labels import Span

DATASETS: Final = ("res14", "lap14")
_BY_DOMAIN: Final[dict[str, dict[str, int]]] = {
    "res14": {"window": 5, "pretraining_epochs": 4},
    "lap14": {"window": 3, "pretraining_epochs": 5},
}
FROM_DATA_FOLDER: Final = "opinion-lexicon"
"""Stands for the lexicon until a run knows its data folder."""


def neural(name: str, *, own_vectors: int | None = None, **changes: Any) -> System:
    """Return the `paper` preset with some changes. `own_vectors` trains word2vec that wide."""
    by_dataset = {
        dataset: preset_settings("paper", **{**_BY_DOMAIN[dataset], **changes})
        for dataset in DATASETS
    }
    return System(
        name,
        partial(_tag_with_network, by_dataset, own_vectors),
        recipe=json.dumps([own_vectors, *map(_unusual, by_dataset.values())], sort_keys=True),
        labels=frozenset(by_dataset[DATASETS[0]].labels),
        published=PUBLISHED.get(name, {}),
        takes_vectors=own_vectors is None,
        position=own_vectors,
    )


def discrete(name: str, templates: Sequence[Template], settings: CrfSettings) -> System:
    return System(
        name,
        partial(_tag_with_crf, templates, settings),
        recipe=f"{[template.__name__ for template in templates]} {settings}",
        published=PUBLISHED.get(name, {}),
        seeded=False,
    )


def _unusual(settings: Settings) -> dict[str, Any]:
    """Return what differs from the defaults, so that a new setting keeps old results valid."""
    usual = Settings().to_json()
    return {name: value for name, value in settings.to_json().items() if value != usual[name]}


def _tag_with_network(
    by_dataset: Mapping[str, Settings], own_vectors: int | None, trial: Trial
) -> list[tuple[Span, ...]]:
    from rncrf.model.training.training import train

    materials, settings = trial.materials, by_dataset[trial.dataset]
    vectors = trial.vectors
    if own_vectors is not None:
        vectors = trained_vectors(materials, trial.dataset, own_vectors)
    settings = replace(
        settings,
        vectors=vectors,
        lexicon=settings.lexicon and str(materials.lexicon()),
        device=materials.device,
    )
    model = train(trial.train, settings, parser=materials.parser, seed=trial.seed)
    return model.predict(trial.test)


def _tag_with_crf(
    templates: Sequence[Template], settings: CrfSettings, trial: Trial
) -> list[tuple[Span, ...]]:
    from rncrf.papers.reproduce.bundled_crf import BundledCrf

    return BundledCrf(trial.train, templates, settings).predict(trial.test)
