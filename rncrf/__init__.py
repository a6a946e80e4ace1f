"""Aspect and opinion term extraction with recursive neural CRFs.

Importing this package is instant: torch is loaded when a model is first trained or read.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rncrf.errors import RncrfError, UnavailableError
from rncrf.text.labels import Labels, Quad, Span
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.api import evaluate, load, read, table, tag, train
    from rncrf.model.tagger import Model

__all__ = [
    "Labels",
    "Model",
    "Quad",
    "RncrfError",
    "Sentence",
    "Span",
    "UnavailableError",
    "evaluate",
    "load",
    "read",
    "table",
    "tag",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("rncrf.model.tagger" if name == "Model" else "rncrf.api"), name)


def __dir__() -> list[str]:
    return __all__
