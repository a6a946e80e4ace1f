"""`rncrf remove`."""

from collections.abc import Sequence
from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import open_project, project_option, workspace_option
from annotation.cli.terminal import progress_bar, warn
from annotation.importing.erasing import erase_file
from annotation.importing.removal import describe_removal, remove_file, removed_files, return_file
from annotation.projects.catalogue import status
from annotation.wording import counted
from db.texts.imports import ImportedFile
from rncrf.errors import RncrfError


@click.command("remove")
@click.argument("file", required=False)
@project_option
@workspace_option
@click.option("--undo", is_flag=True, help="Bring back a file that was removed.")
@click.option("--erase", is_flag=True, help="Erase a removed file for good.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(
    file: str | None, name: str, folder: Path | None, undo: bool, erase: bool, yes: bool
) -> None:
    """Remove an imported FILE from a project, with its sentences and their labels.

    FILE is a name or a number. Without it, the files are listed.
    """
    if undo and erase:
        raise click.UsageError("Give either --undo or --erase.")
    with open_project(folder, name) as (workspace, project):
        present = status(workspace, project.id).files
        removed = [removal.file for removal in removed_files(workspace, project.id)]
        if file is None:
            for one in sorted([*present, *removed], key=lambda one: one.id):
                size = counted(one.sentences, "sentence") + (", removed" if one in removed else "")
                click.echo(f"{one.id}\t{one.file_name}\t{one.splits}\t{size}")
        elif erase:
            chosen = _chosen(removed, file, "removed file")
            if not yes:
                click.confirm(f"Erase {chosen.file_name} for good?", abort=True, err=True)
            click.echo(erase_file(workspace, project.id, OPERATOR, chosen.id))
        elif undo:
            chosen = _chosen(removed, file, "removed file")
            with progress_bar() as progress:
                summary, warnings = return_file(
                    workspace, project.id, OPERATOR, chosen.id, progress
                )
            warn(warnings)
            click.echo(summary)
        else:
            chosen = _chosen(present, file, "file")
            click.echo(describe_removal(workspace, project.id, OPERATOR, chosen), err=True)
            if not yes:
                click.confirm("Remove it?", abort=True, err=True)
            with progress_bar() as progress:
                summary = remove_file(workspace, project.id, OPERATOR, chosen.id, progress)
            click.echo(f"{summary} The same command with --undo brings it back.")


def _chosen(files: Sequence[ImportedFile], wanted: str, noun: str) -> ImportedFile:
    names = (wanted, Path(wanted).name)
    found = [one for one in files if str(one.id) == wanted]
    found = found or [one for one in files if one.file_name in names]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{one.file_name} (number {one.id})" for one in found or files) or "none"
    if found:
        raise RncrfError(f'Several files are called "{wanted}": {listed}. Give the number.')
    raise RncrfError(f'The project has no {noun} "{wanted}". It has {listed}.')
