"""Whether a model can be the base of others. Deciding that needs no torch."""

from dataclasses import replace
from typing import Final

from rncrf.errors import RncrfError
from rncrf.model.record import ModelRecord
from rncrf.model.settings import ROBERTA, XLM_ROBERTA, Settings
from rncrf.parsers.names import kind_of
from rncrf.parsers.plain import PlainParser
from rncrf.text.languages import MULTILINGUAL_MINILM

_SHAPE: Final = (
    *("inputs", "encoder", "encoder_layers", "fine_tune", "dimension", "composer"),
    *("composer_size", "pos_flags", "name_lists", "window", "decoder"),
)
"""The settings that give the weights their meaning."""


class UnfitBaseError(RncrfError):
    """The base's weights are of no use with these settings or this parser."""


def settings_on(base: ModelRecord, settings: Settings, parser: str | None) -> Settings:
    """Return the settings with the encoder and word lists that the base depends on, or raise.

    A `parser` of `None` is not chosen yet. A base that never saw a tree serves with any.
    """
    own = base.settings
    if own.fine_tune or own.inputs != "features":
        raise UnfitBaseError(
            f'A model of the "{own.preset}" preset cannot be a base. '
            'Use a "default", "fast" or "offline" one.'
        )
    reads_the_language = settings.encoder == ROBERTA or (
        settings.encoder == XLM_ROBERTA and own.encoder == MULTILINGUAL_MINILM
    )
    if own.preset == settings.preset == "default" and reads_the_language:
        # A base keeps its project on the encoder that it was made with.
        settings = replace(settings, encoder=own.encoder, encoder_layers=own.encoder_layers)
    if different := [name for name in _SHAPE if getattr(own, name) != getattr(settings, name)]:
        name = different[0]
        cause = f'"{name}" set to {getattr(own, name)!r}, not {getattr(settings, name)!r}'
        if own.preset != settings.preset:
            cause = f'the "{own.preset}" preset, not "{settings.preset}"'
        raise UnfitBaseError(f"The base was made with {cause}.")
    if parser not in (None, base.parser) and kind_of(base.parser) != PlainParser.name:
        raise UnfitBaseError(f"The base learnt from the trees of {base.parser}, not of {parser}.")
    if own.vectors and settings.vectors not in (None, own.vectors):
        raise UnfitBaseError("The base has word vectors of its own, and cannot take others.")
    return replace(
        settings, vectors=own.vectors or settings.vectors, lexicon=settings.lexicon or own.lexicon
    )
