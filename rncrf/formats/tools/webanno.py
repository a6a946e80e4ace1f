"""WebAnno TSV 3, as INCEpTION exports it: span layers and the relations between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final, NamedTuple

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.roles import usual_role
from rncrf.formats.rows.label_names import known_polarity, usual_meaning
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawLink, RawSpan, Row
from rncrf.formats.tools.documents import with_detail

HEADER: Final = "#FORMAT=WebAnno TSV"
ACROSS_SENTENCES: Final = "Spans that run over two sentences were cut at their end"

_TOKEN: Final = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,9})-(\d{1,9})\t[^\t]*((?:\t.*)?)")
_ENTRY: Final = re.compile(r"((?:\\.|[^\\|\[])++)(?:\[(\d+)(?:_(\d+))?\])?")
_ESCAPES: Final = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_LINGUISTIC: Final = re.compile(
    r"\.api\.(?:lexmorph|segmentation|syntax|coref|semantics|transform)\."
)


class _Layer(NamedTuple):
    kind: str
    name: str
    features: list[str]
    column: int


def read(source: InputFile) -> Iterator[Row]:
    layers: list[_Layer] = []
    width = 0
    seen: set[tuple[str, str]] = set()
    for blank, group in groupby(source.numbered_lines(), lambda line: not line[1].strip()):
        texts, tokens, id = [], [], None
        lines = [] if blank else list(group)
        for number, line in lines:
            if line.startswith(HEADER) and not line.startswith(f"{HEADER} 3"):
                raise source.refusal(None, "only version 3 of WebAnno TSV can be read")
            if line.startswith("#T_"):
                name, *features = line[6:].strip().split("|")
                layer = _Layer(line[3:5], name, [*filter(None, features)], width)
                width += max(len(layer.features), 1)
                if layer.kind == "CH" or _LINGUISTIC.search(name):
                    source.report.warn("Layers were left out", quoted(name.rpartition(".")[2]))
                else:
                    layers.append(layer)
            elif line.startswith("#Text="):
                texts.append(_unescaped(line.removeprefix("#Text=")))
            elif line.startswith("#Sentence.id="):
                id = line.partition("=")[2]
            elif match := _TOKEN.fullmatch(line):
                tokens.append(match)
            elif not line.startswith("#"):
                cause = f"expected a token such as 1-2, 4-8 and soup, but found {quoted(line)}"
                raise source.refusal(f"line {number}", cause)
        if tokens:
            row = Row(f"line {lines[0][0]}", "\n".join(texts), id)
            with source.at(row.place):
                row.annotations = {ANYONE: _annotation(row, tokens, layers, seen, source)}
            yield row


def _annotation(
    row: Row,
    tokens: Sequence[re.Match[str]],
    layers: Sequence[_Layer],
    seen: set[tuple[str, str]],
    source: InputFile,
) -> RawLabels:
    # Offsets count UTF-16 units from the start of the document.
    indices = [at for at, letter in enumerate(row.text) for _ in range(1 + (letter > "\uffff"))]
    indices.append(len(row.text))
    base = int(tokens[0][2]) - (len(row.text) - len(row.text.lstrip()))
    spans: dict[tuple[str, str], RawSpan] = {}
    relations = []
    for token in tokens:
        start, end = int(token[2]) - base, int(token[3]) - base
        if not 0 <= start <= end < len(indices):
            raise RncrfError(f"the token {token[1]} lies outside the sentence's #Text")
        cells = token[4].split("\t")[1:]
        for layer in layers:
            own = cells[layer.column : layer.column + max(len(layer.features), 1)]
            columns = [_ENTRY.findall(cell) if cell != "_" else [] for cell in own]
            for entries in zip(*(column for column in columns if column), strict=False):
                values = [_unescaped(value) for value, _, _ in entries]
                if layer.kind == "RL":
                    governor, (one, other) = values[-1], entries[-1][1:]
                    base_layer = layer.features[-1].removeprefix("BT_")
                    ends = [(one, governor), (other, token[1])]
                    keys = [(base_layer, id if id.strip("0") else at) for id, at in ends]
                    relations.append((keys, next(filter(None, map(known_polarity, values)), None)))
                    continue
                key = layer.name, entries[0][1] or token[1]
                if key in spans:
                    spans[key] = spans[key]._replace(end=indices[end])
                elif key in seen:
                    source.report.warn(ACROSS_SENTENCES, row.place)
                else:
                    features = [
                        f for f, column in zip(layer.features, columns, strict=False) if column
                    ]
                    given = dict(zip(features, values, strict=False))
                    spans[key] = _span(indices[start], indices[end], layer, given, row, source)
    seen.clear()
    seen.update(spans)
    links = []
    for keys, polarity in relations:
        first, second = (spans[key][:2] if key in spans else (0, 0) for key in keys)
        links.append(RawLink(first, second, polarity))
    return RawLabels(list(spans.values()), links)


def _span(
    start: int, end: int, layer: _Layer, given: dict[str, str], row: Row, source: InputFile
) -> RawSpan:
    """The label is the layer's name if that is a usual one, or else its first other feature."""
    given = {feature: value for feature, value in given.items() if value != "*"}
    name = layer.name.rpartition(".")[2]
    if not usual_meaning(name):
        roles = {
            f: source.options.fields.get(f) or usual_role(f) for f in given if f != "identifier"
        }
        plain = [feature for feature, role in roles.items() if role in (None, "label")]
        name = given.pop(plain[0]) if plain else name
    span = RawSpan(start, end, name)
    for feature, value in given.items():
        span = with_detail(span, feature, value, row.place, source)
    return span


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)
