"""`rncrf import`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import (
    EXISTING_FILE,
    SPLIT,
    project_option,
    workspace_option,
)
from annotation.cli.outputs import remember_read
from annotation.cli.pipes import FILE_OR_PIPE, on_disk
from annotation.cli.terminal import progress_bar, warn
from annotation.cli.text_options import label_options, text_options
from annotation.importing.files import import_incoming
from annotation.importing.opening import ImportOptions, open_import
from annotation.projects.deletion import project_to_fill
from annotation.workspace import Workspace
from db.records import Split
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.parsers.names import PARSER_NAMES


@click.command("import")
@click.argument("file", type=FILE_OR_PIPE)
@project_option
@workspace_option
@click.option("--split", type=SPLIT, help="Where new sentences go. Default: train.")
@click.option(
    "--test-share",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.0,
    help="Set this share of the reviews aside for testing, such as 0.1.",
)
@click.option("--seed", default=0, type=click.IntRange(0, 2**32), help="Seeds the test share.")
@click.option("--parser", help=f"For a new project: {PARSER_NAMES}.")
@click.option("--opinions", type=EXISTING_FILE, help="An opinion list, a line a sentence of FILE.")
@click.option("--annotator", help="Record the labels as this person's work.")
@text_options
@label_options
def command(
    file: Path,
    name: str,
    folder: Path | None,
    split: Split | None,
    test_share: float,
    seed: int,
    parser: str | None,
    opinions: Path | None,
    annotator: str | None,
    no_split: bool,
    **reading: Any,
) -> None:
    """Import and parse FILE, creating the project if need be. A FILE of - is stdin."""
    options = ImportOptions(
        ReadOptions(split_reviews=not no_split, **reading),
        split,
        test_share,
        seed,
        parser,
        annotator,
    )
    listed = _named(opinions) if opinions else None
    with (
        on_disk(file) as source,
        closing(Workspace(folder)) as workspace,
        project_to_fill(workspace, OPERATOR, name) as project,
        progress_bar() as progress,
    ):
        incoming = open_import(workspace, project.id, _named(source), options, listed)
        result = import_incoming(workspace, project.id, OPERATOR, incoming, progress, _announce)
        remember_read(workspace, file, opinions)
    warn(result.warnings)
    click.echo(result.summary())


def _announce(notice: str) -> None:
    with tqdm.external_write_mode(sys.stderr):
        warn([notice])


def _named(path: Path) -> NamedFile:
    return NamedFile(path, click.format_filename(path, shorten=True))
