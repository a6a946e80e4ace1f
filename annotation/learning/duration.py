"""How long fine-tuning will take on this machine's processor, foretold without torch."""

import time
from functools import cache
from pathlib import Path
from typing import Final

import numpy as np
from threadpoolctl import threadpool_limits

from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.learning import models
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.model.encoders.source import EncoderFiles, cached_folder
from rncrf.model.settings import ROBERTA, XLM_ROBERTA, Settings

_SHAPES: Final = {ROBERTA: (12, 768), XLM_ROBERTA: (12, 768)}
"""The layers and width of the presets' encoders, which may not be downloaded yet."""
_USUAL_TOKENS: Final = 16
_PIECES_A_TOKEN: Final = 1.25
_SLOWER_THAN_PRODUCTS: Final = 1.4
"""A fit's time over that of its matrix products alone, as `benchmarks.model_accuracy` shows."""
_GAIN_OF_THREADS: Final = 0.7
_START_SECONDS: Final = 30.0
_TIMED_SIZE: Final = 384


def expected_time(
    workspace: Workspace, project_id: int, settings: Settings, threads: int
) -> str | None:
    """Say how long these settings will take on the project, if they fine-tune."""
    if not settings.fine_tune:
        return None
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        labelled = max(sentences.counts(connection, project, "train").labelled.values())
        active = models.active(connection, project)
    if not labelled:
        return None
    length = active.tokens / active.sentences if active else _USUAL_TOKENS
    seconds = expected_seconds(settings, labelled, length, threads)
    if seconds is None:
        return "The time that is left will show once the encoder is downloaded and training."
    minutes = max(1, round(seconds / 60))
    spent = counted(minutes, "minute") if minutes < 100 else f"{minutes / 60:.1f} hours"
    return f"Expect about {spent} on this machine's processor, and far less with a GPU."


def expected_seconds(settings: Settings, count: int, length: float, threads: int) -> float | None:
    """For so many sentences of a mean length in tokens. `None` if the encoder is unknown."""
    shape = _shape(str(settings.encoder))
    if shape is None:
        return None
    layers, width = shape
    read = max(settings.epochs * count, settings.minimum_steps * settings.batch_size // 2)
    learning = min(layers, settings.tuned_layers or layers)
    # A pass through a layer takes 24 d^2 operations a piece, and learning takes two more.
    # Every sentence is read again for the heads.
    passes = read * (layers + 2 * learning) + count * layers
    operations = passes * length * _PIECES_A_TOKEN * 24 * width**2
    speed = _operations_a_second() * threads**_GAIN_OF_THREADS / _SLOWER_THAN_PRODUCTS
    return _START_SECONDS + float(operations / speed)


def _shape(encoder: str) -> tuple[int, int] | None:
    if encoder in _SHAPES:
        return _SHAPES[encoder]
    try:
        folder = Path(encoder) if Path(encoder).is_dir() else cached_folder(encoder)
        config = EncoderFiles(encoder, folder, "", on_hub=False).config() if folder else {}
    except RncrfError:
        return None
    layers, width = config.get("num_hidden_layers"), config.get("hidden_size")
    return (layers, width) if layers and width else None


@cache
def _operations_a_second() -> float:
    """Time one core's matrix products, which takes some hundredths of a second."""
    matrix, times = np.ones((_TIMED_SIZE, _TIMED_SIZE), np.float32), []
    with threadpool_limits(1, "blas"):
        for _ in range(15):
            began = time.perf_counter()
            matrix @ matrix
            times.append(time.perf_counter() - began)
    return 2 * _TIMED_SIZE**3 / min(times)
