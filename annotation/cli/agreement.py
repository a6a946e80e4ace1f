"""`rncrf agreement`."""

from pathlib import Path

import click
import orjson

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import json_option, open_project, project_option, workspace_option
from annotation.quality.agreement import (
    FIGURES,
    QUAD_FIGURES,
    agreement_report,
    report_to_json,
    spelt,
    spelt_value,
)
from annotation.wording import counted
from rncrf.metrics.agreement import Agreement, PairAgreement

WORDS_PRINTED = 8


@click.command()
@project_option
@json_option
@workspace_option
def command(name: str, as_json: bool, folder: Path | None) -> None:
    """Show how far the annotators agree."""
    with open_project(folder, name) as (workspace, project):
        report = agreement_report(workspace, project.id, OPERATOR)
    if not report.shared:
        click.echo(
            "No sentence has two annotators yet. Set a share of sentences for several, or bring "
            "work in with `rncrf import FILE --annotator NAME`.",
            err=True,
        )
    if as_json:
        click.echo(orjson.dumps(report_to_json(report)))
    elif report.shared:
        click.echo(f"Shared sentences: {report.shared:,}. In dispute: {report.disputed:,}.")
        for label, found in report.labels.items():
            click.echo(f"\n{label}")
            _print_label(found)
        if report.quads.figures:
            click.echo(f"\nWhole opinions ({counted(report.quads.sentences, 'sentence')})")
        for key, figure in report.quads.figures.items():
            value = spelt_value(figure.value, key)
            click.echo(f"  {QUAD_FIGURES[key]} {value} ({figure.items:,} compared)")


def _print_label(found: Agreement) -> None:
    if not found.pairs:
        click.echo("  No two people labelled a sentence for it.")
        return
    click.echo(f"  All: {_figures(found)}")
    for pair in found.pairs:
        click.echo(f"  {pair.first} and {pair.second}: {_figures(pair)}")
    if words := found.disputed_words[:WORDS_PRINTED]:
        click.echo("  Most disputed: " + ", ".join(f"{one.word} ({one.disputed})" for one in words))


def _figures(found: Agreement | PairAgreement) -> str:
    figures = ", ".join(
        f"{title} {spelt(found, name)}" for name, title in FIGURES.items() if hasattr(found, name)
    )
    return f"{figures} ({counted(found.sentences, 'sentence')}, {found.tokens:,} tokens)"
