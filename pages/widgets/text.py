"""Text for the widgets that render Markdown. What is copied from the screen is what was given."""

import re

from annotation.wording import CODE, runnable
from annotation.workspace import workspace_folder

# Streamlit finds links, emoji, icons and arrows after the escapes are gone, but only within one
# run of text. An empty element ends the run, and adds no character.
_REWRITTEN = r":(?=[\w/+-])|(?<=www)\.|@|(?<=<)[-=]|-(?=[->])|(?<=[>~])="
_BREAK = ":gray[]"
_SPECIAL = re.compile(
    rf"(?P<rewritten>{_REWRITTEN})|(?P<space>[\t\r\n]|(?<=\s) | (?=\s))|[!-/:-@\[-`{{-~]",
    re.IGNORECASE,
)


def plain(text: str) -> str:
    """Return Markdown that reads as exactly this text. For names, sentences and comments."""
    return _SPECIAL.sub(_escape, text.strip())


def message(text: str) -> str:
    """Like `plain`, for errors and notices: commands in backticks become code that can be run."""
    parts = CODE.split(runnable(text.strip(), workspace_folder()))
    return "".join(
        _code(part) if index % 2 else _SPECIAL.sub(_escape, part)
        for index, part in enumerate(parts)
    )


def _escape(found: re.Match[str]) -> str:
    if found["space"]:
        return f":gray[&#{ord(found[0])};]"  # shell.css keeps white space in these.
    return f"{_BREAK}\\{found[0]}{_BREAK}" if found["rewritten"] else f"\\{found[0]}"


def _code(text: str) -> str:
    fence = "`" * (text.count("`") + 1)
    return f"{fence} {text} {fence}"
