"""The RNCRF paper's Tables 2 and 3, and its Figure 3."""

from typing import Any, Final

from rncrf.papers.reproduce.crf_features import CrfSettings
from rncrf.papers.reproduce.experiment import Experiment, System
from rncrf.papers.reproduce.rncrf_published import PUBLISHED
from rncrf.papers.reproduce.rncrf_systems import DATASETS, FROM_DATA_FOLDER, discrete, neural
from rncrf.papers.reproduce.templates import CRF_1, CRF_2
from rncrf.text.labels import ASPECT

_Changes = dict[str, Any]

_POS: Final[_Changes] = {"pos_flags": True}
_NAME_LISTS: Final[_Changes] = {"name_lists": True}
_LEXICON: Final[_Changes] = {"lexicon": FROM_DATA_FOLDER}
FEATURES: Final[_Changes] = _POS | _NAME_LISTS | _LEXICON
_NO_OPINIONS: Final[_Changes] = {"labels": (ASPECT,)}
# The joint stage's schedule is too short to train a baseline from nothing.
_ONE_STAGE: Final[_Changes] = {
    "pretraining_epochs": 0,
    "optimiser": "adagrad",
    "epochs": 6,
    "minimum_steps": 0,
    "batch_size": 25,
    "learning_rate_decay": 0.0,
    "gradient_limit": 0.0,
}
_SOFTMAX: Final[_Changes] = _ONE_STAGE | {"decoder": "softmax", "window": 1}
_LSTM: Final[_Changes] = _SOFTMAX | {"composer": "lstm", "composer_size": 50, "learning_rate": 0.05}
_NO_TREE: Final[_Changes] = _ONE_STAGE | {
    "composer": "none",
    "tune_vectors": False,
    "learning_rate": 0.3,
}
_CRFSUITE_DEFAULTS: Final = CrfSettings()

_SYSTEMS: Final = {
    system.name: system
    for system in (
        discrete("CRF-1", CRF_1, _CRFSUITE_DEFAULTS),
        discrete("CRF-2", CRF_2, _CRFSUITE_DEFAULTS),
        neural("LSTM", **_LSTM),
        neural("LSTM+F", **_LSTM, **FEATURES),
        neural("RNCRF-O", **_NO_OPINIONS),
        neural("RNCRF-O+F", **_NO_OPINIONS, **FEATURES),
        neural("RNCRF"),
        neural("RNCRF+F", **FEATURES),
        neural("DT-RNN+SoftMax", **_SOFTMAX),
        neural("CRF+word2vec", **_NO_TREE),
        neural("RNCRF+POS", **_POS),
        neural("RNCRF+NL", **_NAME_LISTS),
        neural("RNCRF+Lex", **_LEXICON),
    )
}


def _systems(names: str) -> tuple[System, ...]:
    return tuple(_SYSTEMS[name] for name in names.split())


EXPERIMENTS: Final = (
    Experiment(
        "rncrf-comparison",
        "RNCRF and its baselines, the paper's Table 2",
        DATASETS,
        _systems("CRF-1 CRF-2 LSTM LSTM+F RNCRF-O RNCRF-O+F RNCRF RNCRF+F"),
        comparisons=(
            ("RNCRF", "CRF-2"),
            ("RNCRF", "LSTM"),
            ("RNCRF", "RNCRF-O"),
            ("RNCRF+F", "LSTM+F"),
        ),
        quoted={name: PUBLISHED[name] for name in ("SemEval-1", "SemEval-2", "WDEmb+B+CRF")},
        note="The paper's figures are with its own 300-d vectors, which are not public.",
    ),
    Experiment(
        "rncrf-components",
        "RNCRF's components, the paper's Table 3",
        DATASETS,
        _systems("DT-RNN+SoftMax CRF+word2vec RNCRF RNCRF+POS RNCRF+NL RNCRF+Lex RNCRF+F"),
        comparisons=(
            ("RNCRF", "DT-RNN+SoftMax"),
            ("RNCRF", "CRF+word2vec"),
            ("RNCRF+F", "RNCRF"),
        ),
    ),
    Experiment(
        "rncrf-dimensions",
        "RNCRF by the size of its word vectors, the paper's Figure 3",
        DATASETS,
        tuple(neural(f"RNCRF d={size}", own_vectors=size) for size in range(25, 401, 25)),
        axis="Dimensions",
        note="Each size has its own word2vec, trained on the unlabelled and the training text.",
    ),
)
