"""Datasets that put labels on a sentence's line: word=TAG, PyABSA's `$T$`, and Hu and Liu's."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Final

from rncrf.formats.aste import SEPARATOR
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.reading import record_rows
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawQuad, RawSpan, Row, without_repeats
from rncrf.text.labels import ASPECT

PLACEHOLDER: Final = "$T$"
HU_LIU_LINE: Final = re.compile(r"(?:[^#]*\[[+-]\d?\][^#]*)?##(?!#)")
HU_LIU_TITLES: Final = "Reviews' titles and notes, which have no labels, were left out"
HU_LIU_STRENGTHS: Final = "Strengths such as [+2] were read as positive or negative"

_SIGNS: Final = {
    "+": "positive",
    "-": "negative",
    "1": "positive",
    "0": "neutral",
    "-1": "negative",
}
_FEATURE: Final = re.compile(r"\s*([^\[{]*?)\s*(?:[\[{]([+-])?\d?[\]}].*)?", re.DOTALL)


def read_tagged_words(source: InputFile) -> Iterable[Row]:
    """Read `The soup####The=O soup=T-NEG`, as Li et al.'s end-to-end datasets have it."""
    return record_rows(_tagged_records(source), source)


def _tagged_records(source: InputFile) -> Iterator[tuple[str, Record]]:
    for number, line in source.numbered_lines():
        if line.strip():
            pairs = [word.rpartition("=") for word in line.rpartition(SEPARATOR)[2].split()]
            if not pairs or not all(word for word, _, _ in pairs):
                cause = f"expected words with tags, such as soup=T-NEG, but found {quoted(line)}"
                raise source.refusal(f"line {number}", cause)
            words, _, tags = zip(*pairs, strict=True)
            yield f"line {number}", {"tokens": list(words), "tags": list(tags)}


def read_placeholders(source: InputFile) -> Iterable[Row]:
    """Read groups of three lines: a sentence with `$T$`, the aspect, and its polarity."""
    return without_repeats(_placeholder_rows(source))


def _placeholder_rows(source: InputFile) -> Iterator[Row]:
    # Some files number the polarities -1, 0 and 1, and others 0, 1 and 2.
    is_signed = any(line.strip() == "-1" for line in source.lines())
    lines = (line for line in source.numbered_lines() if line[1].strip())
    while group := list(islice(lines, 3)):
        place, sentence = f"line {group[0][0]}", group[0][1]
        if len(group) < 3 or PLACEHOLDER not in sentence:
            cause = f"expected a sentence with {PLACEHOLDER}, then its aspect, then a polarity"
            raise source.refusal(place, f"{cause}, but found {quoted(sentence)}")
        aspect, polarity = group[1][1].strip(), group[2][1].strip()
        if is_signed and polarity not in source.options.label_names:
            polarity = _SIGNS.get(polarity, polarity)
        text, *pieces = sentence.strip().split(PLACEHOLDER)
        spans = []
        for piece in pieces:
            spans.append(RawSpan(len(text), len(text) + len(aspect), ASPECT, polarity))
            text += aspect + piece
        yield Row(place, text, None, {ANYONE: RawLabels(spans, covers=[ASPECT])})


def read_hu_liu(source: InputFile) -> Iterator[Row]:
    """Read `lid[-2], handle[+1]##the lid rattles`."""
    for number, line in source.numbered_lines():
        place = f"line {number}"
        features, separator, text = line.partition("##")
        if not separator or line.startswith(("[t]", "*")):
            source.report.warn(HU_LIU_TITLES, place, bool(line.strip()))
            continue
        found = [_FEATURE.fullmatch(feature) for feature in features.split(",")]
        quads = [RawQuad(one[1], polarity=_SIGNS.get(one[2])) for one in found if one and one[1]]
        source.report.warn(HU_LIU_STRENGTHS, count=len(quads))
        annotation = RawLabels((), covers=[ASPECT], quads=quads, parts=["polarities"])
        yield Row(place, text, None, {ANYONE: annotation})
