"""Quads: as terms in ASQP and TASD, and as ranges of words in ACOS."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.aste import (
    PREDICTED,
    SEPARATOR,
    has_conflict,
    line_of_tuples,
    split_line,
    word_ranges,
)
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.reading import record_rows
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.raw import (
    ANYONE,
    RawLabels,
    RawQuad,
    RawSpan,
    Row,
    between_spaces,
    over_tokens,
)
from rncrf.formats.target import Target, place_of, warn_of_spans_in_no_quad
from rncrf.text.labels import ASPECT, LABELS, OPINION, PARTS, Quad
from rncrf.text.sentences import Sentence, Token

ACOS_QUAD: Final = re.compile(
    r"(-?\d{1,9}),(-?\d{1,9}) +(\S+) +(\S+) +(-?\d{1,9}),(-?\d{1,9})( predicted)?"
)
INCOMPLETE: Final = (
    "Sentences that lack links, a category or a polarity were left out, since the format needs all"
)
SPACES_IN_CATEGORY: Final = "Spaces in categories were written as _"

_ACOS_POLARITIES: Final = ("negative", "neutral", "positive")
_FORMULA: Final = re.compile(r"'*(?:[=＝]|[+\-@＋－＠].*[(|])")
"""What a spreadsheet would run. A mere dash stays as it is, since trainers read the first word."""
_NULL: Final = "NULL"


def read_asqp(source: InputFile) -> Iterable[Row]:
    """Read `text####[[aspect, category, polarity, opinion]]`, in any order and with any fewer."""
    return record_rows(_asqp_records(source), source)


def _asqp_records(source: InputFile) -> Iterator[tuple[str, Record]]:
    for number, line in source.numbered_lines():
        if line := line.rstrip():
            text, written, columns = split_line(line)
            tuples = fields.literal(written)
            if not isinstance(tuples, list):
                raise source.refusal(
                    f"line {number}",
                    f"expected a text, {SEPARATOR} and quads such as [['soup', 'food quality', "
                    f"'negative', 'bland']], but found {quoted(written or line)}",
                )
            record = {"text": text, "quads": tuples, "predicted": line.endswith(PREDICTED)}
            yield f"line {number}", record | columns


def read_acos(source: InputFile) -> Iterator[Row]:
    """Read `words<TAB>1,2 FOOD#QUALITY 0 3,4<TAB>...`, where -1,-1 is an implicit end."""
    for number, line in source.numbered_lines():
        if line.strip():
            text, *cells = line.split("\t")
            cells = [cell.strip() for cell in cells if cell.strip()]
            text = text[1:] if text.startswith("'") and _FORMULA.match(text) else text
            tokens = between_spaces(text)
            quads, fault = [], None
            try:
                quads = [_acos_quad(cell, tokens) for cell in cells]
            except RncrfError as error:
                fault = error
            predicted = any(cell.endswith(" predicted") for cell in cells)
            annotation = RawLabels((), (), LABELS, predicted, quads, PARTS)
            yield Row(f"line {number}", text, None, {ANYONE: annotation}, tokens, fault=fault)


def _acos_quad(cell: str, tokens: Sequence[Token]) -> RawQuad:
    if not (match := ACOS_QUAD.fullmatch(cell)):
        raise RncrfError(
            f"expected a quad such as 1,2 FOOD#QUALITY 0 3,4, but found {quoted(cell)}"
        )

    def end(group: int, name: str) -> RawSpan | None:
        first, stop = int(match[group]), int(match[group + 1])
        # The published files have a few empty ranges, which stand for one word.
        return None if first == -1 else over_tokens(tokens, first, max(stop - 1, first), name)

    polarity = _ACOS_POLARITIES[int(match[4])] if match[4] in ("0", "1", "2") else match[4]
    return RawQuad(end(1, ASPECT), end(5, OPINION), match[3], polarity)


def write_asqp(sentence: Sentence, number: int, target: Target) -> str:
    if (quads := _whole_quads(sentence, number, target)) is None:
        return ""

    words, ranged = word_ranges(sentence, quads, number, target)

    def term(end: range | None) -> str:
        return " ".join(words[end.start : end.stop]) if end else _NULL

    tuples = [
        [term(aspect), quad.category, quad.polarity, term(opinion)]
        for quad, aspect, opinion in ranged
    ]
    return line_of_tuples(words, tuples, place_of(sentence, number), target)


def write_acos(sentence: Sentence, number: int, target: Target) -> str:
    quads, place = _whole_quads(sentence, number, target), place_of(sentence, number)
    # With no quad to carry the mark, a prediction would come back as a label.
    if quads is None or (target.options.predicted and not quads):
        target.report.warn(INCOMPLETE, place, quads is not None)
        return ""
    words, ranged = word_ranges(sentence, quads, number, target)
    text = " ".join(words)
    cells = [f"'{text}" if _FORMULA.match(text) else text]
    for quad, *ends in ranged:
        aspect, opinion = (f"{end.start},{end.stop}" if end else "-1,-1" for end in ends)
        category = "_".join((quad.category or "").split())
        target.report.warn(SPACES_IN_CATEGORY, place, category != quad.category)
        polarity = _ACOS_POLARITIES.index(quad.polarity)
        cells.append(
            f"{aspect} {category} {polarity} {opinion}{' predicted' * target.options.predicted}"
        )
    return "\t".join(cells) + "\n"


def _whole_quads(sentence: Sentence, number: int, target: Target) -> Sequence[Quad] | None:
    """A sentence with only some of its quads would count a model's right answers as wrong."""
    labels = sentence.labels
    quads = labels.quads
    is_whole = all(quad.category and quad.polarity for quad in quads)
    if not is_whole or (labels.spans and "links" not in labels.parts) or len(labels.covers) < 2:
        target.report.warn(INCOMPLETE, place_of(sentence, number))
        return None
    if has_conflict(sentence, number, target):
        return None
    warn_of_spans_in_no_quad(sentence, quads, number, target)
    return quads
