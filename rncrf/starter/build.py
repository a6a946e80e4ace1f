"""Rebuilds the starter's models from its corpus: `python -m rncrf.starter.build`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Final

import click

from rncrf.active.calibration import USUAL_TEMPERATURE
from rncrf.errors import RncrfError
from rncrf.formats.writing import write_sentences
from rncrf.model.settings import MULTILINGUAL_ENCODERS, PRESETS, Settings, preset_settings
from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.parsers.loading import load_parser
from rncrf.parsers.plain import PlainParser
from rncrf.starter import models
from rncrf.starter.copies import copies, run_ons
from rncrf.starter.reading import read_corpus
from rncrf.text.labels import PARTS
from rncrf.text.sentences import Sentence, Token

POS_TAGGER: Final = "spacy:en_core_web_md"
MODELS: Final = {
    **{preset: PRESETS[preset] for preset in models.PRESETS},
    "multilingual": preset_settings("default", encoder=MULTILINGUAL_ENCODERS["default"]),
    "multilingual-fast": preset_settings("default", encoder=MULTILINGUAL_ENCODERS["fast"]),
}
_SEEDS: Final = {"default": 1}
"""The best of three on development data. The other models have 0."""


def corpus_and_copies() -> list[Sentence]:
    return [*read_corpus(), *copies(), *run_ons()]


def both_views(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return each sentence with no parser, and with parts of speech, which all parsers share."""
    tagged = [
        replace(one, tokens=tuple(Token(token.start, token.end, token.pos) for token in one.tokens))
        for one in load_parser(POS_TAGGER).parse(sentences)
    ]
    return PlainParser().parse(sentences) + tagged


def train_starter(views: Sequence[Sentence], name: str, *, cache: Path | None = None) -> Model:
    seed = _SEEDS.get(name, 0)
    settings = replace(_portable(MODELS[name]), epochs=5, polarity_smoothing=0.1)
    if settings.encoder:
        # It serves domains that the corpus lacks, where the encoder helps and the words do not.
        settings = replace(settings, epochs=3, feature_dropout=0.5, input_dropout=0.4)
    return train(views, settings, parser=PlainParser.name, seed=seed, parts=PARTS, cache=cache)


def _portable(settings: Settings) -> Settings:
    """Leave out what only one parser gives, and for other languages the spelling of words."""
    unwanted = ["relation", "[head]"]
    if settings.encoder in MULTILINGUAL_ENCODERS.values():
        unwanted += ["word", "prefix", "suffix"]

    def kept(templates: Sequence[str]) -> tuple[str, ...]:
        return tuple(one for one in templates if not any(part in one for part in unwanted))

    return replace(
        settings,
        hidden_features=kept(settings.hidden_features),
        tag_features=kept(settings.tag_features),
    )


@click.command()
@click.option("--jsonl", type=click.File("wb"), help="Only write the corpus, as a file to import.")
@click.option("--cache", type=click.Path(path_type=Path), help="A folder for encoded sentences.")
@click.argument("names", nargs=-1, type=click.Choice(list(MODELS)))
def main(jsonl: BinaryIO | None, cache: Path | None, names: Sequence[str]) -> None:
    """Train the starter's models, or those named, in place of the ones that are there."""
    try:
        corpus = list(read_corpus())
        if jsonl:
            write_sentences(corpus, jsonl, "jsonl")
            return
        views = both_views(corpus_and_copies())
        for name in names or MODELS:
            folder = models.starter_folder(MODELS[name].preset, MODELS[name].encoder)
            model = train_starter(views, name, cache=cache)
            record = replace(model.record, sentences=len(corpus), encoder_revision=None)
            model = replace(model, record=record)
            model.with_temperature(USUAL_TEMPERATURE).save(folder, half=True)
            click.echo(f"{folder}: {len(corpus):,} sentences")
    except RncrfError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
