"""`rncrf backup`."""

from contextlib import closing
from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import workspace_option
from annotation.cli.terminal import warn
from annotation.projects.backups import back_up, missing_files
from annotation.projects.borrowing import for_reading
from annotation.workspace import Workspace

_NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command("backup")
@click.argument("file", type=_NEW_FILE, required=False)
@workspace_option
@click.option("-o", "--output", type=_NEW_FILE, help="The same as FILE.")
def command(file: Path | None, folder: Path | None, output: Path | None) -> None:
    """Save the database, models and word lists as a checked zip file, and print its path.

    It is safe during use. Without FILE, it goes into the workspace's backups folder. With a FILE
    on another disk, it also works where the workspace is full or read-only.
    """
    target = file or output
    with for_reading(folder, target) if target else closing(Workspace(folder)) as workspace:
        click.echo(back_up(workspace, OPERATOR, target))
        warn(missing_files(workspace))
