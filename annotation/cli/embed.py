"""`rncrf embed`."""

import tempfile
from pathlib import Path
from typing import Any

import click

from annotation import embeddings
from annotation.accounts.roles import OPERATOR
from annotation.cli.learning_text import POSITIVE, learning_options, take_reading
from annotation.cli.options import open_project
from annotation.cli.outputs import OUTPUT_FOLDER
from annotation.cli.terminal import progress_bar, warn
from rncrf.formats.files.source import ReadOptions
from rncrf.model.vectors import WORDS_FILE
from rncrf.papers.wdemb.embeddings import Embeddings
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.parsers.names import PARSER_NAMES

_USUAL = EmbeddingSettings()


@click.command("embed", context_settings={"show_default": True})
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FOLDER,
    help="The folder for words.txt and the path model. A project also keeps its own.",
)
@click.option("--parser", help=f"{PARSER_NAMES}. Default: FILE's trees, else Stanza or spaCy.")
@click.option(
    "--minimum-count",
    type=POSITIVE,
    default=_USUAL.minimum_count,
    help="Rarer words and paths are left out.",
)
@click.option(
    "--learning-rate", type=float, default=_USUAL.learning_rate, help="It falls linearly to zero."
)
@learning_options
def command(
    file: Path | None,
    name: str | None,
    output: Path | None,
    parser: str | None,
    folder: Path | None,
    **options: Any,
) -> None:
    """Learn word and dependency-path embeddings from unlabelled reviews.

    Give the folder to `rncrf train --vectors`.
    """
    reading = take_reading(options, has_file=file is not None)
    settings = EmbeddingSettings(**options)
    if output is not None:
        _check_output(output, file)
    if file is not None and name is None and output is not None:
        trained = _embed_file(file, output, settings, parser, reading)
    elif file is None and name is not None:
        if parser is not None:
            raise click.UsageError("--parser goes with FILE. A project has its own trees.")
        trained, output = _embed_project(folder, name, output, settings)
    else:
        raise click.UsageError("Give either FILE and -o DIR, or --project.")
    click.echo(
        f"Learnt {len(trained.vectors.words):,} words and {len(trained.paths.relations)} "
        f"relations from {trained.tokens:,} tokens. Saved in {output}."
    )


def _embed_file(
    file: Path, output: Path, settings: EmbeddingSettings, parser: str | None, reading: ReadOptions
) -> Embeddings:
    with progress_bar() as progress:
        trained, warnings = embeddings.embed_file(
            file, output, settings, parser=parser, reading=reading, progress=progress
        )
    warn(warnings)
    return trained


def _embed_project(
    folder: Path | None, name: str, output: Path | None, settings: EmbeddingSettings
) -> tuple[Embeddings, Path]:
    with open_project(folder, name) as (workspace, project), progress_bar() as progress:
        trained = embeddings.embed_project(workspace, project.id, OPERATOR, settings, progress)
        if output is None:
            return trained, embeddings.embeddings_folder(workspace, project.id)
    trained.save(output)
    return trained, output


def _check_output(output: Path, file: Path | None) -> None:
    """Find out now, and not after an hour of training."""
    if file is not None and file.resolve() == (output / WORDS_FILE).resolve():
        raise click.BadParameter(f"its {WORDS_FILE} would overwrite FILE.", param_hint="-o")
    existing = next(folder for folder in (output, *output.absolute().parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise click.ClickException(f"Cannot write in {output}: {error.strerror}.") from error
