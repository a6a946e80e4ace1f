"""ASTE triplets: `words####[([aspect indices], [opinion indices], 'POS')]`."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.rows.raw import (
    ANYONE,
    RawLabels,
    RawLink,
    RawQuad,
    RawSpan,
    Row,
    over_tokens,
    spaced,
)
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
V1_TAGS: Final = re.compile(r"=(?:O|T+-\w+) *####\S+=(?:O|S+)(?!\S)")
"""Where the first version's tags for aspects end, and those for opinions begin."""
UNLINKED_SENTENCES: Final = "Sentences with no link between an opinion and an aspect were left out"
WORDLESS_QUADS: Final = "Quads whose span lost its only token to another span were left out"
MADE_NEUTRAL: Final = "Links with no polarity were written as NEU"
IMPLICIT_TRIPLETS: Final = "Triplets with an implicit end were left out, since loaders misread them"
NO_TUPLES: Final = "Sentences with no triplet or quad were left out, since loaders fail on them"
CONFLICTING: Final = "Sentences with a conflicting polarity were left out, as the format has none"
HAS_SEPARATOR: Final = f"Sentences that hold {SEPARATOR} were left out, since loaders split at it"

PREDICTED: Final = " # predicted"
"""A Python comment, which the `eval` of ASTE's usual readers passes over."""
_AS_JSON: Final = str.maketrans("()'", '[]"')
_SIGNS: Final[dict[str | None, str]] = {"positive": "POS", "negative": "NEG", "neutral": "NEU"}


def read(source: InputFile) -> Iterator[Row]:
    for number, line in source.numbered_lines():
        if line := line.rstrip():
            yield _row(f"line {number}", line)


def split_line(line: str) -> tuple[str, str, dict[str, str]]:
    """Return the text, the labels, and any further fields, such as a domain, as columns."""
    pieces = line.removesuffix(PREDICTED).split(SEPARATOR)
    lists = [at for at, piece in enumerate(pieces) if at and piece.lstrip("# ").startswith("[")]
    if not lists:
        return pieces[0], SEPARATOR.join(pieces[1:]), {}
    at = lists[-1]
    # A text may end in # itself.
    labels = pieces[at].lstrip("#")
    text = SEPARATOR.join(pieces[:at]) + pieces[at].removesuffix(labels)
    further = enumerate(pieces[at + 1 :], start=3)
    return text, labels, {f"field {number}": field for number, field in further if field}


def _row(place: str, line: str) -> Row:
    words, triplets, columns = split_line(line)
    text, tokens = spaced(words.split())
    row = Row(place, text, None, {}, tokens, columns=columns)
    try:
        is_tagged = SEPARATOR in triplets and V1_TAGS.search(triplets)
        quads = (_tagged_quads if is_tagged else _quads)(triplets, tokens)
    except RncrfError as error:
        row.fault, quads = error, []
    row.annotations = {ANYONE: _raw_labels(quads, line.endswith(PREDICTED))}
    return row


def _quads(triplets: str, tokens: Sequence[Token]) -> list[RawQuad]:
    try:
        return [
            RawQuad(_end(tokens, aspect, ASPECT), _end(tokens, opinion, OPINION), None, str(sign))
            for aspect, opinion, sign in json.loads(triplets.translate(_AS_JSON))
        ]
    except (ValueError, TypeError, LookupError, RecursionError):
        raise RncrfError(
            f"expected the words, {SEPARATOR} and triplets such as [([1], [3, 4], 'POS')], "
            f"but found {quoted(triplets)}"
        ) from None


def _tagged_quads(tagged: str, tokens: Sequence[Token]) -> list[RawQuad]:
    """Read the first version's tags, where `TT-NEG` and `SS` are the second aspect and opinion."""
    targets, _, opinions = tagged.partition(SEPARATOR)
    opinions_of: dict[int, list[RawSpan | None]] = {}
    for tag, span in _tag_runs(opinions, tokens, OPINION):
        opinions_of.setdefault(len(tag), []).append(span)
    quads = []
    for tag, aspect in _tag_runs(targets, tokens, ASPECT):
        letters, _, polarity = tag.partition("-")
        partners = opinions_of.get(len(letters), [None])
        quads += [RawQuad(aspect, opinion, None, polarity) for opinion in partners]
    return quads


def _tag_runs(tagged: str, tokens: Sequence[Token], name: str) -> Iterator[tuple[str, RawSpan]]:
    tags = [word.rpartition("=")[2] for word in tagged.split()]
    if len(tags) != len(tokens):
        raise RncrfError(f"there are {len(tags)} tags for {len(tokens)} words")
    for tag, run in groupby(range(len(tags)), tags.__getitem__):
        indices = list(run)
        if tag != "O":
            yield tag, over_tokens(tokens, indices[0], indices[-1], name)


def _raw_labels(quads: Sequence[RawQuad], predicted: bool) -> RawLabels:
    spans: list[RawSpan] = []
    links = []
    for aspect, opinion, _, polarity, _ in quads:
        if isinstance(aspect, RawSpan) and isinstance(opinion, RawSpan):
            spans += aspect, opinion
            links.append(RawLink(aspect[:2], opinion[:2], polarity))
    # Links are quicker to make than quads, and say as much where no end is implicit.
    if links and len({link[:2] for link in links}) == len(quads):
        return RawLabels(spans, links, LABELS, predicted)
    return RawLabels((), (), LABELS, predicted, quads, ("links", "polarities"))


def _end(tokens: Sequence[Token], indices: list[int], name: str) -> RawSpan | None:
    """Return the words from the first index to the last: some copies list only those two.

    DMASTE gives an implicit end as -1.
    """
    first, last = min(indices), max(indices)
    return None if first == last == -1 else over_tokens(tokens, first, last, name)


def write(sentence: Sentence, number: int, target: Target) -> str:
    """Write only what the usual loaders take: they read -1 as the last word."""
    labels, report, place = sentence.labels, target.report, place_of(sentence, number)
    if "links" not in labels.parts:
        report.warn(UNLINKED_SENTENCES, place)
        return ""
    if has_conflict(sentence, number, target):
        return ""
    warn_of_spans_in_no_quad(sentence, labels.quads, number, target)
    words, ranged = word_ranges(sentence, labels.quads, number, target)
    triplets = {}
    for quad, aspect, opinion in ranged:
        if aspect and opinion:
            sign = _SIGNS.get(quad.polarity)
            report.warn(MADE_NEUTRAL, place, sign is None)
            triplets[aspect, opinion, sign] = list(aspect), list(opinion), sign or "NEU"
        else:
            report.warn(IMPLICIT_TRIPLETS, place)
    return line_of_tuples(words, list(triplets.values()), place, target)


def has_conflict(sentence: Sentence, number: int, target: Target) -> bool:
    """Count such a sentence as left out: with only its other tuples, it would be wrong as gold."""
    found = any(quad.polarity == "conflict" for quad in sentence.labels.quads)
    target.report.warn(CONFLICTING, place_of(sentence, number), found)
    return found


def line_of_tuples(
    words: Sequence[str], tuples: Sequence[object], place: str, target: Target
) -> str:
    """Return the line, or nothing where the usual loaders would fail on it."""
    text, written = " ".join(words), str(tuples)
    if not tuples or SEPARATOR in text or SEPARATOR in written:
        target.report.warn(HAS_SEPARATOR if tuples else NO_TUPLES, place)
        return ""
    gap = " " if text.endswith("#") else ""
    ending = PREDICTED if target.options.predicted else ""
    return f"{text}{gap}{SEPARATOR}{written}{ending}\n"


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
