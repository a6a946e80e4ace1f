"""BIO and CoNLL columns: a token and its tag on each line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import add
from typing import Final, NamedTuple

from rncrf.formats.base.limits import SENTENCE_CHARACTERS
from rncrf.formats.base.marks import usual_label
from rncrf.formats.base.rows import ANYONE, Mark, RawLabels, Row, spaced
from rncrf.formats.base.source import InputFile, quoted
from rncrf.formats.base.tag_schemes import PAPER_TAGS, parse_tag, tagged_runs
from rncrf.formats.base.target import Target, spaceless_tokens
from rncrf.sentences import Sentence
from rncrf.tags import TAGS

PREDICTED: Final = "PREDICTED"
"""Stands between token and tag, where other CoNLL readers pass over it."""

_SAMPLE_LINES: Final = 2_000
_SETTING: Final = re.compile(r"#\s*[\w .]+ = ")


class Layout(NamedTuple):
    """Which cell holds the token, and which the tag, counted from the end."""

    token: int
    tag: int


def read(source: InputFile) -> Iterator[Row]:
    sample = [line for _, line in islice(source.numbered_lines(), _SAMPLE_LINES)]
    layout = find_layout(sample) or Layout(0, -1)
    words: list[str] = []
    tags: list[tuple[str, str]] = []
    first, predicted, started = 0, False, False
    for number, line in source.numbered_lines():
        cells = _cells(line)
        if not cells or cells[0] == "-DOCSTART-":
            if words:
                yield _row(first, words, tags, predicted)
            words, tags = [], []
            continue
        tag = parse_tag(cells[layout.tag]) if len(cells) > layout.token - layout.tag else None
        if line[0] == "#" and (tag is None or _SETTING.match(line)):
            continue
        if tag is None and not started and _is_header(cells):
            continue
        if tag is None:
            raise source.refusal(
                f"line {number}",
                f"expected a token and a tag such as B-ASPECT or O, but found {quoted(line)}",
            )
        if not words:
            first, predicted, started = number, PREDICTED in cells[1:], True
        elif len(words) >= SENTENCE_CHARACTERS:
            raise source.refusal(
                f"line {first}",
                f"the sentence is over the limit of {SENTENCE_CHARACTERS:,} characters. "
                "Put a blank line between sentences",
            )
        words.append(cells[layout.token])
        tags.append(tag)
    if words:
        yield _row(first, words, tags, predicted)


def _cells(line: str) -> list[str]:
    if "\t" not in line:
        return line.split()
    return [stripped for cell in line.split("\t") if (stripped := cell.strip())]


def _is_header(cells: Sequence[str]) -> bool:
    return bool({"token", "tokens", "word", "words"} & {cell.lower() for cell in cells})


def find_layout(lines: Iterable[str]) -> Layout | None:
    """Return where the tokens and tags are, or None if no column holds tags."""
    rows = [_cells(line) for line in lines if not line.startswith(("#", "-DOCSTART-"))]
    rows = [cells for cells in rows if cells]
    if not rows:
        return None
    rows = rows[1:] if len(rows) > 1 and _is_header(rows[0]) else rows
    width = sorted(map(len, rows))[len(rows) // 2]
    found: list[tuple[bool, int]] = []
    for column in range(-1, -width, -1):
        tags = [parse_tag(cells[column]) for cells in rows if len(cells) > -column]
        # A stray line must not hide the format: the reader names it.
        if sum(tag is not None for tag in tags) >= 0.8 * len(rows):
            found.append((any(tag and usual_label(tag[1]) for tag in tags), column))
    if not found:
        return None
    column = max(found)[1]
    numbered = width + column > 1 and len(rows) > 1 and all(cells[0].isdigit() for cells in rows)
    return Layout(int(numbered), column)


def _row(line: int, words: list[str], tags: list[tuple[str, str]], predicted: bool) -> Row:
    text, tokens = spaced(words)
    marks = [
        Mark(tokens[first].start, tokens[last].end, name) for first, last, name in tagged_runs(tags)
    ]
    return Row(f"line {line}", text, None, {ANYONE: RawLabels(marks, predicted=predicted)}, tokens)


def write(sentence: Sentence, number: int, target: Target) -> str:
    tokens, words = spaceless_tokens(sentence)
    endings = _endings(target.options.paper_tags, target.options.predicted)
    tags = target.tags(sentence, tokens, number)
    return "".join(map(add, words, map(endings.__getitem__, tags))) + "\n"


@cache
def _endings(paper_tags: bool, predicted: bool) -> list[str]:
    between = f"\t{PREDICTED}\t" if predicted else "\t"
    return [f"{between}{name}\n" for name in (PAPER_TAGS if paper_tags else TAGS)]
