"""`rncrf restore`."""

from contextlib import closing
from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import EXISTING_FILE, workspace_option
from annotation.projects.restoring import restore_project, restore_workspace
from annotation.workspace import Workspace, workspace_folder


@click.command("restore")
@click.argument("backup", type=EXISTING_FILE)
@workspace_option
@click.option("--project", "name", help="Bring back only this deleted project.")
def command(backup: Path, folder: Path | None, name: str | None) -> None:
    """Put BACKUP in the workspace's place, after backing up what is there."""
    if name is not None:
        with closing(Workspace(folder)) as workspace:
            project = restore_project(workspace, OPERATOR, backup, name)
        click.echo(f'Restored the project "{project.name}".')
        return
    kept = restore_workspace(workspace_folder(folder), backup)
    click.echo(f"Restored {backup.name}." + (f" What it replaced is in {kept}." if kept else ""))
