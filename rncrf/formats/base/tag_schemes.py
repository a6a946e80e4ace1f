"""Reading spans off token tags: IOB1, IOB2, BIOES, BILOU and the paper's."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from rncrf.spans import ASPECT, OPINION

PAPER_TAGS: Final = ("O", "BA", "IA", "BO", "IO")
"""In the order of `rncrf.tags.TAGS`."""
UNTYPED: Final = "TERM"
"""The label name of a bare `B` or `I`."""

_TAG: Final = re.compile(r"([BIESLU])(?:[-_](\S+))?")
_PAPER: Final = {
    "BA": ("B", ASPECT),
    "IA": ("I", ASPECT),
    "BO": ("B", OPINION),
    "IO": ("I", OPINION),
}


@lru_cache(maxsize=1024)
def parse_tag(tag: str) -> tuple[str, str] | None:
    """Return the prefix and the label name, or None for what is no tag."""
    if tag == "O":
        return "O", ""
    match = _TAG.fullmatch(tag)
    return (match[1], match[2] or UNTYPED) if match else _PAPER.get(tag)


def tagged_runs(tags: Sequence[tuple[str, str]]) -> list[tuple[int, int, str]]:
    """Return each span's first token, last token and name. An `I` after nothing opens a span."""
    runs: list[tuple[int, int, str]] = []
    open_name = None
    for index, (prefix, name) in enumerate(tags):
        if prefix in "IEL" and name == open_name:
            runs[-1] = runs[-1][0], index, name
        elif prefix != "O":
            runs.append((index, index, name))
        open_name = name if prefix in "BI" else None
    return runs
