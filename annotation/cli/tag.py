"""`rncrf tag`"""

import sys
from pathlib import Path
from typing import Any

import click

from annotation.cli.options import open_project, workspace_option
from annotation.cli.outputs import format_by_suffix
from annotation.cli.pipes import DASH, FILE_OR_PIPE
from annotation.cli.streams import open_stream, scheduler_option, stream_options, summarise
from annotation.cli.terminal import progress_bar, warn
from annotation.learning.model_versions import folder_of, version_in_use
from annotation.notices import final_notices
from rncrf.formats.tables.quad_table import TABLE_FORMATS
from rncrf.starter.models import PRESETS, available_starter
from rncrf.streaming.tagging import tag_file
from rncrf.text.languages import ENGLISH

_SUFFIXES = {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv", ".parquet": "parquet"}


@click.command("tag")
@click.argument("file", type=FILE_OR_PIPE)
@click.option("--project", "name", help="Use this project's final model, or its active one.")
@click.option(
    "--model", type=click.Path(path_type=Path), help="Use this model folder, and no workspace."
)
@click.option(
    "--starter",
    type=click.Choice(PRESETS),
    help="Use this preset's starter. fast is for millions of sentences, and less accurate.",
)
@click.option("--pairs", is_flag=True, help="Also link each opinion to its aspect.")
@click.option(
    "--to",
    type=click.Choice(["jsonl", *TABLE_FORMATS]),
    help="jsonl has a row for each sentence, and the others one for each quad. "
    "Default: by the suffix of -o, else jsonl.",
)
@stream_options
@scheduler_option
@workspace_option
def command(
    file: Path,
    name: str | None,
    model: Path | None,
    starter: str | None,
    pairs: bool,
    to: str | None,
    scheduler: str | None,
    folder: Path | None,
    **options: Any,
) -> None:
    """Find the aspects and opinions in FILE, and write them as JSONL or a flat table.

    Any labels in FILE are ignored. A FILE of - is stdin. With neither --project nor --model,
    the starter does it.
    """
    if sum(one is not None for one in (name, model, starter)) > 1:
        raise click.UsageError("Give either --project or --model or --starter.")
    output = options["output"] or DASH
    to = to or format_by_suffix(output, _SUFFIXES, "jsonl")
    if to == "parquet" and output == DASH and sys.stdout.isatty():
        raise click.UsageError("Parquet is not text. Name a file with -o.")
    table = next((one for one in TABLE_FORMATS if one == to), None)
    if name is not None:
        with open_project(folder, name) as (workspace, project):
            version = version_in_use(workspace, project.id)
            model = folder_of(workspace, version)
        if version.version == project.settings.final_model:
            warn(final_notices(project, version))
    with open_stream(file, **options) as stream, progress_bar() as progress:
        language = stream.options.language or ENGLISH
        model = model or available_starter(
            lambda notice: warn([notice]), progress, language, starter or PRESETS[0]
        )
        outcome = tag_file(
            stream, model, pairs=pairs, table=table, scheduler=scheduler, progress=progress
        )
    summarise(outcome, "Tagged")
