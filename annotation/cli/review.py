"""`rncrf review`: list the labels that are most likely wrong."""

import json
from pathlib import Path
from typing import Any

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import open_project, project_option, workspace_option
from annotation.cli.terminal import progress_bar
from annotation.quality import suspects
from rncrf.text.labels import Quad, Span


@click.command("review")
@project_option
@click.option(
    "-n", "count", type=click.IntRange(1, 10**9), default=20, show_default=True, help="Rows."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Decides the folds and models.")
@click.option("--no-check", is_flag=True, help="List the last check's queue, without training.")
@workspace_option
def command(name: str, count: int, seed: int, no_check: bool, folder: Path | None) -> None:
    """Fill the Review queue by cross-validation, and print its head as JSONL.

    Test sentences are left out: a model that chose which to correct would flatter its own score.
    """
    with open_project(folder, name) as (workspace, project):
        if not no_check:
            with progress_bar() as progress:
                suspects.find_suspects(
                    workspace, project.id, OPERATOR, seed=seed, progress=progress
                )
        queue = suspects.queue(workspace, project.id, OPERATOR, count)
    for item in queue.head:
        row = {
            "id": item.sentence.id,
            "text": item.sentence.text,
            "disagreement": round(item.strength, 3),
            "spans": [_row(span) for span in item.sentence.labels.spans],
            "proposal": [_row(span) for span in item.proposal.spans],
        }
        if item.doubts_quads:
            row["quads"] = [_quad_row(quad) for quad in item.sentence.labels.quads]
            row["proposed_quads"] = [_quad_row(quad) for quad in item.proposal.quads]
        click.echo(json.dumps(row))
    click.echo(f"Waiting on the Review screen: {queue.waiting:,}.", err=True)
    click.echo(f"Worth reading: the first {queue.worth_reading:,}.", err=True)


def _row(span: Span) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "label": span.label}


def _quad_row(quad: Quad) -> dict[str, Any]:
    return {name: getattr(quad, name) for name in ("aspect", "opinion", "category", "polarity")}
