"""`rncrf setup`."""

import sys

import click

from annotation.cli.language_option import language_option
from annotation.cli.terminal import progress_bar
from annotation.installation import Step, steps
from rncrf.errors import RncrfError
from rncrf.text.languages import ENGLISH


@click.command("setup")
@click.option("--check", is_flag=True, help="Only report. Download and compile nothing.")
@language_option("Get the parser and the encoder for this language, such as fr. Default: en.")
def command(check: bool, language: str | None) -> None:
    """Get a parser and the encoder, compile the model's loops, and report what is installed.

    It ends with status 1 if something is missing. Running it again gets only that.
    """
    if not check:
        # As pip does, whatever PYTHONDONTWRITEBYTECODE says: torch takes long to load from source.
        sys.dont_write_bytecode = False
    complete = True
    for step in steps(language or ENGLISH):
        try:
            state = _carry_out(step, check)
        except (RncrfError, OSError) as error:
            state = f"missing. {error}"
            complete &= step.optional
        click.echo(f"{step.name + ':':<9} {state}")
    if not complete:
        sys.exit(1)


def _carry_out(step: Step, check: bool) -> str:
    if check or step.get is None:
        return step.find()
    with progress_bar() as progress:
        progress(f"{step.name}: starting", None)
        return step.get(progress)
