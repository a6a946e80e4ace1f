"""`rncrf vectors`."""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from annotation import embeddings
from annotation.cli.learning_text import POSITIVE, learning_options, take_reading
from annotation.cli.options import open_project, path_or_name
from annotation.cli.outputs import OUTPUT_FILE, format_by_suffix
from annotation.cli.terminal import progress_bar, warn
from rncrf.formats.files.report import Report
from rncrf.formats.reading import read_sentences
from rncrf.model.vectors import load_vectors, save_vectors, train_on_sentences

_GENERAL_WORDS = 100_000


@click.command("vectors", context_settings={"show_default": True})
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    required=True,
    help="The word2vec text file to write.",
)
@click.option("--skip-gram/--cbow", default=True, help="The word2vec method.")
@click.option("--window", type=click.IntRange(1, 100), default=5, help="Words on each side.")
@click.option("--minimum-count", type=POSITIVE, default=3, help="Rarer words get no vector.")
@click.option(
    "--start-from",
    callback=path_or_name,
    help="General vectors to begin from, which also set the size: a file or spacy:NAME.",
)
@learning_options
def command(
    file: Path | None,
    name: str | None,
    output: Path,
    folder: Path | None,
    start_from: str | None,
    **options: Any,
) -> None:
    """Train word2vec on unlabelled reviews. Give the result to `rncrf train --vectors`."""
    if output.suffix in (".bin", ".gz"):
        raise click.BadParameter("the file is plain text, so end it in .txt.", param_hint="-o")
    format_by_suffix(output, {".txt": "word2vec"}, "word2vec")
    reading, report = take_reading(options, has_file=file is not None), Report()
    if start_from:
        options["start"] = load_vectors(start_from, (), first=_GENERAL_WORDS)
    with progress_bar() as progress:
        if file is not None and name is None:
            text = read_sentences(file, reading, report)
            vectors = train_on_sentences(text, progress=progress, **options)
        elif name is not None and file is None:
            with (
                open_project(folder, name) as (workspace, project),
                closing(embeddings.training_text(workspace, project.id)) as text,
            ):
                vectors = train_on_sentences(text, progress=progress, **options)
        else:
            raise click.UsageError("Give either FILE or --project.")
    save_vectors(vectors, output)
    warn(report.messages())
    click.echo(f"Saved {len(vectors.words):,} vectors of size {vectors.dimension} in {output}.")
