"""`rncrf export`."""

import sys
from pathlib import Path
from typing import Any

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import (
    parse_labels,
    project_option,
    read_project,
    workspace_option,
)
from annotation.cli.outputs import OUTPUT_FILE, format_by_suffix, whole_file
from annotation.cli.pipes import DASH
from annotation.cli.terminal import progress_bar, warn
from annotation.exporting.dataset import EXPORT_FORMATS, ExportOptions, export, suffix_of
from rncrf.errors import RncrfError


@click.command("export")
@project_option
@workspace_option
@click.option(
    "--format",
    type=click.Choice(list(EXPORT_FORMATS)),
    help="Default: by the suffix of -o, else bio.",
)
@click.option(
    "--split",
    type=click.Choice(["train", "dev", "test", "all"]),
    default="train",
    show_default=True,
    help="Train includes dev. All is a zip of the three.",
)
@click.option("--without-dev", is_flag=True, help="Leave the dev sentences out of the train split.")
@click.option(
    "--labels",
    default="aspect,opinion",
    callback=parse_labels,
    show_default=True,
    help="What a sentence must be labelled for.",
)
@click.option("--paper-tags", is_flag=True, help="Write BA, IA, BO, IO and O.")
@click.option("--seed", default=0, help="Seeds the dev split, and a bundle's.")
@click.option("--licence", "--license", "licence", help="For a bundle's card, such as CC BY 4.0.")
@click.option("--citation", help="For a bundle's card.")
@click.option(
    "--predictions",
    is_flag=True,
    help="Write the sentences that lack labels instead, as the final or active model tags them.",
)
@click.option(
    "--fill",
    is_flag=True,
    help="Write every training sentence: people's labels where there are any, the model's "
    "elsewhere. Each says which it is. `rncrf audit` measures the result.",
)
@click.option("-o", "--output", type=OUTPUT_FILE, default="-", help="Default: stdout.")
def command(name: str, folder: Path | None, output: Path, **chosen: Any) -> None:
    """Write the sentences that are labelled for all of --labels, in import order."""
    given = {name: chosen.pop(name) for name in ("licence", "citation")}
    if chosen["split"] == "all":
        format_by_suffix(output, {".zip": "zip"}, "zip")
        chosen["format"] = chosen["format"] or "bio"
    suffixes = {suffix_of(format): format for format in EXPORT_FORMATS}
    chosen["format"] = chosen["format"] or format_by_suffix(output, suffixes, "bio")
    options = ExportOptions(card={name: text for name, text in given.items() if text}, **chosen)
    if options.is_archive and output == DASH:
        raise RncrfError("Several splits go into a zip file. Name it with -o.")
    if options.format == "parquet" and output == DASH and sys.stdout.isatty():
        raise RncrfError("Parquet is no text. Name a file with -o.")
    with (
        read_project(folder, name, None if output == DASH else output) as (workspace, project),
        whole_file(output) as out,
        progress_bar() as progress,
    ):
        result = export(workspace, project.id, OPERATOR, options, out, progress)
    warn(result.warnings)
    click.echo(result.summary(options), err=True)
