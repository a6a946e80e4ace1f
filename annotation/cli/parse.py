"""`rncrf parse`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import open_project, workspace_option
from annotation.cli.outputs import format_by_suffix
from annotation.cli.pipes import DASH, FILE_OR_PIPE
from annotation.cli.streams import open_stream, scheduler_option, stream_options, summarise
from annotation.cli.terminal import progress_bar, warn
from annotation.importing.parsing import LARGEST_CHUNK, reparse
from annotation.notices import with_way_to_parse_again
from annotation.wording import counted
from rncrf.parsers.loading import Parser, parser_for_reparse
from rncrf.parsers.names import PARSER_NAMES
from rncrf.streaming.connecting import open_runner
from rncrf.streaming.parsing import parse_file
from rncrf.streaming.runners import CHUNK_SENTENCES, RunnerParser
from rncrf.text.languages import ENGLISH

_AT_ONCE_ON_A_CLUSTER = 32 * CHUNK_SENTENCES


@click.command("parse")
@click.argument("file", type=FILE_OR_PIPE, required=False)
@click.option("--project", "name", help="Parse this project again. Every label is kept.")
@click.option("--parser", help=f"{PARSER_NAMES}. Default: RNCRF_PARSER, else Stanza or spaCy.")
@click.option("--ignore-labels", is_flag=True, help="Leave out any labels in FILE.")
@stream_options
@scheduler_option
@workspace_option
def command(
    file: Path | None,
    name: str | None,
    parser: str | None,
    scheduler: str | None,
    folder: Path | None,
    **options: Any,
) -> None:
    """Write FILE's dependency trees as CoNLL-U, or give a project new trees.

    A FILE of - is stdin.
    """
    if file is not None and name is None:
        _parse_file(file, parser, scheduler, options)
    elif file is None and name is not None:
        _refuse_file_options(options)
        _parse_project(folder, name, parser, scheduler)
    else:
        raise click.UsageError("Give either FILE or --project.")


def _parse_file(
    file: Path, parser_name: str | None, scheduler: str | None, options: dict[str, Any]
) -> None:
    format_by_suffix(options["output"] or DASH, {".conllu": "conllu"}, "conllu")
    parser, notice = _parser(parser_name, options["language"] or ENGLISH)
    warn([f"{notice} --parser stanza insists on Stanza."] if notice else [])
    with open_stream(file, **options) as stream, progress_bar() as progress:
        outcome = parse_file(stream, parser.name, scheduler=scheduler, progress=progress)
    summarise(outcome, "Parsed")


def _parse_project(
    folder: Path | None, name: str, parser_name: str | None, scheduler: str | None
) -> None:
    with open_project(folder, name) as (workspace, project):
        parser, notice = _parser(parser_name, project.settings.language)
        if notice:
            warn([with_way_to_parse_again(notice, replace(project, parser=parser.name))])
        with progress_bar() as progress, open_runner(scheduler, progress) as runner:
            spread = RunnerParser(parser.name, runner)
            at_once = LARGEST_CHUNK if scheduler is None else _AT_ONCE_ON_A_CLUSTER
            count = reparse(
                workspace, project.id, OPERATOR, spread, progress, bool(notice), at_once
            )
    parsed = counted(count, "sentence")
    click.echo(f"Parsed {parsed} with {parser.name}. Every label was kept.", err=True)


def _parser(name: str | None, language: str) -> tuple[Parser, str | None]:
    with progress_bar() as progress:
        return parser_for_reparse(name, progress, language)


def _refuse_file_options(options: dict[str, Any]) -> None:
    context = click.get_current_context()
    for name in options:
        if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} goes with FILE, not --project.")
