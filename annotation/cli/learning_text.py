"""What `rncrf embed` and `rncrf vectors` share: the text to learn from, and how long for."""

from typing import Any

import click

from annotation.cli.options import EXISTING_FILE, workspace_option
from annotation.cli.text_options import Command, text_options
from annotation.embeddings import usable_threads
from rncrf.formats.files.source import ReadOptions

POSITIVE = click.IntRange(1)

_READING = (
    "format",
    "encoding",
    "text_column",
    "id_column",
    "sheet",
    "markup",
    "quotes",
    "language",
)
_OPTIONS = (
    click.argument("file", type=EXISTING_FILE, required=False),
    click.option("--project", "name", help="Learn from this project's training text, not FILE."),
    click.option("--dimension", type=click.IntRange(1, 1000), default=100, help="A vector's size."),
    click.option("--epochs", type=POSITIVE, help="Default: 3 for much text, up to 30 for little."),
    click.option(
        "--seed",
        type=click.IntRange(0, 2**32 - 1),
        default=0,
        help="Repeats exactly with one thread.",
    ),
    click.option(
        "--threads",
        type=click.IntRange(1, 256),
        default=usable_threads,
        show_default="one a core, up to 8",
        help="How many train at once.",
    ),
    text_options,
    workspace_option,
)


def learning_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def take_reading(options: dict[str, Any], *, has_file: bool) -> ReadOptions:
    """Remove the options that say how to read FILE from a command's `options`."""
    reading = ReadOptions(
        ignore_labels=True,
        split_reviews=not options.pop("no_split"),
        **{name: options.pop(name) for name in _READING},
    )
    if not has_file and reading != ReadOptions(ignore_labels=True):
        raise click.UsageError("Options that say how to read FILE do not go with --project.")
    return reading
