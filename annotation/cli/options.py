"""The options that several commands share."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import click

from annotation.importing.moving import finish_interrupted
from annotation.projects.borrowing import for_reading
from annotation.projects.catalogue import project_named
from annotation.workspace import Workspace
from db.records import Project
from rncrf.text.labels import BOTH, LABELS, Label

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SPLIT = click.Choice(["train", "test"])


def _remember_workspace(ctx: click.Context, _param: object, folder: Path | None) -> Path | None:
    """Commands that a message names are then given the same workspace."""
    ctx.meta["workspace"] = folder and folder.resolve()
    return folder


workspace_option = click.option(
    "--workspace",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember_workspace,
    help="The workspace folder. Default: RNCRF_WORKSPACE, else the platform's data folder.",
)
project_option = click.option("--project", "name", required=True, help="The project's name.")
start_from_option = click.option(
    "--start-from",
    metavar="starter|none|PROJECT|FOLDER",
    help="The base that training begins with.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def parse_labels(
    _ctx: click.Context, _param: object, names: str | None
) -> tuple[Label, ...] | None:
    """Read "aspect,opinion"."""
    if names is None:
        return None
    wanted = {name.strip().upper() for name in names.split(",")}
    if not wanted <= BOTH:
        raise click.BadParameter(f'"{names}" is not aspect, opinion or aspect,opinion.')
    return tuple(label for label in LABELS if label in wanted)


def path_or_name(_ctx: click.Context, _param: object, source: str | None) -> str | None:
    """Make a path absolute, for the worker's sake, and leave a package's or model's name alone."""
    return str(Path(source).resolve()) if source and Path(source).exists() else source


def open_project(
    folder: Path | None, name: str
) -> AbstractContextManager[tuple[Workspace, Project]]:
    return _project_in(closing(Workspace(folder)), name)


def read_project(
    folder: Path | None, name: str, output: Path | None = None
) -> AbstractContextManager[tuple[Workspace, Project]]:
    """For a command that changes nothing, and so works in a full or read-only workspace too."""
    return _project_in(for_reading(folder, output), name)


@contextmanager
def _project_in(
    opening: AbstractContextManager[Workspace], name: str
) -> Iterator[tuple[Workspace, Project]]:
    with opening as workspace, workspace.database.unreplaced():
        finish_interrupted(workspace, project_named(workspace, name).id)
        yield workspace, project_named(workspace, name)
