"""Rebuilds the starter's models from its corpus: `python -m rncrf.starter.build`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Final

import click

from rncrf.active.calibration import USUAL_TEMPERATURE
from rncrf.errors import RncrfError
from rncrf.formats.writing import write_sentences
from rncrf.model.settings import PRESETS, Settings
from rncrf.model.tagger import Model
from rncrf.model.training import train
from rncrf.parsers.loading import load_parser
from rncrf.parsers.plain import PlainParser
from rncrf.sentences import Sentence, Token
from rncrf.spans import PARTS
from rncrf.starter import models
from rncrf.starter.reading import read_corpus

POS_TAGGER: Final = "spacy:en_core_web_md"
EPOCHS: Final = 5
FEWEST_USES: Final = 3
"""A feature's, over both views. One that a single sentence has only adds to the size."""


def both_views(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return each sentence with no parser, and with parts of speech, which all parsers share."""
    tagged = [
        replace(one, tokens=tuple(Token(token.start, token.end, token.pos) for token in one.tokens))
        for one in load_parser(POS_TAGGER).parse(sentences)
    ]
    return PlainParser().parse(sentences) + tagged


def train_starter(
    views: Sequence[Sentence], preset: str, *, seed: int = 0, cache: Path | None = None
) -> Model:
    settings = replace(_without_trees(PRESETS[preset]), epochs=EPOCHS)
    return train(
        views,
        settings,
        parser=PlainParser.name,
        seed=seed,
        parts=PARTS,
        fewest_uses=FEWEST_USES,
        cache=cache,
    )


def _without_trees(settings: Settings) -> Settings:
    def kept(templates: Sequence[str]) -> tuple[str, ...]:
        return tuple(one for one in templates if "relation" not in one and "[head]" not in one)

    return replace(
        settings,
        hidden_features=kept(settings.hidden_features),
        tag_features=kept(settings.tag_features),
    )


@click.command()
@click.option("--jsonl", type=click.File("wb"), help="Only write the corpus, as a file to import.")
@click.option("--cache", type=click.Path(path_type=Path), help="A folder for encoded sentences.")
def main(jsonl: BinaryIO | None, cache: Path | None) -> None:
    """Train the starter's models on its corpus, in place of those that are there."""
    try:
        corpus = list(read_corpus())
        if jsonl:
            write_sentences(corpus, jsonl, "jsonl")
            return
        views = both_views(corpus)
        for preset in models.PRESETS:
            model = train_starter(views, preset, cache=cache)
            record = replace(model.record, sentences=len(corpus), encoder_revision=None)
            model = replace(model, record=record)
            model.with_temperature(USUAL_TEMPERATURE).save(models.starter_folder(preset), half=True)
            click.echo(f"{models.starter_folder(preset)}: {len(corpus):,} sentences")
    except RncrfError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
