"""Writing the 2014 schema with our additions, and the 2015/16 schema as it was published."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Final

from rncrf.formats.jsonl import columns_json
from rncrf.formats.rows.raw import CATEGORIES, id_or_placeholder
from rncrf.formats.semeval.reading import NULL, PREDICTED_COMMENT
from rncrf.formats.target import Target, covered, place_of, says_more_than_links
from rncrf.text.labels import ASPECT, OPINION, PARTS, Label, Labels, Link, Quad, Span, combined
from rncrf.text.sentences import Sentence

DECLARATION: Final = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
HEADER: Final = f"{DECLARATION}<sentences>\n"
FOOTER: Final = "</sentences>\n"
NOT_XML: Final = "Control characters, which XML cannot hold, were written as U+FFFD"
NO_OPINIONS: Final = "Opinion terms were left out, since SemEval-2016 has none"
NO_CATEGORY: Final = "Targets with no category were written with an empty one"

_ELEMENTS: Final[dict[Label, str]] = {ASPECT: "aspectTerm", OPINION: "opinionTerm"}
_CATEGORY_LIST: Final = re.compile(r"[^=;]+=\w*(?:; [^=;]+=\w*)*")
_ILLEGAL: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPECIAL: Final = re.compile(r'[&<>"\t\n\r]')
_ESCAPES: Final = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def write(sentence: Sentence, number: int, target: Target) -> str:
    labels, text = sentence.labels, sentence.text
    columns = dict(sentence.columns)
    has_categories = _CATEGORY_LIST.fullmatch(columns.get(CATEGORIES, ""))
    categories = columns.pop(CATEGORIES).split("; ") if has_categories else []
    has_quads = says_more_than_links(labels)
    opening = (
        _attribute("id", id_or_placeholder(sentence.id, number))
        + f' covers="{" ".join(covered(labels))}"'
        + _attribute(
            "parts", " ".join(p for p in PARTS if p in labels.parts) if has_quads else None
        )
        + _attribute("review", sentence.review_id)
        + _attribute("position", sentence.position)
        + _attribute("columns", columns_json(columns) if columns else None)
        + _attribute("predicted", "true" if target.options.predicted else None)
    )
    parts = [f"    <sentence{opening}>\n        <text>{_escaped(text)}</text>\n"]
    for label, element in _ELEMENTS.items():
        terms = [_term(text, span, labels) for span in labels.spans if span.label == label]
        parts.append(_group(f"{element}s", element, terms))
    parts.append(_group("pairs", "pair", [_pair(link) for link in labels.links]))
    parts.append(_group("aspectCategories", "aspectCategory", [*map(_category, categories)]))
    if has_quads:
        parts.append(_group("Opinions", "Opinion", [_opinion(text, quad) for quad in labels.quads]))
    return _legal("".join(parts), sentence, number, target) + "    </sentence>\n"


def write_2016(sentence: Sentence, number: int, target: Target) -> str:
    """Return the sentence with an `Opinion` for each target and category."""
    labels, place = sentence.labels, place_of(sentence, number)
    has_links = "links" in labels.parts
    quads = [quad for quad in labels.quads if quad.aspect or has_links or not quad.opinion]
    said = {quad.aspect for quad in quads}
    quads += [Quad(span.extent, None) for span in labels.of(ASPECT) if span.extent not in said]
    target.report.warn(NO_OPINIONS, place, len(labels.of(OPINION)))
    target.report.warn(NO_CATEGORY, place, sum(not quad.category for quad in quads))
    opinions = dict.fromkeys(_opinion(sentence.text, replace(quad, opinion=None)) for quad in quads)
    opening = _attribute("id", id_or_placeholder(sentence.id, number))
    # The schema allows no further attribute.
    comment = f"<!--{PREDICTED_COMMENT}-->" if target.options.predicted else ""
    written = (
        f"    <sentence{opening}>{comment}\n        <text>{_escaped(sentence.text)}</text>\n"
        f"{_group('Opinions', 'Opinion', [*opinions])}    </sentence>\n"
    )
    return _legal(written, sentence, number, target)


def in_reviews(written: Iterable[tuple[Sentence, str]]) -> Iterator[str]:
    """Put each run of one review's sentences inside a `Review`."""
    yield f"{DECLARATION}<Reviews>\n"
    numbered = enumerate(written, start=1)
    for id, same in groupby(numbered, lambda one: id_or_placeholder(one[1][0].review_id, one[0])):
        yield f"  <Review{_ILLEGAL.sub('', _attribute('rid', id))}>\n   <sentences>\n"
        yield from (text for _, (_, text) in same)
        yield "   </sentences>\n  </Review>\n"
    yield "</Reviews>\n"


def _legal(xml: str, sentence: Sentence, number: int, target: Target) -> str:
    written, replaced = _ILLEGAL.subn("\ufffd", xml)
    target.report.warn(NOT_XML, place_of(sentence, number), replaced)
    return written


def _group(name: str, element: str, attributes: list[str]) -> str:
    if not attributes:
        return ""
    children = "".join([f"            <{element}{each}/>\n" for each in attributes])
    return f"        <{name}>\n{children}        </{name}>\n"


def _opinion(text: str, quad: Quad) -> str:
    start, end = quad.aspect or (0, 0)
    attributes = (
        _attribute("target", text[start:end] or NULL)
        + _attribute("category", quad.category or "")
        + f' polarity="{quad.polarity or ""}" from="{start}" to="{end}"'
    )
    if quad.opinion:
        start, end = quad.opinion
        attributes += _attribute("opinion_phrase", text[start:end])
        attributes += f' opinionFrom="{start}" opinionTo="{end}"'
    return attributes


def _term(text: str, span: Span, labels: Labels) -> str:
    # The official scorer reads the attribute of every term, and itself writes "" for none.
    polarity = f' polarity="{span.polarity or ""}"'
    if labels.links and not span.polarity:
        extent = span.extent
        own = (link.polarity for link in labels.links if extent in (link.aspect, link.opinion))
        if of_links := combined(own):
            polarity = f' polarity="{of_links}" polarityOf="links"'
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
    return _attribute("category", category) + _attribute("polarity", polarity)


def _attribute(name: str, value: object) -> str:
    return "" if value is None else f' {name}="{_escaped(str(value))}"'


def _escaped(text: str) -> str:
    # A parser would turn a literal CR LF into LF, and shift every offset after it.
    return _SPECIAL.sub(_entity, text)


def _entity(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"&#{ord(match[0])};"
