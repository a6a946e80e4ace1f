"""The options that say how to get the text and the labels out of a file."""

from collections.abc import Callable
from typing import TypeVar

import click

from annotation.cli.language_option import language_option
from annotation.cli.options import parse_labels
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.records.roles import ROLES
from rncrf.formats.registry import READ_FORMATS
from rncrf.formats.rows.markup import MARKUP_CHOICES
from rncrf.formats.tables.delimited import QUOTE_CHOICES

Command = TypeVar("Command", bound=Callable[..., None])

_OPTIONS = (
    click.option(
        "--format", type=click.Choice(list(READ_FORMATS)), help="Default: told from FILE."
    ),
    click.option(
        "--encoding", default=ReadOptions().encoding, help="If not UTF-8 or UTF-16, such as cp1252."
    ),
    click.option(
        "--text-column",
        multiple=True,
        callback=lambda _ctx, _param, names: names or None,
        metavar="NAME[=positive|negative]",
        help="The column or field that holds the text. Repeat it for each part of a review. "
        "For a column of praise or blame, add the polarity to suggest.",
    ),
    click.option("--id-column", help="The column or field that holds the id."),
    click.option("--sheet", help="The sheet of an Excel file."),
    click.option(
        "--markup",
        type=click.Choice(MARKUP_CHOICES),
        help="Keep markup in the texts as it is, or turn HTML into text.",
    ),
    click.option(
        "--quotes",
        type=click.Choice(QUOTE_CHOICES),
        help="Whether a table's quotes enclose cells or are part of the text.",
    ),
    click.option("--no-split", is_flag=True, help="Take each text as one sentence."),
    language_option(
        "The language of FILE, such as fr. Default: the project's or model's, else en."
    ),
)


def _pairs(_ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        forms = "NAME=ASPECT, NAME=OPINION or NAME=ignore"
        raise click.BadParameter(
            f'"{wrong[0]}" is not {forms if param.name == "label_names" else param.metavar}.'
        )
    return {name: value for name, _, value in (pair.rpartition("=") for pair in pairs)}


_LABEL_OPTIONS = (
    click.option(
        "--label",
        "label_names",
        multiple=True,
        callback=_pairs,
        metavar="NAME=LABEL",
        help="Read a label name as ASPECT or OPINION, or ignore it. A polarity and a category may "
        "follow, as in ASPECT:negative:FOOD. Repeatable.",
    ),
    click.option(
        "--field",
        "fields",
        multiple=True,
        callback=_pairs,
        metavar="NAME=KIND",
        help=f"Say what a field or column holds: {', '.join(ROLES)}. Repeatable.",
    ),
    click.option(
        "--tag-names",
        default="",
        callback=lambda _ctx, _param, names: tuple(names.replace(",", " ").split()),
        help="The tags that the numbers 0, 1, 2... stand for, such as O,B-ASPECT,I-ASPECT.",
    ),
    click.option("--covers", callback=parse_labels, help="The labels that FILE was annotated for."),
    click.option("--from-annotator", help="Whose labels to read, where FILE has several people's."),
)


def label_options(command: Command) -> Command:
    """Add options that are named as the fields of `ReadOptions`."""
    for option in reversed(_LABEL_OPTIONS):
        command = option(command)
    return command


def text_options(command: Command) -> Command:
    """Add `no_split`, and options that are named as the fields of `ReadOptions`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
