"""What commands print: JSON on stdout, progress and warnings on stderr."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click
from tqdm import tqdm

from annotation.wording import runnable
from rncrf.system.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draw a bar on a terminal, and nothing where stderr is a file or a pipe."""
    with tqdm(total=1.0, file=sys.stderr, leave=False, disable=None, bar_format="{desc}") as bar:

        def show(stage: str, share: float | None) -> None:
            bar.bar_format = "{desc}" if share is None else "{desc} {percentage:3.0f}%|{bar}|"
            bar.set_description_str(stage, refresh=False)
            bar.n = min(share or 0.0, 1.0)
            bar.refresh()

        yield show


def warn(messages: Iterable[str]) -> None:
    context = click.get_current_context(silent=True)
    for message in messages:
        pasteable = runnable(message, context.meta.get("workspace") if context else None)
        click.echo(f"Warning: {pasteable}", err=True)


def print_json(value: object) -> None:
    """Print one line, as UTF-8 whatever the terminal's encoding."""
    click.echo(json.dumps(value, ensure_ascii=False).encode())
