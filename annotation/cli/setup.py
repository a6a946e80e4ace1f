"""`rncrf setup`."""

import sys

import click

from annotation.cli.terminal import progress_bar
from annotation.installation import STEPS, Step
from rncrf.errors import RncrfError


@click.command("setup")
@click.option("--check", is_flag=True, help="Only report. Download and compile nothing.")
def command(check: bool) -> None:
    """Get a parser and the encoder, compile the model's loops, and report what is installed.

    It ends with status 1 if something is missing. Running it again gets only that.
    """
    if not check:
        # As pip does, whatever PYTHONDONTWRITEBYTECODE says: torch takes long to load from source.
        sys.dont_write_bytecode = False
    complete = True
    for step in STEPS:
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
