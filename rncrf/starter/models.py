"""Where the starter's models are. Finding them needs no torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from rncrf.errors import UnavailableError
from rncrf.model.encoders.source import locate
from rncrf.model.settings import MINILM
from rncrf.progress import Progress, silent

STARTER: Final = "starter"
PRESETS: Final = ("default", "offline")


def starter_folder(preset: str) -> Path:
    """Return the model for a preset. Any other gets the default one, which it will not fit."""
    return Path(__file__).with_name("weights") / (preset if preset in PRESETS else PRESETS[0])


def available_starter(warn: Callable[[str], object], progress: Progress = silent) -> Path:
    """Return the default model, or the offline one if the encoder cannot be downloaded."""
    try:
        locate(MINILM, progress=progress)
    except UnavailableError as error:
        warn(f"{error} Using the offline starter, which is less accurate.")
        return starter_folder("offline")
    return starter_folder("default")
