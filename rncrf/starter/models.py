"""Where the starter's models are. Finding them needs no torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from rncrf.errors import RncrfError, UnavailableError
from rncrf.model.encoders.source import locate
from rncrf.model.settings import (
    MINILM,
    MULTILINGUAL_ENCODERS,
    ROBERTA,
    XLM_ROBERTA,
    Settings,
    preset_settings,
)
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import ENGLISH, LANGUAGES, MULTILINGUAL_MINILM

STARTER: Final = "starter"
PRESETS: Final = ("default", "fast", "offline")
_BY_ENCODER: Final = {
    ROBERTA: "default",
    MINILM: "fast",
    XLM_ROBERTA: "multilingual",
    MULTILINGUAL_MINILM: "multilingual-fast",
}


def starter_folder(preset: str, encoder: str | None = None) -> Path:
    """Return the model for an encoder, or else for a preset. Any other gets the default one."""
    name = _BY_ENCODER.get(encoder or "", preset if preset in PRESETS else PRESETS[0])
    return Path(__file__).with_name("weights") / name


def starter_serves(settings: Settings) -> bool:
    """It learnt from English, and reads other languages only through a multilingual encoder."""
    if settings.encoder in MULTILINGUAL_ENCODERS.values():
        return LANGUAGES[settings.language].in_encoder
    return settings.language == ENGLISH and settings.encoder in (None, *_BY_ENCODER)


def available_starter(
    warn: Callable[[str], object],
    progress: Progress = silent,
    language: str = ENGLISH,
    preset: str = PRESETS[0],
) -> Path:
    """Return the preset's model, or in English the offline one if there is no encoder."""
    if preset not in PRESETS:
        raise RncrfError(f'There is no "{preset}" starter. There are: {", ".join(PRESETS)}.')
    settings = preset_settings(preset, language=language)
    if not starter_serves(settings):
        which = "starter" if settings.encoder else "offline starter"
        raise RncrfError(
            f"The {which} cannot read {LANGUAGES[settings.language].name}. "
            "Label some sentences in a project, and use its model."
        )
    try:
        if settings.encoder:
            locate(settings.encoder, progress=progress)
    except UnavailableError as error:
        if settings.language != ENGLISH:
            raise
        warn(f"{error} Using the offline starter, which is less accurate.")
        return starter_folder("offline")
    return starter_folder(preset, settings.encoder)
