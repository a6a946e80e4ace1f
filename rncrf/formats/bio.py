"""BIO and CoNLL columns: a token and its tag on each line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import add
from typing import Final, NamedTuple

from rncrf.errors import Remedy
from rncrf.formats.files.limits import SENTENCE_CHARACTERS
from rncrf.formats.files.source import InputFile, ReadOptions, quoted
from rncrf.formats.rows.label_names import is_unknown_label, known_polarity, usual_meaning
from rncrf.formats.rows.raw import ANYONE, RawLabels, Row, spaced, without_repeats
from rncrf.formats.rows.tag_schemes import UNTYPED, parse_tag, tagged_spans
from rncrf.formats.target import Target, spaceless_tokens
from rncrf.text.sentences import Sentence

PREDICTED: Final = "PREDICTED"
"""Stands between token and tag, where other CoNLL readers pass over it."""
CHECKED: Final = "CHECKED"
"""Stands there in people's sentences of a filled dataset, so that every line has three cells."""

_SAMPLE_LINES: Final = 2_000
_SETTING: Final = re.compile(r"#\s*[\w .]+ = ")
_BLANK: Final = frozenset({"O", "_", "-", "NIL", "NULL", "None", "none", "-1", "-100", "-999"})
_OUTSIDE: Final = ("O", "")


class Layout(NamedTuple):
    """Which cell holds the token, and, counted from the end, which hold tags and details."""

    token: int
    tags: dict[int, str]
    """Each with the label name of its bare `B` and `I`."""
    polarity: int | None = None
    category: int | None = None
    unread: tuple[str, ...] = ()
    """A tag from each column of tags that are no labels."""


def read(source: InputFile) -> Iterable[Row]:
    sample = [line for _, line in islice(source.numbered_lines(), _SAMPLE_LINES)]
    layout = find_layout(sample, source.options) or Layout(0, {-1: UNTYPED})
    for tag in layout.unread:
        remedy = Remedy(
            "label_names", f"Read it with --label {quoted(tag[2:] + '=ASPECT')}", (tag[2:],)
        )
        source.report.warn("Columns of other tags were not read", quoted(tag), remedy=remedy)
    rows = _rows(source, layout)
    # PyABSA repeats a sentence to give each of its aspects a polarity.
    return rows if layout.polarity is None else without_repeats(rows)


def _rows(source: InputFile, layout: Layout) -> Iterator[Row]:
    block: list[list[str]] = []
    first, started = 0, False
    column, *others = layout.tags
    width = layout.token - min(layout.tags)
    for number, line in source.numbered_lines():
        cells = _cells(line)
        if not cells or cells[0] == "-DOCSTART-":
            if block:
                yield _row(first, block, layout, source.options)
            block = []
            continue
        tag = parse_tag(cells[column]) if len(cells) > width else None
        if others and tag and not all(parse_tag(cells[other]) for other in others):
            tag = None
        if line[0] == "#" and (tag is None or _SETTING.match(line)):
            continue
        if tag is None and not started and _is_header(cells):
            continue
        if tag is None:
            raise source.refusal(
                f"line {number}",
                f"expected a token and a tag such as B-ASPECT or O, but found {quoted(line)}",
            )
        if not block:
            first, started = number, True
        elif len(block) >= SENTENCE_CHARACTERS:
            raise source.refusal(
                f"line {first}",
                f"the sentence is over the limit of {SENTENCE_CHARACTERS:,} characters. "
                "Put a blank line between sentences",
            )
        block.append(cells)
    if block:
        yield _row(first, block, layout, source.options)


def _cells(line: str) -> list[str]:
    if "\t" not in line:
        return line.split()
    return [stripped for cell in line.split("\t") if (stripped := cell.strip())]


def _is_header(cells: Sequence[str]) -> bool:
    names = {cell.lower() for cell in cells}
    return bool({"token", "tokens", "word", "words", "text"} & names) and not any(
        map(parse_tag, cells)
    )


def find_layout(lines: Iterable[str], options: ReadOptions) -> Layout | None:
    """Return where the tokens and tags are, or None if no column holds tags."""
    rows = [_cells(line) for line in lines if not line.startswith(("#", "-DOCSTART-"))]
    rows = [cells for cells in rows if cells]
    if not rows:
        return None
    header = rows.pop(0) if len(rows) > 1 and _is_header(rows[0]) else []
    width = sorted(map(len, rows))[len(rows) // 2]
    names: dict[int, set[str]] = {}
    for column in range(-1, -width, -1):
        tags = [parse_tag(cells[column]) for cells in rows if len(cells) > -column]
        # A stray line must not hide the format: the reader names it.
        if sum(tag is not None for tag in tags) >= 0.8 * len(rows):
            names[column] = {tag[1] for tag in tags if tag and tag[1]}
    if not names:
        return None
    whole = [cells for cells in rows if len(cells) == width]
    clean = [column for column in names if all(parse_tag(cells[column]) for cells in whole)]
    known = [column for column in names if any(_is_known(name, options) for name in names[column])]
    bare = [column for column in clean if names[column] == {UNTYPED}]
    chosen = known + [column for column in bare if column not in known] or [
        max(names, key=lambda column: (bool(names[column]), column))
    ]
    untyped = {
        column: header[column]
        if len(header) == width and usual_meaning(header[column])
        else UNTYPED
        if len(bare) < 2
        else f"column {width + column + 1}"
        for column in (*chosen, *(column for column in clean if not names[column]))
    }
    numbered = width + min(untyped) > 1 and len(rows) > 1 and all(c[0].isdigit() for c in rows)
    layout = Layout(int(numbered), untyped)
    for column in range(-1, int(numbered) - width, -1):
        if column not in untyped:
            layout = _with_column(layout, column, whole, names.get(column, set()))
    return layout


def _is_known(name: str, options: ReadOptions) -> bool:
    return bool(known_polarity(name)) or not is_unknown_label(name, options)


def _with_column(layout: Layout, column: int, rows: list[list[str]], names: set[str]) -> Layout:
    """A column that is filled only inside spans holds their polarity or category."""
    if names:
        return layout._replace(unread=(*layout.unread, f"B-{min(names)}"))
    inside: set[str] = set()
    outside: set[str] = set()
    for cells in rows:
        (inside if any(cells[tag] != "O" for tag in layout.tags) else outside).add(cells[column])
    if not outside or outside - _BLANK or not (values := inside - _BLANK):
        return layout
    if all(known_polarity(value) or value.isdigit() for value in values):
        return layout._replace(polarity=column)
    return layout._replace(category=column)


def _row(line: int, block: list[list[str]], layout: Layout, options: ReadOptions) -> Row:
    text, tokens = spaced([cells[layout.token] for cells in block])
    spans = []
    for column, untyped in layout.tags.items():
        tags = [parse_tag(cells[column]) or _OUTSIDE for cells in block]
        spans += tagged_spans(tokens, tags, options, untyped)
    if layout.polarity or layout.category:
        cells_at = {token.start: cells for token, cells in zip(tokens, block, strict=True)}
        spans = [
            span._replace(
                polarity=_detail(cells_at[span.start], layout.polarity) or span.polarity,
                category=_detail(cells_at[span.start], layout.category),
            )
            for span in spans
        ]
    annotation = RawLabels(spans, predicted=PREDICTED in block[0][1:])
    return Row(f"line {line}", text, None, {ANYONE: annotation}, tokens)


def _detail(cells: Sequence[str], column: int | None) -> str | None:
    return (
        cells[column] if column and len(cells) > -column and cells[column] not in _BLANK else None
    )


def write(sentence: Sentence, number: int, target: Target) -> str:
    tokens, words = spaceless_tokens(sentence)
    mark = PREDICTED if target.options.predicted else CHECKED if target.options.filled else None
    endings = _endings(target.tag_names, mark)
    tags = target.tags(sentence, tokens, number)
    return "".join(map(add, words, map(endings.__getitem__, tags))) + "\n"


@cache
def _endings(names: tuple[str, ...], mark: str | None) -> list[str]:
    between = f"\t{mark}\t" if mark else "\t"
    return [f"{between}{name}\n" for name in names]
