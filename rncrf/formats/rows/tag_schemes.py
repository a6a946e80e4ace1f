"""Reading spans off token tags: IOB1, IOB2, BIOES, BILOU, `T-POS` and the paper's."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from rncrf.formats.files.source import ReadOptions
from rncrf.formats.rows.label_names import known_polarity
from rncrf.formats.rows.raw import RawSpan
from rncrf.text.labels import ASPECT, OPINION
from rncrf.text.sentences import Token

PAPER_TAGS: Final = ("O", "BA", "IA", "BO", "IO")
"""In the order of `rncrf.text.tags.TAGS`."""
UNTYPED: Final = "TERM"
"""The label name of a bare `B` or `I`."""

_TAG: Final = re.compile(r"([BIESLU])(?:[-_](\S+))?|T(?:[-_](\S+))?")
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
    if not match:
        return _PAPER.get(tag)
    return match[1] or "I", match[2] or match[3] or UNTYPED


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


def tagged_spans(
    tokens: Sequence[Token], tags: Sequence[tuple[str, str]], options: ReadOptions, untyped: str
) -> list[RawSpan]:
    """Return the spans. A tag that is only a polarity, such as `B-NEG`, marks an aspect."""
    spans = []
    for first, last, name in tagged_runs(tags):
        span = RawSpan(tokens[first].start, tokens[last].end, untyped if name == UNTYPED else name)
        if known_polarity(name) and name not in options.label_names:
            span = span._replace(name=ASPECT if untyped == UNTYPED else untyped, polarity=name)
        spans.append(span)
    return spans
