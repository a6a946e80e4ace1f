"""Changed copies of the corpus's lines, which teach what matters to polarity and what does not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Final
from zlib import crc32

from rncrf.starter.reading import CORPUS, read_line, read_lines
from rncrf.text.sentences import Sentence

_CLAIM: Final = re.compile(
    r"\b(?P<verb>is|are|was|were) (?:(?:very|really|so|quite|super) )?"
    r"\{(?P<word>[a-z]+)\|(?P<about>\d*)(?P<sign>[-+])\}(?=[.!]*$|, (?:but|and) (?:the|my|our) )"
)
"""A copula and one opinion, at the end of their clause."""
_ALREADY_TURNED: Final = re.compile(
    r"(n['’o]t|(s|d|o|re|ca)nt|\b(no|never|nothing|if|wish|until|say|calling))\b", re.IGNORECASE
)
_NEGATIONS: Final = (
    *("{} not", "{}n't", "{}n’t", "{}nt", "{} never", "{} not very", "{}n't that", "{} no longer"),
    *("{} not", "{}n't", "{} hardly", "{} far from", "{}n't exactly", "{} not remotely"),
    *("{} never once", "{} anything but", "{}n't at all", "{} by no means"),
)
_RESPELLINGS: Final = (
    str.upper,
    str.upper,
    lambda line: line.replace("'", "’"),
    lambda line: re.sub(r"[.,;:!'](?!\d)", "", line.lower()),
)
_RESPELT_ONE_IN: Final = 6


def copies(folder: Path = CORPUS) -> Iterator[Sentence]:
    """Yield each plain claim turned round, and a share of all lines typed in another way."""
    for sentence, line in read_lines(folder):
        changed = list(_turned(line))
        for each in (line, *changed):
            lot, way = divmod(_lot(each), len(_RESPELLINGS))
            if lot % _RESPELT_ONE_IN == 0 and (respelt := _RESPELLINGS[way](each)) != each:
                changed.append(respelt)
        for text, labels in map(read_line, changed):
            yield replace(sentence, text=text, labels=labels)


def _turned(line: str) -> Iterator[str]:
    for claim in _CLAIM.finditer(line):
        before, after = line[: claim.start()], line[claim.end() :]
        if not _ALREADY_TURNED.search(before):
            verb = _NEGATIONS[_lot(before + claim[0]) % len(_NEGATIONS)].format(claim["verb"])
            sign = "-" if claim["sign"] == "+" else "+"
            yield f"{before}{verb} {{{claim['word']}|{claim['about']}{sign}}}{after}"


def _lot(line: str) -> int:
    """By the line itself, so that adding one changes no other's copies."""
    return crc32(line.encode())
