"""Where the starter's models are. Finding them needs no torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from rncrf.errors import RncrfError, UnavailableError
from rncrf.model.encoders.source import locate
from rncrf.model.settings import MINILM, Settings, preset_settings
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import ENGLISH, LANGUAGES, MULTILINGUAL_MINILM

STARTER: Final = "starter"
PRESETS: Final = ("default", "offline")


def starter_folder(preset: str, encoder: str | None = None) -> Path:
    """Return the model for a preset. Any other gets the default one, which it will not fit."""
    name = preset if preset in PRESETS else PRESETS[0]
    if name == "default" and encoder == MULTILINGUAL_MINILM:
        name = "multilingual"
    return Path(__file__).with_name("weights") / name


def starter_serves(settings: Settings) -> bool:
    """It learnt from English, and reads other languages only through the multilingual encoder."""
    if settings.encoder == MULTILINGUAL_MINILM:
        return LANGUAGES[settings.language].in_encoder
    return settings.language == ENGLISH and settings.encoder in (None, MINILM)


def available_starter(
    warn: Callable[[str], object], progress: Progress = silent, language: str = ENGLISH
) -> Path:
    """Return the default model, or in English the offline one if there is no encoder."""
    settings = preset_settings("default", language=language)
    if not starter_serves(settings):
        raise RncrfError(
            f"The starter cannot read {LANGUAGES[settings.language].name}. "
            "Label some sentences in a project, and use its model."
        )
    try:
        locate(settings.encoder or MINILM, progress=progress)
    except UnavailableError as error:
        if settings.language != ENGLISH:
            raise
        warn(f"{error} Using the offline starter, which is less accurate.")
        return starter_folder("offline")
    return starter_folder("default", settings.encoder)
