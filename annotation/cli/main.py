"""The `rncrf` group. A command's module loads only when it is used."""

from copy import copy
from importlib import import_module
from typing import Any

import click

from annotation.cli.outputs import check_outputs
from annotation.wording import runnable
from rncrf.errors import RncrfError

MODULES = {
    "agreement": "agreement",
    "audit": "audit",
    "backup": "backup",
    "compare": "compare",
    "embed": "embed",
    "evaluate": "evaluate",
    "export": "export",
    "fetch": "fetch",
    "import": "import_file",
    "next": "next_sentences",
    "parse": "parse",
    "release": "release",
    "remove": "remove",
    "reproduce": "reproduce",
    "restore": "restore",
    "review": "review",
    "serve": "serve",
    "settings": "settings",
    "setup": "setup",
    "simulate": "simulate",
    "status": "status",
    "suggest": "suggest",
    "summary": "summary",
    "tag": "tag",
    "train": "train",
    "user": "user",
    "vectors": "vectors",
}


def _checking_outputs(command: click.Command) -> click.Command:
    """Return a copy of the command that first checks where it is to write."""
    run = command.callback
    if run is None:
        return command

    def checked(**options: Any) -> Any:
        check_outputs(click.get_current_context())
        return run(**options)

    command = copy(command)
    command.callback = checked
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        command: click.Command = import_module(f"annotation.cli.{MODULES[cmd_name]}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        return name, command and _checking_outputs(command), rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RncrfError as error:
            raise click.ClickException(runnable(str(error), ctx.meta.get("workspace"))) from error
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rncrf")
def cli() -> None:
    """Label aspect and opinion terms in reviews, and train a model on them."""
