"""`rncrf export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import (
    parse_labels,
    project_option,
    read_project,
    workspace_option,
)
from annotation.cli.terminal import progress_bar, warn
from annotation.exporting.dataset import BUNDLE, EXPORT_FORMATS, ExportOptions, export
from rncrf.errors import RncrfError
from rncrf.system.atomic import written_whole


@click.command("export")
@project_option
@workspace_option
@click.option("--format", type=click.Choice(list(EXPORT_FORMATS)), default="bio", show_default=True)
@click.option(
    "--split", type=click.Choice(["train", "dev", "test"]), default="train", show_default=True
)
@click.option("--without-dev", is_flag=True, help="Leave the dev sentences out of the train split.")
@click.option("--labels", default="aspect,opinion", callback=parse_labels, show_default=True)
@click.option("--paper-tags", is_flag=True, help="Write BA, IA, BO, IO and O.")
@click.option("--seed", default=0, help="Seeds the dev split, and a bundle's.")
@click.option("--licence", "--license", "licence", help="For a bundle's card, such as CC BY 4.0.")
@click.option("--citation", help="For a bundle's card.")
@click.option(
    "--predictions",
    is_flag=True,
    help="Write the sentences that lack labels instead, as the final or active model tags them.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, allow_dash=True), default="-")
def command(name: str, folder: Path | None, output: str, **chosen: Any) -> None:
    """Write the sentences that are labelled for all of --labels, in import order."""
    given = {name: chosen.pop(name) for name in ("licence", "citation")}
    options = ExportOptions(card={name: text for name, text in given.items() if text}, **chosen)
    if options.format == BUNDLE and output == "-":
        raise RncrfError("A bundle is a zip file. Name it with -o.")
    if options.format == "parquet" and output == "-" and sys.stdout.isatty():
        raise RncrfError("Parquet is no text. Name a file with -o.")
    with (
        read_project(folder, name, None if output == "-" else Path(output)) as (workspace, project),
        _whole_file(output) as out,
        progress_bar() as progress,
    ):
        result = export(workspace, project.id, OPERATOR, options, out, progress)
    warn(result.warnings)
    click.echo(result.summary(options), err=True)


@contextmanager
def _whole_file(output: str) -> Iterator[BinaryIO]:
    """An export that fails leaves an earlier file of that name as it was."""
    if output == "-":
        yield sys.stdout.buffer
        return
    path = Path(output)
    if path.exists() and not path.is_file():  # A pipe or a device.
        with path.open("wb") as out:
            yield out
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise RncrfError(f"Cannot write {output}: there is no folder {path.parent}.")
    with written_whole(path) as partial, partial.open("wb") as out:
        yield out
