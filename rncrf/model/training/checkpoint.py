"""The state of a long fit on disk, so that the same fit can go on after an interruption."""

import pickle
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

import torch

from rncrf.system.atomic import written_whole

SECONDS_BETWEEN_SAVES: Final = 60.0
"""On a GPU, writing the state takes longer than an epoch."""
_FILE: Final = "state.pt"


class Checkpoint:
    """With no folder it keeps nothing. A full disk or a damaged file costs only time."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._saved_at = folder, time.monotonic()

    def read(self) -> dict[str, Any]:
        """Return what was saved, or nothing. Only tensors and plain values are read."""
        if self._folder:
            with suppress(OSError, RuntimeError, EOFError, pickle.UnpicklingError):
                return dict(torch.load(self._folder / _FILE, "cpu", weights_only=True))
        return {}

    def save(self, state: Mapping[str, Any]) -> None:
        if self._folder and time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES:
            with suppress(OSError, RuntimeError):
                self._folder.mkdir(parents=True, exist_ok=True)
                with written_whole(self._folder / _FILE) as partial:
                    torch.save(state, partial)
            self._saved_at = time.monotonic()

    def remove(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
