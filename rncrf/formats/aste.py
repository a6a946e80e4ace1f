"""ASTE triplets: `words####[([aspect indices], [opinion indices], 'POS')]`."""

import json
from collections.abc import Iterator, Sequence
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.base.rows import ANYONE, Mark, RawLabels, RawLink, Row, spaced
from rncrf.formats.base.source import InputFile, quoted
from rncrf.formats.base.target import Target, place_of, spaceless_tokens, token_ranges
from rncrf.sentences import Sentence, Token
from rncrf.spans import ASPECT, LABELS, OPINION, Extent

SEPARATOR: Final = "####"
UNLINKED_SENTENCES: Final = "Sentences with no link between an opinion and an aspect were left out"
UNLINKED_SPANS: Final = "Spans with no link were left out"
MADE_NEUTRAL: Final = "Links with no polarity, or a conflicting one, were written as NEU"

_PREDICTED: Final = " # predicted"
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
    words, separator, triplets = line.removesuffix(_PREDICTED).rpartition(SEPARATOR)
    text, tokens = spaced(words.split())
    try:
        ties = [
            RawLink(_extent(tokens, aspect), _extent(tokens, opinion), str(polarity))
            for aspect, opinion, polarity in json.loads(
                triplets.translate(_AS_JSON) if separator else ""
            )
        ]
    except (ValueError, TypeError, LookupError, RecursionError):
        raise RncrfError(
            f"expected the words, {SEPARATOR} and triplets such as [([1], [3, 4], 'POS')], "
            f"but found {quoted(triplets)}"
        ) from None
    marks = [Mark(*tie.one, ASPECT) for tie in ties] + [Mark(*tie.other, OPINION) for tie in ties]
    annotation = RawLabels(marks, ties, LABELS, line.endswith(_PREDICTED))
    return Row(place, text, None, {ANYONE: annotation}, tokens)


def _extent(tokens: Sequence[Token], indices: list[int]) -> Extent:
    """Return the words from the first index to the last: some copies list only those two."""
    first, last = min(indices), max(indices)
    if first < 0 or last >= len(tokens):
        raise RncrfError(f"the indices {indices} do not fit a sentence of {len(tokens)} words")
    return tokens[first].start, tokens[last].end


def write(sentence: Sentence, number: int, target: Target) -> str:
    labels, report, place = sentence.labels, target.report, place_of(sentence, number)
    if not labels.links:
        report.warn(UNLINKED_SENTENCES, place)
        return ""
    tokens, words = spaceless_tokens(sentence)
    ranges = token_ranges(tokens, target.tags(sentence, tokens, number), labels.spans)
    polarities = {span.extent: span.polarity for span in labels.spans}
    triplets = []
    linked: set[Extent] = set()
    for link in labels.links:
        if link.aspect in ranges and link.opinion in ranges:
            sign = _SIGNS.get(link.polarity or polarities[link.opinion] or polarities[link.aspect])
            report.warn(MADE_NEUTRAL, place, sign is None)
            triplets.append((list(ranges[link.aspect]), list(ranges[link.opinion]), sign or "NEU"))
            linked.update((link.aspect, link.opinion))
    report.warn(UNLINKED_SPANS, place, len(labels.spans) - len(linked))
    mark = _PREDICTED if target.options.predicted else ""
    return f"{' '.join(words)}{SEPARATOR}{triplets}{mark}\n" if triplets else ""
