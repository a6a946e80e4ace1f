"""ASTE triplets: `words####[([aspect indices], [opinion indices], 'POS')]`, with -1 for none."""

import json
from collections.abc import Iterator, Sequence
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.rows.raw import ANYONE, Mark, RawLabels, RawLink, Row, Said, over_tokens, spaced
from rncrf.formats.target import (
    Target,
    place_of,
    spaceless_tokens,
    token_ranges,
    warn_of_spans_in_no_quad,
)
from rncrf.text.labels import ASPECT, LABELS, OPINION, Quad
from rncrf.text.sentences import Sentence, Token

SEPARATOR: Final = "####"
UNLINKED_SENTENCES: Final = "Sentences with no link between an opinion and an aspect were left out"
WORDLESS_QUADS: Final = "Quads whose span lost its only token to another span were left out"
MADE_NEUTRAL: Final = "Links with no polarity, or a conflicting one, were written as NEU"

PREDICTED: Final = " # predicted"
"""A Python comment, which the `eval` of ASTE's usual readers passes over."""
_AS_JSON: Final = str.maketrans("()'", '[]"')
_SIGNS: Final[dict[str | None, str]] = {"positive": "POS", "negative": "NEG", "neutral": "NEU"}


def read(source: InputFile) -> Iterator[Row]:
    for number, line in source.numbered_lines():
        if line.strip():
            try:
                row = _row(f"line {number}", line.rstrip())
            except RncrfError as error:
                raise source.refusal(f"line {number}", str(error)) from error
            yield row


def _row(place: str, line: str) -> Row:
    words, separator, triplets = line.removesuffix(PREDICTED).rpartition(SEPARATOR)
    text, tokens = spaced(words.split())
    try:
        said = [
            Said(_end(tokens, aspect, ASPECT), _end(tokens, opinion, OPINION), None, str(polarity))
            for aspect, opinion, polarity in json.loads(
                triplets.translate(_AS_JSON) if separator else ""
            )
        ]
    except (ValueError, TypeError, LookupError, RecursionError):
        raise RncrfError(
            f"expected the words, {SEPARATOR} and triplets such as [([1], [3, 4], 'POS')], "
            f"but found {quoted(triplets)}"
        ) from None
    marks: list[Mark] = []
    ties = []
    for aspect, opinion, _, polarity, _ in said:
        if isinstance(aspect, Mark) and isinstance(opinion, Mark):
            marks += aspect, opinion
            ties.append(RawLink(aspect[:2], opinion[:2], polarity))
    # Links are quicker to make than quads, and say as much where no end is implicit.
    predicted = line.endswith(PREDICTED)
    annotation = RawLabels(marks, ties, LABELS, predicted)
    if not ties or len({tie[:2] for tie in ties}) < len(said):
        annotation = RawLabels((), (), LABELS, predicted, said, ("links", "polarities"))
    return Row(place, text, None, {ANYONE: annotation}, tokens)


def _end(tokens: Sequence[Token], indices: list[int], name: str) -> Mark | None:
    """Return the words from the first index to the last: some copies list only those two."""
    first, last = min(indices), max(indices)
    return None if first == last == -1 else over_tokens(tokens, first, last, name)


def write(sentence: Sentence, number: int, target: Target) -> str:
    labels, report, place = sentence.labels, target.report, place_of(sentence, number)
    if "links" not in labels.parts:
        report.warn(UNLINKED_SENTENCES, place)
        return ""
    quads = labels.quads
    warn_of_spans_in_no_quad(sentence, quads, number, target)
    words, ranged = word_ranges(sentence, quads, number, target)
    triplets = {}
    for quad, aspect, opinion in ranged:
        sign = _SIGNS.get(quad.polarity)
        report.warn(MADE_NEUTRAL, place, sign is None)
        triplets[aspect, opinion, sign] = list(aspect or [-1]), list(opinion or [-1]), sign or "NEU"
    mark = PREDICTED if target.options.predicted else ""
    return f"{' '.join(words)}{SEPARATOR}{list(triplets.values())}{mark}\n"


def word_ranges(
    sentence: Sentence, quads: Sequence[Quad], number: int, target: Target
) -> tuple[list[str], list[tuple[Quad, range | None, range | None]]]:
    """Return the words, and each quad with the words at its ends."""
    tokens, words = spaceless_tokens(sentence)
    ranges = token_ranges(tokens, target.tags(sentence, tokens, number), sentence.labels.spans)
    ranged = [
        (
            quad,
            ranges[quad.aspect] if quad.aspect else None,
            ranges[quad.opinion] if quad.opinion else None,
        )
        for quad in quads
        if all(end is None or end in ranges for end in quad.ends)
    ]
    target.report.warn(WORDLESS_QUADS, place_of(sentence, number), len(quads) - len(ranged))
    return words, ranged
