"""`rncrf train`."""

import os
from pathlib import Path
from typing import Any

import click

from annotation.cli.options import (
    open_project,
    path_or_name,
    project_option,
    start_from_option,
    workspace_option,
)
from annotation.cli.terminal import progress_bar, warn
from annotation.learning.duration import expected_time
from annotation.learning.model_versions import folder_of, scores_of
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions, settings_for
from annotation.notices import model_notices
from annotation.project_state import has_base
from annotation.wording import counted
from annotation.workspace import Workspace
from db.records import Project
from rncrf.model.settings import PRESETS, Settings


@click.command("train")
@project_option
@workspace_option
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Default: the project's.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**32 - 1), help="Default: 0.")
@click.option("--vectors", callback=path_or_name, help="Word vectors: a file or spacy:NAME.")
@click.option("--lexicon", callback=path_or_name, help="A file of opinion words, one a line.")
@click.option("--encoder", callback=path_or_name, help="A Hugging Face name or a folder.")
@start_from_option
@click.option("--warm", is_flag=True, help="Carry on from the active model.")
@click.option("--final", is_flag=True, help="Make it the final model, and keep the active one.")
def command(name: str, folder: Path | None, **options: Any) -> None:
    """Train a model, make it the active one and rank the pool."""
    asked = TrainOptions(**options)
    with open_project(folder, name) as (workspace, project):
        if asked.preset:
            _foretell(workspace, project, settings_for(workspace, project, asked.preset, asked))
        with progress_bar() as progress:
            version, activated = train_project(workspace, project.id, asked, progress)
    warn(model_notices(version))
    if has_base(project) and not (version.base or options["start_from"]):
        warn(["This run did not start from the project's base, which is of another architecture."])
    if not (activated or asked.final):
        warn(["The project moved on during training, so this model did not become the active one."])
    click.echo(
        f"Model {version.version} ({version.preset}) learnt from "
        f"{counted(version.sentences, 'sentence')} in {version.seconds:.0f} s: "
        f"{folder_of(workspace, version)}"
    )
    if asked.final:
        click.echo("It is now the final model.")
    elif final := project.settings.final_model:
        warn([f"Model {final} is still the final one, which tags and exports."])
    for label, score in scores_of(version).items():
        click.echo(f"{label} F1 on the test split: {score.f1:.2f}")


def _foretell(workspace: Workspace, project: Project, settings: Settings) -> None:
    if expected := expected_time(workspace, project.id, settings, os.cpu_count() or 1):
        click.echo(expected, err=True)
