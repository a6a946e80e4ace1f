"""`rncrf restore`."""

from contextlib import closing
from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import EXISTING_FILE, workspace_option
from annotation.projects.project_restoring import restore_project
from annotation.projects.restoring import restore_workspace
from annotation.workspace import Workspace, workspace_folder


@click.command("restore")
@click.argument("backup", type=EXISTING_FILE)
@workspace_option
@click.option("--project", "name", help="Add only this project, beside the others.")
def command(backup: Path, folder: Path | None, name: str | None) -> None:
    """Put BACKUP in the workspace's place, after backing up what is there.

    With --project nothing is replaced, and BACKUP may come from another workspace.
    """
    if name is not None:
        with closing(Workspace(folder)) as workspace:
            project = restore_project(workspace, OPERATOR, backup, name)
        click.echo(f'Restored the project "{project.name}".')
        return
    kept = restore_workspace(workspace_folder(folder), backup)
    click.echo(f"Restored {backup.name}." + (f" What it replaced is in {kept}." if kept else ""))
