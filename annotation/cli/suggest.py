"""`rncrf suggest`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import (
    EXISTING_FILE,
    json_option,
    open_project,
    project_option,
    workspace_option,
)
from annotation.cli.outputs import remember_read
from annotation.cli.pipes import FILE_OR_PIPE, on_disk
from annotation.cli.terminal import print_json, progress_bar, warn
from annotation.cli.text_options import label_options, text_options
from annotation.suggestions import scores, sources
from annotation.suggestions.files import take_predictions
from annotation.suggestions.llm.endpoint import required_endpoint
from annotation.suggestions.llm.orders import DEFAULT_REQUESTS, order_for
from annotation.wording import counted
from annotation.workspace import Workspace
from db.records import Project
from rncrf.formats.files.source import NamedFile, ReadOptions


@click.command("suggest")
@click.argument("file", type=FILE_OR_PIPE, required=False)
@project_option
@workspace_option
@click.option("--name", "source_name", help="What to call FILE's source. Default: its name.")
@click.option("--opinions", type=EXISTING_FILE, help="An opinion list, a line a sentence of FILE.")
@click.option("--llm", is_flag=True, help="Ask the language model that RNCRF_LLM_URL names.")
@click.option(
    "--max-requests",
    type=int,
    help=f"With --llm: the cap. Default: {DEFAULT_REQUESTS}.",
)
@click.option(
    "--labelled", is_flag=True, help="With --llm: ask about labelled sentences, to score it."
)
@click.option("--scores", "scoring", is_flag=True, help="List the sources, with their scores.")
@json_option
@click.option("--show", metavar="SOURCE", help=f"Show annotators this source, or {sources.MODEL}.")
@click.option("--forget", metavar="SOURCE", help="Delete this source's predictions.")
@text_options
@label_options
def command(
    file: Path | None,
    name: str,
    folder: Path | None,
    source_name: str | None,
    opinions: Path | None,
    llm: bool,
    max_requests: int | None,
    labelled: bool,
    scoring: bool,
    as_json: bool,
    show: str | None,
    forget: str | None,
    no_split: bool,
    **reading: Any,
) -> None:
    """Show annotators another system's predictions, from FILE or a language model.

    A FILE of - is stdin. Nothing becomes a label until a person accepts it.
    """
    if sum((file is not None, llm, scoring, show is not None, forget is not None)) != 1:
        raise click.UsageError("Give one of FILE, --llm, --scores, --show and --forget.")
    if not llm and (labelled or max_requests is not None):
        raise click.UsageError("--labelled and --max-requests go with --llm.")
    if as_json and not scoring:
        raise click.UsageError("--json goes with --scores.")
    with open_project(folder, name) as (workspace, project):
        if file is not None:
            options = ReadOptions(split_reviews=not no_split, **reading)
            _take(workspace, project, file, options, opinions, source_name)
        elif llm:
            _ask(workspace, project, max_requests, labelled)
        elif show is not None:
            _show(workspace, project, show)
        elif forget is not None:
            source = sources.source_called(workspace, project.id, forget)
            sources.forget(workspace, project.id, OPERATOR, source.id)
            click.echo(f"Deleted the predictions of {sources.title(source)}.")
        elif as_json:
            print_json([_as_json(one) for one in scores.records(workspace, project.id, OPERATOR)])
        else:
            _print_scores(scores.records(workspace, project.id, OPERATOR))


def _take(
    workspace: Workspace,
    project: Project,
    file: Path,
    options: ReadOptions,
    opinions: Path | None,
    name: str | None,
) -> None:
    with on_disk(file) as path, progress_bar() as progress:
        taken = take_predictions(
            workspace,
            project.id,
            OPERATOR,
            _named(path),
            options,
            companion=_named(opinions) if opinions else None,
            name=name,
            progress=progress,
        )
    remember_read(workspace, file, opinions)
    warn(taken.warnings)
    click.echo(taken.summary())


def _named(path: Path) -> NamedFile:
    return NamedFile(path, click.format_filename(path, shorten=True))


def _ask(workspace: Workspace, project: Project, requests: int | None, labelled: bool) -> None:
    endpoint = required_endpoint()
    order = order_for(endpoint, requests, labelled)
    click.echo(endpoint.notice(), err=True)
    from annotation.suggestions.llm.asking import ask  # Its libraries take seconds to load.

    with progress_bar() as progress:
        tally = ask(workspace, project.id, OPERATOR, order, progress)
    warn(tally.warnings())
    click.echo(tally.summary())


def _show(workspace: Workspace, project: Project, name: str) -> None:
    source = None if name == sources.MODEL else sources.source_called(workspace, project.id, name)
    sources.show_from(workspace, project.id, OPERATOR, source.id if source else None)
    click.echo(f"Annotators now see suggestions from: {sources.title(source)}.")


def _print_scores(records: list[scores.Record]) -> None:
    for record in records:
        click.echo(record.title + (", which annotators see" if record.is_shown else ""))
        if facts := record.facts():
            click.echo(f"  {facts}")
        for one in record.comparisons:
            size = "" if one.sentences is None else f" ({counted(one.sentences, 'sentence')})"
            figures = ", ".join(
                f"{label.lower()} F1 {score.f1:.1f} on {score.gold:,}"
                for label, score in one.scores.items()
            )
            click.echo(f"  {scores.GROUPS[one.group]}{size}: {figures}")
    if any(one.group != "test" for record in records for one in record.comparisons):
        click.echo(scores.CAVEAT)


def _as_json(record: scores.Record) -> dict[str, Any]:
    source = record.source
    return {
        "name": source.name if source else sources.MODEL,
        "kind": source.kind if source else sources.MODEL,
        "chosen": record.is_shown,
        "tainted": record.tainted,
        **asdict(record.counts),
        **asdict(record.acceptance),
        "scores": [
            {
                "against": one.group,
                "sentences": one.sentences,
                "label": label,
                **{name: getattr(score, name) for name in ("gold", "precision", "recall", "f1")},
            }
            for one in record.comparisons
            for label, score in one.scores.items()
        ],
    }
