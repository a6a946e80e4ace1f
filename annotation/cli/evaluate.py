"""`rncrf evaluate`."""

from pathlib import Path

import click

from annotation.cli.options import json_option, open_project, project_option, workspace_option
from annotation.cli.terminal import print_json, progress_bar, warn
from annotation.learning.predicting import evaluate
from annotation.notices import taint_notice

MEASURES = ("precision", "recall", "f1")


@click.command("evaluate")
@project_option
@workspace_option
@json_option
def command(name: str, folder: Path | None, as_json: bool) -> None:
    """Score the final model, or else the active one, on the test split, from the text alone."""
    with open_project(folder, name) as (workspace, project), progress_bar() as progress:
        version, sentences, scores, tainted = evaluate(workspace, project.id, progress)
    warn([taint_notice(tainted)] if tainted else [])
    figures = {
        label: {measure: round(getattr(score, measure), 2) for measure in MEASURES}
        for label, score in scores.items()
    }
    if as_json:
        print_json(figures)
        return
    click.echo(f"Model {version.version} on {sentences:,} test sentences")
    click.echo(f"{'':8}" + "".join(f"{measure:>11}" for measure in MEASURES))
    for label, row in figures.items():
        click.echo(f"{label:8}" + "".join(f"{figure:>11.2f}" for figure in row.values()))
