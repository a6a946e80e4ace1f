"""brat's standoff files: a text, and a .ann file of its spans, relations and attributes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.limits import RECORD_CHARACTERS
from rncrf.formats.files.source import InputFile, NamedFile, quoted
from rncrf.formats.rows.label_names import known_polarity
from rncrf.formats.rows.raw import RawLink, RawSpan, Row, joined_pieces
from rncrf.formats.tools.documents import document_rows, with_detail

LINE: Final = re.compile(r"[TRAMEN#*]\d*\t\S+ \S")
OTHER_LINES: Final = "brat's events, notes and other annotations were left out"

_SPAN: Final = re.compile(r"(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)")


def read(source: InputFile) -> Iterator[Row]:
    given_text = source.file.suffix == ".txt"
    other = replace(
        source, file=source.companion or _beside(source, ".ann" if given_text else ".txt")
    )
    texts, standoff = (source, other) if given_text else (other, source)
    text = ""
    for piece in texts.lines(piece=1 << 20):
        if len(text := text + piece) > RECORD_CHARACTERS:
            raise texts.refusal(None, f"it is over the limit of {RECORD_CHARACTERS:,} characters")
    spans: dict[str, RawSpan] = {}
    later: list[tuple[str, str, list[str]]] = []
    for number, line in standoff.numbered_lines():
        place = f"line {number}"
        if not line.strip():
            continue
        if not LINE.match(line):
            cause = f"expected a line such as T1, a tab and Aspect 4 8, but found {quoted(line)}"
            raise standoff.refusal(place, cause)
        id, body, *term = line.split("\t", 2)
        if id[0] != "T":
            later.append((place, id[0], body.split()))
            continue
        with standoff.at(place):
            if span := _span(Row(place, text), body, "".join(term), source):
                spans[id] = span
    links = []
    for place, kind, (name, *arguments) in later:
        ends = [spans.get(argument.rpartition(":")[2]) for argument in arguments]
        if kind == "R" and len(ends) == 2:
            one, another = (end[:2] if end else (0, 0) for end in ends)
            links.append(RawLink(one, another, known_polarity(name)))
        elif kind in "AM" and ends[0]:
            value = " ".join(arguments[1:]) or name
            spans[arguments[0]] = with_detail(ends[0], name, value, place, source)
        else:
            source.report.warn(OTHER_LINES, place)
    return document_rows(text, list(spans.values()), links)


def _beside(source: InputFile, suffix: str) -> NamedFile:
    path = source.file.path.with_suffix(suffix)
    name = source.file.name.rpartition(".")[0] + suffix
    if source.file.uploaded or not path.is_file():
        remedy = Remedy("companion", f"Put {quoted(name)} beside it", (name,))
        raise source.refusal(None, "brat keeps the text and its labels in two files", remedy)
    return NamedFile(path, name)


def _span(row: Row, body: str, term: str, source: InputFile) -> RawSpan | None:
    if not (match := _SPAN.fullmatch(body.strip())):
        raise RncrfError(f"expected a label and offsets, but found {quoted(body)}")
    offsets = (piece.split() for piece in match[2].split(";"))
    pieces = sorted(RawSpan(int(start), int(end), match[1]) for start, end in offsets)
    if len(pieces) > 1:
        return joined_pieces(row, pieces, source.report)
    span = pieces[0]
    words = row.text[span.start : span.end]
    if term and words.split() != term.split():
        raise RncrfError(
            f"the span {span.start}-{span.end} covers {quoted(words)}, but its term is "
            f"{quoted(term)}. The text, or its line endings, changed after labelling"
        )
    return span
