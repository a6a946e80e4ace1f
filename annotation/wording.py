"""Phrases that screens and commands share."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Final

from platformdirs import user_data_path

CODE: Final = re.compile(r"""(?<![\w`])`((?:'[^'\n]*'|"[^"\n]*"|[^`'"\n])+)`(?![\w`])""")
"""What a message sets in backticks. A quoted argument may hold one, and "it`s" opens none."""
WITHOUT_WORKSPACE: Final = frozenset({"setup"})


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def runnable(message: str, workspace: Path | None = None) -> str:
    """Rewrite each `rncrf ...` in a message so that it works when pasted into a terminal."""
    return CODE.sub(lambda found: f"`{command_line(found[1], workspace)}`", message)


def command_line(command: str, workspace: Path | None = None) -> str:
    """Name the program by its path unless it is on `PATH`, and any workspace but the default."""
    name, _, arguments = command.partition(" ")
    if name != "rncrf" or not arguments:
        return command
    elsewhere = workspace not in (None, user_data_path("rncrf", False).resolve())
    takes_one = arguments.partition(" ")[0] not in WITHOUT_WORKSPACE
    if elsewhere and takes_one and " --workspace " not in arguments:
        arguments += f" --workspace {_quoted(str(workspace))}"
    # `make run` starts the app from an environment that nobody has activated.
    ours = shutil.which("rncrf", path=sysconfig.get_path("scripts"))
    program = "rncrf" if ours in (None, shutil.which("rncrf")) else _quoted(str(ours))
    return f"{program} {arguments}"


def _quoted(argument: str) -> str:
    return subprocess.list2cmdline([argument]) if os.name == "nt" else shlex.quote(argument)
