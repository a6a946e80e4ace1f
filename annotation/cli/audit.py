"""`rncrf audit`."""

from dataclasses import asdict
from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.auditing import drawing
from annotation.auditing.drawing import LARGEST_DRAW, Draw
from annotation.auditing.report import Report, report
from annotation.cli.options import json_option, open_project, project_option, workspace_option
from annotation.cli.terminal import print_json, progress_bar
from annotation.current_labels import refresh_stale
from annotation.wording import counted
from rncrf.errors import RncrfError
from rncrf.metrics.audit import Estimate, Interval

_SIZE = click.IntRange(1, LARGEST_DRAW)


@click.command("audit")
@project_option
@click.option("--draw", type=_SIZE, metavar="N", help="Start a new audit of N sentences.")
@click.option("--more", type=_SIZE, metavar="N", help="Add N sentences to the present audit.")
@click.option("--discard", is_flag=True, help="Forget the audit. Its labels stay.")
@click.option("--seed", type=click.IntRange(0), help="Decides the draw. Default: chance.")
@json_option
@workspace_option
def command(
    name: str,
    draw: int | None,
    more: int | None,
    discard: bool,
    seed: int | None,
    as_json: bool,
    folder: Path | None,
) -> None:
    """Measure the dataset that `rncrf export --fill` gives, on a random sample labelled blind.

    A draw queues its sentences and prints them as JSONL. Label them all, on the Label screen or
    with `rncrf import --annotator`. With no option, this then prints the whole dataset's
    precision, recall and F1, each with its 95% interval.
    """
    if sum(map(bool, (draw, more, discard))) > 1:
        raise click.UsageError("Give only one of --draw, --more and --discard.")
    with open_project(folder, name) as (workspace, project):
        if size := draw or more:
            with progress_bar() as progress:
                wanted = Draw(size, more=bool(more))
                drawn = drawing.draw(
                    workspace, project.id, OPERATOR, wanted, seed=seed, progress=progress
                )
            for stored in drawn:
                sentence = stored.sentence
                print_json({"id": sentence.id or f"#{stored.key}", "text": sentence.text})
            click.echo(f"Queued {counted(len(drawn), 'sentence')}, to label blind.", err=True)
            return
        refresh_stale(workspace, project.id)
        found = report(workspace, project.id, OPERATOR)
        if found is None:
            raise RncrfError(f'"{name}" has no audit. Start one with `--draw 100`.')
        if discard:
            drawing.discard(workspace, project.id, OPERATOR, found.audit.id)
            click.echo("The audit is discarded. Its labels stay.", err=True)
        elif found.state != "finished":
            raise RncrfError(found.standing)
        elif as_json:
            print_json({measure: _figures(each) for measure, each in found.estimates.items()})
        else:
            _print(found)


def _figures(each: Estimate) -> dict[str, object]:
    f1 = {"f1": each.f1.value, "low": each.f1.low, "high": each.f1.high}
    return f1 | {"precision": asdict(each.precision), "recall": asdict(each.recall)}


def _print(found: Report) -> None:
    def cell(interval: Interval) -> str:
        return f"{interval.value:.1f} ({interval.low:.1f} to {interval.high:.1f})".ljust(24)

    click.echo(f"{found.standing}\n\n{'':9}{'Precision':24}{'Recall':24}F1")
    for measure, each in found.estimates.items():
        cells = "".join(map(cell, (each.precision, each.recall, each.f1)))
        click.echo(f"{measure.capitalize():9}{cells}".rstrip())
