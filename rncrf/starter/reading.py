"""Reading the starter's corpus. `docs/model.md` describes its markup."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, OPINION, Extent, Labels, Polarity, Quad, Span, check_labels
from rncrf.text.sentences import Sentence

CORPUS: Final = Path(__file__).with_name("corpus")
_TERM: Final = re.compile(
    r"\[(?P<aspect>[^][{}|]+)(?:\|(?P<own>[-+=]))?\]"
    r"|\{(?P<opinion>[^][{}|]*)\|(?P<about>\d+(?:,\d+)*)?(?P<sign>[-+=])\}"
)
_POLARITIES: Final[dict[str, Polarity]] = {"+": "positive", "-": "negative", "=": "neutral"}


def read_corpus(folder: Path = CORPUS) -> Iterator[Sentence]:
    """Yield every sentence, with its file's name as the column "domain"."""
    return (sentence for sentence, _ in read_lines(folder))


def read_lines(folder: Path = CORPUS) -> Iterator[tuple[Sentence, str]]:
    """The same, each with its markup."""
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
            try:
                text, labels = read_line(line)
            except RncrfError as error:
                raise RncrfError(f"{path.name}, line {number}: {error}.") from None
            if text:
                place = f"{path.stem}:{number}"
                yield Sentence(text, place, labels=labels, columns={"domain": path.stem}), line


def read_line(line: str) -> tuple[str, Labels]:
    text, done = "", 0
    spans: list[Span] = []
    terms: list[tuple[re.Match[str], Extent | None]] = []
    for term in _TERM.finditer(line):
        text += line[done : term.start()]
        words = term["aspect"] or term["opinion"]
        if words:
            spans.append(Span(len(text), len(text + words), ASPECT if term["aspect"] else OPINION))
        terms.append((term, spans[-1].extent if words else None))
        text, done = text + words, term.end()
    text = (text + line[done:]).rstrip()
    if stray := re.search(r"[][{}|]", text):
        raise RncrfError(f'"{stray[0]}" is no part of a term\'s markup')

    aspects = {str(n): end for n, end in enumerate((e for t, e in terms if t["aspect"]), 1)}
    quads = [Quad(end, None, None, _POLARITIES[term["own"]]) for term, end in terms if term["own"]]
    for term, end in terms:
        if term["sign"]:
            numbers = term["about"].split(",") if term["about"] else []
            if missing := [number for number in numbers if number not in aspects]:
                raise RncrfError(f"{term[0]} is about aspect {missing[0]}, which is not there")
            about = [aspects[number] for number in numbers] or [None]
            quads += [Quad(aspect, end, None, _POLARITIES[term["sign"]]) for aspect in about]
    labels = Labels.from_quads(quads, spans, parts=("links", "polarities"))
    check_labels(text, labels)
    return text, labels
