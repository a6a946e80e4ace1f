"""`rncrf release`."""

from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import open_project, project_option, workspace_option
from annotation.cli.outputs import OUTPUT_FILE, format_by_suffix, whole_file
from annotation.cli.terminal import progress_bar, warn
from annotation.exporting.checklist import checklist
from annotation.exporting.releasing import ReleaseOptions, find_contacts, make_release
from annotation.exporting.shelf import Release, releases
from annotation.workspace import Workspace
from rncrf.errors import RncrfError


@click.command("release")
@project_option
@workspace_option
@click.option("-o", "--output", type=OUTPUT_FILE, help="The zip file to write.")
@click.option("--number", type=click.IntRange(1), help="Write this earlier release again.")
@click.option("--column", "columns", multiple=True, help="Publish this column too. Repeatable.")
@click.option("--context", is_flag=True, help="Publish the rest of each review, unlabelled.")
@click.option("--fill", is_flag=True, help="Add the train split as the model fills it in.")
@click.option(
    "--without-contacts",
    is_flag=True,
    help="Leave out sentences with an e-mail address, a phone number or a handle.",
)
def command(
    name: str,
    folder: Path | None,
    output: Path | None,
    number: int | None,
    columns: tuple[str, ...],
    context: bool,
    fill: bool,
    without_contacts: bool,
) -> None:
    """Make a numbered bundle that never changes, with a baseline over three seeds.

    Without -o, print the checklist, the sentences with contact details and the releases so far.
    """
    options = ReleaseOptions(columns, context, without_contacts, fill)
    with open_project(folder, name) as (workspace, project):
        if output is None:
            _describe(workspace, project.id, options)
            return
        format_by_suffix(output, {".zip": "zip"}, "zip")
        if number is None:
            with progress_bar() as progress:
                made = make_release(workspace, project.id, OPERATOR, options, progress)
            unmet = [one for one in checklist(workspace, project.id, OPERATOR) if not one.is_met]
            warn([*made.warnings, *(f"{line.title}. {line.state}" for line in unmet)])
            click.echo(made.summary(), err=True)
        release = made.release if number is None else _numbered(workspace, project.id, number)
        with whole_file(output) as out:
            out.write(release.path.read_bytes())


def _numbered(workspace: Workspace, project_id: int, number: int) -> Release:
    found = {release.number: release for release in releases(workspace, project_id)}
    if number not in found:
        known = ", ".join(map(str, found)) or "none"
        raise RncrfError(f"There is no release {number}. The project has {known}.")
    return found[number]


def _describe(workspace: Workspace, project_id: int, options: ReleaseOptions) -> None:
    for line in checklist(workspace, project_id, OPERATOR):
        click.echo(f"[{'x' if line.is_met else ' '}] {line.title}. {line.state}")
    for contact in find_contacts(workspace, project_id, OPERATOR, options):
        click.echo(f"Contact {contact.found!r} in {contact.text!r}")
    for release in releases(workspace, project_id):
        click.echo(f"Release {release.number}, {release.date}. {release.changes}")
