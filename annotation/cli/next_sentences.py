"""`rncrf next`."""

from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import open_project, project_option, workspace_option
from annotation.cli.terminal import print_json, progress_bar
from annotation.labelling.queue import head
from annotation.learning.ranking import rank_with_base


@click.command("next")
@project_option
@workspace_option
@click.option(
    "-n", "count", default=10, type=click.IntRange(0, 10**9), show_default=True, help="How many."
)
def command(name: str, folder: Path | None, count: int) -> None:
    """Print the training sentences at the head of the queue, as JSONL."""
    with open_project(folder, name) as (workspace, project):
        with progress_bar() as progress:
            rank_with_base(workspace, project.id, progress)
        for stored, entry in head(workspace, project.id, OPERATOR, count):
            print_json(
                {
                    "id": stored.sentence.id or f"#{stored.key}",
                    "text": stored.sentence.text,
                    "uncertainty": entry.uncertainty,
                    "reason": entry.reason,
                }
            )
