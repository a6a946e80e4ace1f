"""`rncrf compare`."""

from pathlib import Path

import click

from annotation.cli.options import EXISTING_FILE, json_option, open_project, workspace_option
from annotation.cli.terminal import print_json, progress_bar, warn
from annotation.learning.comparing import Contest, Verdict, compare_on_file, compare_on_project
from rncrf.formats.files.report import Report
from rncrf.metrics.significance import SHUFFLES


@click.command("compare", context_settings={"show_default": True})
@click.argument("first")
@click.argument("second")
@click.option("--gold", type=EXISTING_FILE, help="The labelled sentences to score on.")
@click.option("--project", "name", help="Score on this project's test split instead.")
@click.option("--shuffles", type=click.IntRange(100), default=SHUFFLES, help="How many to try.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Fixes the shuffles.")
@json_option
@workspace_option
def command(
    first: str,
    second: str,
    gold: Path | None,
    name: str | None,
    shuffles: int,
    seed: int,
    as_json: bool,
    folder: Path | None,
) -> None:
    """Test whether two models' F1 differ by more than chance (approximate randomisation).

    FIRST and SECOND are each a model's folder, a file of predictions such as `rncrf tag` writes,
    or with --project, a model's number.
    """
    contest, report = Contest(first, second, shuffles, seed), Report()
    with progress_bar() as progress:
        if gold is not None and name is None:
            verdict = compare_on_file(contest, gold, report, progress)
        elif name is not None and gold is None:
            with open_project(folder, name) as (workspace, project):
                verdict = compare_on_project(contest, workspace, project.id, progress)
        else:
            raise click.UsageError("Give either --gold or --project.")
    warn(report.messages())
    if as_json:
        print_json(
            {
                label: {
                    "first": round(found.first.f1, 2),
                    "second": round(found.second.f1, 2),
                    "p_value": found.p_value,
                }
                for label, found in verdict.by_label.items()
            }
        )
    else:
        _print_table(verdict, shuffles)


def _print_table(verdict: Verdict, shuffles: int) -> None:
    click.echo(f"F1 on {verdict.sentences:,} sentences, and p from {shuffles:,} shuffles")
    click.echo(f"{'':8}{'first':>8}{'second':>8}{'difference':>12}{'p':>9}")
    for label, found in verdict.by_label.items():
        winner = "first" if found.difference > 0 else "second"
        reading = f"the {winner} is better" if found.is_significant else "could be chance"
        click.echo(
            f"{label:8}{found.first.f1:>8.2f}{found.second.f1:>8.2f}"
            f"{found.difference:>+12.2f}{found.p_value:>9.4f}  {reading}"
        )
