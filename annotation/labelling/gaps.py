"""What a sentence's labels lack, of all that its project asks for."""

from collections.abc import Collection
from typing import Literal

from rncrf.text.labels import BOTH, Labels, Part, spans_in
from rncrf.text.sentences import Sentence

Gap = Literal["no category", "no polarity", "unlinked"]


def gaps_in(labels: Labels, asked: Collection[Part]) -> set[Gap]:
    """Where links are asked for without polarities, a span may well stand alone."""
    in_a_row = spans_in(labels.quads)
    has_loose_span = any(span.identity not in in_a_row for span in labels.spans)
    has_rows = {"links", "polarities"}.issubset(asked)
    gaps: set[Gap] = set()
    links_not_sought = labels.spans and "links" not in labels.parts
    if "links" in asked and (links_not_sought or (has_rows and has_loose_span)):
        gaps.add("unlinked")
    if "polarities" in asked:
        lacking = not all(quad.polarity for quad in labels.quads)
        if lacking or (labels.spans and "polarities" not in labels.parts):
            gaps.add("no polarity")
    if "categories" in asked:
        lacking = not all(quad.category for quad in labels.quads)
        if lacking or (labels.spans and not labels.quads):
            gaps.add("no category")
    return gaps


def is_incomplete(labels: Labels, asked: Collection[Part]) -> bool:
    """Return whether work on the sentence was begun, and is not all there."""
    return bool(labels.covers) and (labels.covers != BOTH or bool(gaps_in(labels, asked)))


def cuts_a_word(sentence: Sentence) -> bool:
    """Return whether a span starts or ends inside a token, which tags cannot say."""
    edges = [edge for span in sentence.labels.spans for edge in span.extent]
    return any(token.start < edge < token.end for edge in edges for token in sentence.tokens)
