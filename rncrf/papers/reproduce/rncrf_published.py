"""The F1 scores of Tables 2 and 3 in Wang, Pan, Dahlmeier and Xiao (2016)."""

from typing import Final

from rncrf.papers.reproduce.experiment import Column
from rncrf.text.labels import ASPECT, OPINION

_COLUMNS: Final[tuple[Column, ...]] = (
    ("res14", ASPECT),
    ("res14", OPINION),
    ("lap14", ASPECT),
    ("lap14", OPINION),
)
_ROWS: Final[dict[str, tuple[float | None, ...]]] = {
    "SemEval-1": (84.01, None, 74.55, None),
    "SemEval-2": (83.98, None, 73.78, None),
    "WDEmb+B+CRF": (84.97, None, 75.16, None),
    "CRF-1": (77.00, 78.95, 66.21, 71.78),
    "CRF-2": (78.37, 78.65, 68.35, 70.05),
    "LSTM": (81.15, 80.22, 72.73, 74.98),
    "LSTM+F": (82.99, 82.90, 73.23, 77.67),
    "RNCRF-O": (82.73, None, 74.52, None),
    "RNCRF-O+F": (84.25, None, 77.26, None),
    "RNCRF": (84.05, 80.93, 76.83, 76.76),
    "RNCRF+F": (84.93, 84.11, 78.42, 79.44),
    "DT-RNN+SoftMax": (72.45, 69.76, 66.11, 64.66),
    "CRF+word2vec": (82.57, 78.83, 63.62, 56.96),
    "RNCRF+POS": (84.08, 81.48, 77.04, 77.45),
    "RNCRF+NL": (84.24, 81.22, 78.12, 77.20),
    "RNCRF+Lex": (84.21, 84.14, 77.15, 78.56),
}

PUBLISHED: Final[dict[str, dict[Column, float]]] = {
    system: {column: f1 for column, f1 in zip(_COLUMNS, row, strict=True) if f1 is not None}
    for system, row in _ROWS.items()
}
