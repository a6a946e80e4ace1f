"""`rncrf status`."""

from dataclasses import asdict
from pathlib import Path

import click

from annotation.cli.options import json_option, project_option, read_project, workspace_option
from annotation.cli.terminal import print_json, warn
from annotation.notices import final_notices, notices
from annotation.projects.backups import backup_problem
from annotation.projects.catalogue import status
from rncrf.text.labels import ASPECT, OPINION


@click.command("status")
@project_option
@workspace_option
@json_option
def command(name: str, folder: Path | None, as_json: bool) -> None:
    """Count a project's sentences and labels."""
    with read_project(folder, name) as (workspace, project):
        warn(filter(None, [backup_problem(workspace)]))
        state = status(workspace, project.id)
    model, final = state.model, state.final
    found = list(dict.fromkeys(notices(project, model) + final_notices(project, final)))
    splits = {"train": state.train, "test": state.test}
    if as_json:
        print_json(
            {
                "project": project.name,
                **asdict(state.total),
                "splits": {split: asdict(counts) for split, counts in splits.items()},
                "language": project.settings.language,
                "parser": project.parser,
                "model": model and {"version": model.version, "preset": model.preset},
                "final_model": final and {"version": final.version, "preset": final.preset},
                "notices": found,
            }
        )
        return
    click.echo(f"{'':6}{'sentences':>11}{ASPECT:>11}{OPINION:>11}{'disputed':>11}")
    for split, counts in splits.items():
        figures = (counts.sentences, *counts.labelled.values(), counts.disputed)
        click.echo(f"{split:6}" + "".join(f"{figure:>11,}" for figure in figures))
    click.echo(f"Parser: {project.parser or 'not chosen yet'}")
    click.echo(f"Model: version {model.version}, {model.preset}" if model else "Model: none yet")
    if final:
        click.echo(f"Final model: version {final.version}, {final.preset}")
    warn(found)
