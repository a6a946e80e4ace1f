"""Changed copies of the corpus's lines, which teach what matters to polarity and what does not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Final
from zlib import crc32

from rncrf.starter.reading import CORPUS, read_line, read_lines
from rncrf.text.sentences import Sentence


def _unpunctuated(line: str) -> str:
    return re.sub(r"[.,;:!'](?!\d)", "", line.lower())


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
    _unpunctuated,
)
_RESPELT_ONE_IN: Final = 6
_LONGEST_RUN_TOGETHER: Final = 8
"""Words. People who type no stops run short remarks together."""
_REMARKS_IN_A_RUN: Final = (2, 3, 3, 4)
_ABOUT: Final = re.compile(r"(?<=\|)[\d,]+(?=[-+=]\})")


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


def run_ons(folder: Path = CORPUS) -> Iterator[Sentence]:
    """Yield each file's short lines a few at a time, with nothing to show where one ends.

    They teach no polarity, as a negation would seem to reach into the next remark.
    """
    for _, of_a_file in groupby(read_lines(folder), lambda read: read[0].columns["domain"]):
        short = [(sentence, line) for sentence, line in of_a_file if _is_one_remark(sentence)]
        short.sort(key=lambda read: _lot(read[1]))
        while len(short) > 1:
            count = _REMARKS_IN_A_RUN[_lot(short[0][1]) % len(_REMARKS_IN_A_RUN)]
            run, short = short[:count], short[count:]
            joined = ""
            for _, line in run:
                # Who drops the stops often drops the articles too.
                typed = line.removeprefix("The ") if _lot(line) % 3 else line
                joined += f" {_renumbered(typed, joined.count('['))}"
            text, labels = read_line(_unpunctuated(joined.strip()))
            yield replace(run[0][0], text=text, labels=labels.only_parts(["links"]))


def _is_one_remark(sentence: Sentence) -> bool:
    """Implicit ends are left out, or the links would learn to pass over an aspect in plain view."""
    quads = sentence.labels.quads
    is_short = len(sentence.text.split()) <= _LONGEST_RUN_TOGETHER
    return is_short and bool(quads) and all(quad.aspect and quad.opinion for quad in quads)


def _renumbered(line: str, aspects_before: int) -> str:
    def moved(about: re.Match[str]) -> str:
        return ",".join(str(int(number) + aspects_before) for number in about[0].split(","))

    return _ABOUT.sub(moved, line)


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
