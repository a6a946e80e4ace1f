"""The `rncrf` group. A command's module loads only when it is used."""

from importlib import import_module
from typing import Any

import click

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


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        command: click.Command = import_module(f"annotation.cli.{MODULES[cmd_name]}").command
        return command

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
