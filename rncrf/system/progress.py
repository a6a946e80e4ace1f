"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Takes the stage in plain words and its share done, if known. It may raise to cancel the work."""


def silent(stage: str, share: float | None) -> None:
    """Report nothing."""
