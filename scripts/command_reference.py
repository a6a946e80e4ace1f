"""Write the reference in docs/commands.md from the commands: python -m scripts.command_reference"""

import inspect
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from annotation.cli.main import cli

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
MARK = "<!-- `python -m scripts.command_reference` writes the rest of this page. -->\n"
SHARED_BY = 4
"""An option that so many commands have is described once."""

Option = tuple[str, str]
"""How it is typed, and what it does."""


def page() -> str:
    found = list(commands(click.Context(cli, info_name="rncrf")))
    uses = Counter(option for context in found for option in options(context))
    shared = [option for option, count in uses.items() if count >= SHARED_BY]
    lines = ["", "## Shared options", "", *_table(shared)]
    for context in found:
        lines += _section(context, shared)
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(lines)


def commands(group: click.Context) -> Iterator[click.Context]:
    assert isinstance(group.command, click.Group)
    for name in sorted(group.command.list_commands(group)):
        command = group.command.get_command(group, name)
        assert command
        context = click.Context(command, group, name, **command.context_settings)
        yield from commands(context) if isinstance(command, click.Group) else [context]


def options(context: click.Context) -> list[Option]:
    own = (one for one in context.command.params if isinstance(one, click.Option))
    return [record for one in own if (record := one.get_help_record(context))]


def _section(context: click.Context, shared: Sequence[Option]) -> list[str]:
    arguments = context.command.collect_usage_pieces(context)[1:]
    about = inspect.cleandoc(context.command.help or "").replace("\b\n", "")
    lines = [f"## {context.command_path.removeprefix('rncrf ')}", ""]
    lines += [f"`{' '.join([context.command_path, *arguments])}`", "", about, ""]
    lines += _table([option for option in options(context) if option not in shared])
    also = [f"`{typed.split()[0]}`" for typed, does in options(context) if (typed, does) in shared]
    return [*lines, f"[Shared](#shared-options): {', '.join(also)}.", ""] if also else lines


def _table(rows: Sequence[Option]) -> list[str]:
    cells = [(f"`{typed}`", " ".join(does.split())) for typed, does in rows]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells]
    return ["| Option | Does |", "|---|---|", *lines, ""] if rows else []


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
