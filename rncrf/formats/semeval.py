"""SemEval XML: the 2014 and 2015/16 schemas in, and the 2014 schema with opinion terms out."""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import Final
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers import expat

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from rncrf.errors import RncrfError
from rncrf.formats.base import fields
from rncrf.formats.base.rows import ANYONE, Mark, RawLabels, RawLink, Row, id_or_stand_in, own_id
from rncrf.formats.base.source import ENCODING, UTF_8, InputFile
from rncrf.formats.base.target import Target, covered, place_of
from rncrf.formats.jsonl import columns_json
from rncrf.sentences import Sentence
from rncrf.spans import ASPECT, OPINION, Extent, Label, Link, Span

HEADER: Final = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<sentences>\n'
FOOTER: Final = "</sentences>\n"
CATEGORIES: Final = "categories"
"""The column that keeps a sentence's aspect categories, as `food=positive; price=negative`."""
NOT_XML: Final = "Control characters, which XML cannot hold, were written as U+FFFD"

_ELEMENTS: Final[dict[Label, str]] = {ASPECT: "aspectTerm", OPINION: "opinionTerm"}
_CATEGORY_LIST: Final = re.compile(r"[^=;]+=\w*(?:; [^=;]+=\w*)*")
_ILLEGAL: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPECIAL: Final = re.compile(r'[&<>"\t\n\r]')
_ESCAPES: Final = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def read(source: InputFile) -> Iterator[Row]:
    parents: list[Element] = []
    review_id, position, count, in_sentence = None, 0, 0, False
    for event, element in _events(source):
        element.tag = tag = element.tag.rpartition("}")[2]
        if event == "start":
            parents.append(element)
            in_sentence = in_sentence or tag == "sentence"
            if tag == "Review":
                review_id, position = element.get("rid") or element.get("id"), 0
            continue
        parents.pop()
        if tag == "sentence":
            count, in_sentence = count + 1, False
            id = own_id(element.get("id"))
            place = f"sentence {count}" if id is None else f"sentence id {id}"
            try:
                row = _row(place, id, element)
            except RncrfError as error:
                raise source.refusal(place, str(error)) from error
            if review_id is not None:
                row.review_id, row.position, position = review_id, position, position + 1
            yield row
        elif tag == "Review":
            review_id = None
        if parents and not in_sentence:
            parents[-1].clear()
    if not count:
        raise source.refusal(None, "this is not SemEval XML: it has no <sentence> element")


def _events(source: InputFile) -> Iterator[tuple[str, Element]]:
    try:
        encoding = codecs.lookup(source.options.encoding).name
        # Unless the user names an encoding, XML declares its own.
        parser = DefusedXMLParser(
            target=TreeBuilder(), encoding=None if encoding.startswith(UTF_8) else encoding
        )
        with source.open() as file:
            yield from iterparse(file, ("start", "end"), parser)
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


def _row(place: str, id: str | None, sentence: Element) -> Row:
    text = sentence.find("text")
    if text is None:
        raise RncrfError("the sentence has no <text> element")
    marks, ties = [], []
    categories: dict[str, None] = {}
    for element in sentence.iter():
        tag, given = element.tag, element.attrib
        if tag == "aspectTerm":
            marks.append(_mark(given, "term", ASPECT))
        elif tag == "opinionTerm":
            marks.append(_mark(given, "term", OPINION))
        elif tag == "Opinion" and given.get("target", "") not in ("NULL", ""):
            marks.append(_mark(given, "target", ASPECT))
        elif tag == "pair":
            ties.append(
                RawLink(
                    _extent(given, "aspectFrom", "aspectTo"),
                    _extent(given, "opinionFrom", "opinionTo"),
                    given.get("polarity"),
                )
            )
        if "category" in given:
            categories[f"{given['category']}={given.get('polarity', '')}"] = None
    columns = fields.decoded_columns(sentence.get("columns"))
    if categories:
        columns[CATEGORIES] = "; ".join(categories)
    covers = sentence.get("covers")
    # SemEval's implicit aspects have no words to mark.
    marks = [mark for mark in marks if mark.term != "NULL" or mark.start != mark.end]
    annotation = RawLabels(
        marks, ties, None if covers is None else covers.split(), sentence.get("predicted") == "true"
    )
    return Row(
        place,
        "".join(text.itertext()),
        id,
        {ANYONE: annotation},
        review_id=sentence.get("review"),
        position=fields.optional_number(sentence.get("position"), "position"),
        columns=columns,
    )


def _mark(given: Mapping[str, str], term: str, label: Label) -> Mark:
    # A term with no offsets is found in the text, like one whose offsets are wrong.
    has_offsets = given.get("from") or given.get("to") or term not in given
    start, end = _extent(given, "from", "to") if has_offsets else (0, 0)
    confidence = fields.confidence(given.get("confidence"))
    return Mark(start, end, label, given.get("polarity"), confidence, given.get(term))


def _extent(given: Mapping[str, str], start: str, end: str) -> Extent:
    return fields.whole_number(given.get(start), start), fields.whole_number(given.get(end), end)


def write(sentence: Sentence, number: int, target: Target) -> str:
    labels, text = sentence.labels, sentence.text
    columns = dict(sentence.columns)
    has_categories = _CATEGORY_LIST.fullmatch(columns.get(CATEGORIES, ""))
    categories = columns.pop(CATEGORIES).split("; ") if has_categories else []
    opening = (
        _attribute("id", id_or_stand_in(sentence.id, number))
        + f' covers="{" ".join(covered(labels))}"'
        + _attribute("review", sentence.review_id)
        + _attribute("position", sentence.position)
        + _attribute("columns", columns_json(columns) if columns else None)
        + _attribute("predicted", "true" if target.options.predicted else None)
    )
    parts = [f"    <sentence{opening}>\n        <text>{_escaped(text)}</text>\n"]
    for label, element in _ELEMENTS.items():
        terms = [_term(text, span) for span in labels.spans if span.label == label]
        parts.append(_group(f"{element}s", element, terms))
    parts.append(_group("pairs", "pair", [_pair(link) for link in labels.links]))
    parts.append(_group("aspectCategories", "aspectCategory", [*map(_category, categories)]))
    written, replaced = _ILLEGAL.subn("\ufffd", "".join(parts))
    if replaced:
        target.report.warn(NOT_XML, place_of(sentence, number), replaced)
    return written + "    </sentence>\n"


def _group(name: str, element: str, attributes: list[str]) -> str:
    if not attributes:
        return ""
    children = "".join([f"            <{element}{each}/>\n" for each in attributes])
    return f"        <{name}>\n{children}        </{name}>\n"


def _term(text: str, span: Span) -> str:
    polarity = f' polarity="{span.polarity}"' if span.polarity else ""
    confidence = "" if span.confidence is None else f' confidence="{span.confidence:.4f}"'
    term = _escaped(text[span.start : span.end])
    return f' term="{term}"{polarity} from="{span.start}" to="{span.end}"{confidence}'


def _pair(link: Link) -> str:
    return (
        f' aspectFrom="{link.aspect[0]}" aspectTo="{link.aspect[1]}"'
        f' opinionFrom="{link.opinion[0]}" opinionTo="{link.opinion[1]}"'
        + _attribute("polarity", link.polarity)
    )


def _category(entry: str) -> str:
    category, _, polarity = entry.partition("=")
    return _attribute("category", category) + _attribute("polarity", polarity or None)


def _attribute(name: str, value: object) -> str:
    return "" if value is None else f' {name}="{_escaped(str(value))}"'


def _escaped(text: str) -> str:
    # A parser would turn a literal CR LF into LF, and shift every offset after it.
    return _SPECIAL.sub(_entity, text)


def _entity(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"&#{ord(match[0])};"
