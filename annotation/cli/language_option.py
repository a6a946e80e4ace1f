"""`--language`, which takes a code or a name and gives the code."""

from collections.abc import Callable
from typing import Any

import click

from rncrf.errors import RncrfError
from rncrf.text.languages import language_named


def language_option(help: str) -> Callable[[Any], Any]:
    return click.option("--language", metavar="CODE", callback=_code, help=help)


def _code(_ctx: click.Context, _param: object, given: str | None) -> str | None:
    try:
        return None if given is None else language_named(given).code
    except RncrfError as error:
        raise click.BadParameter(str(error)) from error
