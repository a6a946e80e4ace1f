"""The WDEmb paper's Tables 4 and 5 and its Figure 2, and whether its vectors help RNCRF."""

from dataclasses import replace
from typing import Final

from rncrf.papers.reproduce.experiment import Experiment, System
from rncrf.papers.reproduce.rncrf_published import PUBLISHED
from rncrf.papers.reproduce.wdemb_systems import Features, embedded, naive, preset, templates_alone
from rncrf.papers.reproduce.wdemb_vectors import Baseline

_DATASETS: Final = ("res14", "lap14", "res15")
_SMALL_CORPUS: Final = (
    "The paper's embeddings come from the whole Yelp and Amazon corpora. These come from "
    "unlabelled/ and the training text, so expect less of them if that is small."
)
_BASELINE_BINS: Final[dict[Baseline, int]] = {
    "DRNLM": 10,
    "Skip-gram": 10,
    "CBOW": 10,
    "DepEmb": 15,
}
_WORDS_ONLY: Final = ("W", "W+L")
_ROWS: Final = {
    groups: embedded(groups, Features(groups)) for groups in ("W", "W+L", "W+D", "W+L+D")
}
_WHOLE: Final = replace(
    embedded("W+L+D+B", Features("W+L+D+B")), published=PUBLISHED["WDEmb+B+CRF"]
)


def _point(position: int, features: Features) -> System:
    name = f"W+L+D l={features.bins} d={features.dimension}"
    return replace(embedded(name, features), position=position)


def _with_presets(name: str, title: str, sentences: int | None) -> Experiment:
    pairs = [
        [preset(each, vectors=vectors, sentences=sentences) for vectors in (False, True)]
        for each in ("offline", "paper", "default")
    ]
    return Experiment(
        name,
        title,
        _DATASETS[:2],
        tuple(system for pair in pairs for system in pair),
        split="development",
        comparisons=tuple((helped.name, plain.name) for plain, helped in pairs),
    )


EXPERIMENTS: Final = (
    Experiment(
        "wdemb-features",
        "Embedding features for a CRF, the WDEmb paper's Table 4",
        _DATASETS,
        (naive(), templates_alone(), *_ROWS.values(), _WHOLE),
        comparisons=(
            ("W+L", "W"),
            ("W+D", "W"),
            ("W+L+D", "W"),
            ("W+L+D", "B"),
            ("W+L+D+B", "B"),
        ),
        note=_SMALL_CORPUS,
    ),
    Experiment(
        "wdemb-embeddings",
        "WDEmb and other embeddings, the WDEmb paper's Table 5",
        _DATASETS,
        (
            *(
                embedded(f"{method} {groups}", Features(groups, method, bins))
                for groups in _WORDS_ONLY
                for method, bins in _BASELINE_BINS.items()
            ),
            *(_ROWS[groups] for groups in _WORDS_ONLY),
        ),
        comparisons=tuple(
            (groups, f"{method} {groups}") for groups in _WORDS_ONLY for method in _BASELINE_BINS
        ),
        note=f"The rows W and W+L use WDEmb. {_SMALL_CORPUS}",
    ),
    Experiment(
        "wdemb-bins",
        "W+L+D by the number of bins, the WDEmb paper's Figure 2",
        _DATASETS[:1],
        tuple(_point(bins, Features("W+L+D", bins=bins)) for bins in range(3, 22, 3)),
        split="development",
        axis="Bins",
    ),
    Experiment(
        "wdemb-dimensions",
        "W+L+D by the size of its embeddings, the WDEmb paper's Figure 2",
        _DATASETS[:1],
        tuple(_point(size, Features("W+L+D", dimension=size)) for size in range(25, 226, 25)),
        split="development",
        axis="Dimensions",
    ),
    _with_presets(
        "wdemb-presets-150", "RNCRF with WDEmb's vectors and 150 labelled sentences", 150
    ),
    _with_presets("wdemb-presets-all", "RNCRF with WDEmb's vectors and every label", None),
)
