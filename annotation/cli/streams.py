"""What `rncrf tag` and `rncrf parse` share: their files, their options and their last words."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from annotation.cli.outputs import OUTPUT_FILE
from annotation.cli.pipes import DASH, on_disk
from annotation.cli.terminal import warn
from annotation.cli.text_options import Command, text_options
from annotation.wording import counted
from rncrf.formats.files.source import ReadOptions
from rncrf.streaming.stream import Outcome, Stream

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster of this scheduler."
)
_output_option = click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    help="The file to write. An interrupted run then resumes. Default: stdout.",
)
_restart_option = click.option("--restart", is_flag=True, help="Discard an interrupted run.")


def stream_options(command: Command) -> Command:
    """Add the options that `open_stream` takes."""
    return _output_option(_restart_option(text_options(command)))


@contextmanager
def open_stream(
    file: Path, *, output: Path | None, restart: bool, no_split: bool, **reading: Any
) -> Iterator[Stream]:
    options = ReadOptions(split_reviews=not no_split, **reading)
    target = sys.stdout.buffer if output is None or output == DASH else output
    with on_disk(file) as source:
        try:
            yield Stream(source, target, options, restart)
        except KeyboardInterrupt:
            if isinstance(target, Path):
                click.echo("\nRun the same command again to resume.", err=True)
            raise


def summarise(outcome: Outcome, verb: str) -> None:
    warn(outcome.warnings)
    resumed = f", resuming after {outcome.resumed:,}" if outcome.resumed else ""
    click.echo(f"{verb} {counted(outcome.sentences, 'sentence')}{resumed}.", err=True)
