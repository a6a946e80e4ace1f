"""Reading the 2014 and 2015/16 schemas, with our own additions and those of OATS."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO, Final
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers import expat

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from rncrf.errors import RncrfError
from rncrf.formats.files.limits import RECORD_CHARACTERS
from rncrf.formats.files.source import ENCODING, UTF_8, InputFile, quoted
from rncrf.formats.rows import fields
from rncrf.formats.rows.anchoring import spells
from rncrf.formats.rows.raw import (
    ANYONE,
    CATEGORIES,
    UNPLACED,
    RawLabels,
    RawLink,
    RawQuad,
    RawSpan,
    Row,
    own_id,
)
from rncrf.text.labels import ASPECT, LABELS, OPINION, PARTS, Extent, Label, Part

NULL: Final = "NULL"
PREDICTED_COMMENT: Final = " predicted "
REVIEW_LEVEL: Final = "Categories given to a whole review, and to no sentence, were left out"

_OPINION_PHRASE: Final = "opinion_phrase"
_KNOWN_ATTRIBUTES: Final = frozenset(
    {"category", "polarity", "target", "from", "to", "target_from", "target_to"}
    | {_OPINION_PHRASE, "opinion_phrase_from", "opinion_phrase_to", "opinionFrom", "opinionTo"}
)


def read(source: InputFile) -> Iterator[Row]:
    parents: list[Element] = []
    review_id, position, count, in_sentence = None, 0, 0, False
    looked_for: set[Part] = set()
    for event, element in _events(source):
        element.tag = tag = element.tag.rpartition("}")[2]
        if event == "start":
            parents.append(element)
            in_sentence = in_sentence or tag == "sentence"
            if tag == "Review":
                review_id, position = own_id(element.get("rid") or element.get("id")), 0
                looked_for.update(("polarities", "categories"))
            continue
        parents.pop()
        if tag == "sentence":
            count, in_sentence = count + 1, False
            id = own_id(element.get("id") or element.get("sid"))
            place = f"sentence {count}" if id is None else f"sentence id {id}"
            try:
                row = _row(place, id, element, looked_for, source)
            except RncrfError as error:
                raise source.refusal(place, str(error)) from error
            if review_id is not None:
                row.review_id, row.position, position = review_id, position, position + 1
            yield row
        elif tag == "Review":
            review_id = None
        elif tag == "Opinion" and not in_sentence:
            source.report.warn(REVIEW_LEVEL, f"review {review_id}")
        if parents and not in_sentence:
            parents[-1].clear()
    if not count:
        raise source.refusal(None, "this is not SemEval XML: it has no <sentence> element")


class _Builder(TreeBuilder):
    """Turns our comment on a predicted sentence into the attribute that the 2014 format has."""

    _opened: Element | None = None

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self._opened = super().start(tag, attributes)
        return self._opened

    def comment(self, text: str | None, /) -> Any:
        if text == PREDICTED_COMMENT and self._opened is not None:
            self._opened.set("predicted", "true")


class _Rationed:
    """Gives the parser only so many bytes for one sentence, since it holds them all in memory."""

    def __init__(self, file: BinaryIO, source: InputFile) -> None:
        self.left = RECORD_CHARACTERS
        self._file, self._source, self._line = file, source, 1

    def read(self, size: int) -> bytes:
        if self.left < 0:
            cause = f"an element is over the limit of {RECORD_CHARACTERS:,} bytes"
            raise self._source.refusal(f"line {self._line}", cause)
        piece = self._file.read(size)
        self.left -= len(piece)
        self._line += piece.count(b"\n")
        return piece


def _events(source: InputFile) -> Iterator[tuple[str, Element]]:
    try:
        encoding = codecs.lookup(source.options.encoding).name
        # Unless the user names an encoding, XML declares its own.
        parser = DefusedXMLParser(
            target=_Builder(), encoding=None if encoding.startswith(UTF_8) else encoding
        )
        with source.open() as file:
            rationed = _Rationed(file, source)
            depth = 0
            for event, element in iterparse(rationed, ("start", "end"), parser):
                if element.tag.endswith("sentence"):
                    depth += 1 if event == "start" else -1
                if not depth:
                    rationed.left = RECORD_CHARACTERS
                yield event, element
    except DefusedXmlException as error:
        cause = "it declares XML entities, and the limit is none. Remove the <!ENTITY> declarations"
        raise source.refusal(None, cause) from error
    except ParseError as error:
        line, column = error.position
        cause = f"this is not well-formed XML ({expat.ErrorString(error.code)})"
        remedy = None
        if error.code == expat.errors.codes[expat.errors.XML_ERROR_INVALID_TOKEN]:
            cause, remedy = (
                f"{cause}. Write & as &amp; and < as &lt;. Or is it not UTF-8?",
                ENCODING,
            )
        raise source.refusal(f"line {line}, column {column + 1}", cause, remedy) from error
    except (LookupError, ValueError) as error:
        raise source.refusal(None, f"its encoding cannot be read ({error})", ENCODING) from error


def _row(
    place: str, id: str | None, sentence: Element, looked_for: set[Part], source: InputFile
) -> Row:
    """`looked_for` holds the parts that the file has shown so far."""
    found = sentence.find("text")
    if found is None:
        raise RncrfError("the sentence has no <text> element")
    text, stated = "".join(found.itertext()), sentence.get("covers")
    spans, links, quads = [], [], []
    categories: dict[str, None] = {}
    for element in sentence.iter():
        tag, given = element.tag, element.attrib
        if tag == "aspectTerm":
            spans.append(_span(given, ASPECT))
        elif tag == "opinionTerm":
            spans.append(_span(given, OPINION))
        elif tag == "Opinion":
            if "target" in given:
                quads.append(_quad(text, given))
            if _OPINION_PHRASE in given:
                looked_for.add("links")
            for name in sorted(given.keys() - _KNOWN_ATTRIBUTES):
                source.report.warn(f"Labels have {quoted(name)}, which was left out", place)
        elif tag == "pair":
            links.append(
                RawLink(
                    _extent(given, "aspectFrom", "aspectTo"),
                    _extent(given, "opinionFrom", "opinionTo"),
                    given.get("polarity"),
                )
            )
        elif given and element is not sentence and tag not in ("aspectCategory", "text"):
            source.report.warn(f"Elements called {quoted(tag)} were not read", place)
        if "category" in given and (stated is None or tag != "Opinion"):
            categories[f"{given['category']}={given.get('polarity', '')}"] = None
    columns = fields.decoded_columns(sentence.get("columns"))
    if categories:
        columns[CATEGORIES] = "; ".join(categories)
    # SemEval's implicit aspects have no words to mark.
    spans = [span for span in spans if span.term != NULL or span.start != span.end]
    covers: Sequence[str] | None = LABELS if "links" in looked_for else None
    parts = [*looked_for]
    if stated is not None:
        covers = stated.split()
        parts = [part for part in PARTS if part in sentence.get("parts", "")]
    predicted = fields.means_predicted(sentence.get("predicted"))
    return Row(
        place,
        text,
        id,
        {ANYONE: RawLabels(spans, links, covers, predicted, quads, parts)},
        review_id=sentence.get("review"),
        position=fields.optional_number(sentence.get("position"), "position"),
        columns=columns,
    )


def _quad(text: str, given: Mapping[str, str]) -> RawQuad:
    def end(name: str, label: Label, start: str, stop: str) -> RawSpan | None:
        term = given.get(name, "")
        if is_oats := f"{name}_from" in given:
            start, stop = f"{name}_from", f"{name}_to"
        if term in (NULL, ""):
            return None
        if not (given.get(start) or given.get(stop)):
            return RawSpan(UNPLACED, UNPLACED, label, term=term)
        first, last = _extent(given, start, stop)
        # OATS counts the last character in.
        return RawSpan(
            first, last + (is_oats and not spells(text[first:last], term)), label, term=term
        )

    aspect = end("target", ASPECT, "from", "to")
    opinion = end(_OPINION_PHRASE, OPINION, "opinionFrom", "opinionTo")
    return RawQuad(aspect, opinion, given.get("category"), given.get("polarity"))


def _span(given: Mapping[str, str], label: Label) -> RawSpan:
    # A term with no offsets is found in the text, like one whose offsets are wrong.
    has_offsets = given.get("from") or given.get("to") or "term" not in given
    start, end = _extent(given, "from", "to") if has_offsets else (0, 0)
    confidence = fields.confidence(given.get("confidence"))
    polarity = None if given.get("polarityOf") == "links" else given.get("polarity")
    return RawSpan(start, end, label, polarity, confidence, given.get("term"))


def _extent(given: Mapping[str, str], start: str, end: str) -> Extent:
    return fields.whole_number(given.get(start), start), fields.whole_number(given.get(end), end)
