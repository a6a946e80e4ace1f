"""What a sentence says: people's labels where there are any, and a model's for the rest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Final, NamedTuple

import pandas as pd

from db.predictions.summaries import Tagged
from rncrf.formats.tables.quad_table import confidence_of
from rncrf.text.labels import ASPECT, BOTH, OPINION, Extent, Label, Labels, Quad, Span
from rncrf.text.languages import ENGLISH

SIGNS: Final = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)
NO_END: Final = -1
MODEL, BOTH_SOURCES, PEOPLE, DISPUTED = range(4)
"""Whose labels a sentence has."""

_NEGATED: Final = re.compile(
    r"(?:\b(?:not|never|no|hardly|without)|n['’]t)(?: (?!be |but |and |only )\w+){0,3} $"
)
_NEGATIONS: Final = {
    "de": "nicht|nie|kein\\w*",
    "es": "no|nunca|nada|ni|sin",
    "fr": "pas|jamais|sans",
    "it": "non|mai|senza",
    "nl": "niet|nooit|geen",
    "pt": "não|nunca|nada|sem",
}
_NEGATED_IN: Final = {
    language: re.compile(rf"\b({words})(?: (?!pero |aber |mais |mas? |maar )\w+){{0,2}} $")
    for language, words in _NEGATIONS.items()
}
_WISHED: Final = re.compile(r"\b(?:could|should|would|wish|needs?)(?: \w+){0,4} $")
_LOOKED_BACK: Final = 50
_SENTENCE_TYPES: Final = {
    **dict.fromkeys(("key", "import_id", "row_id"), "int64"),
    "source": "int8",
    "is_waiting": "bool",
}
_MENTION_TYPES: Final = {
    "key": "int64",
    **dict.fromkeys(("aspect_start", "aspect_end", "opinion_start", "opinion_end"), "int32"),
    **dict.fromkeys(("term", "opinion", "category", "polarity"), "str"),
    "sign": "int8",
    "confidence": "float32",
    "predicted": "bool",
}

Weighed = tuple[Quad, float | None]
"""A quad and a model's confidence in its least sure part."""


class Mention(NamedTuple):
    quad: Quad
    confidence: float | None
    predicted: bool
    """Whether any part of it is a model's."""


def is_complete(labels: Labels) -> bool:
    """Return whether people have said all that a summary needs."""
    return labels.covers == BOTH and ({"links", "polarities"} <= labels.parts or not labels.spans)


def spans_of(labels: Labels, prediction: Labels) -> list[Span]:
    added = (span for span in prediction.spans if span.label not in labels.covers)
    return [*labels.spans, *(one for one in added if not any(map(one.overlaps, labels.spans)))]


def mentions_of(labels: Labels, prediction: Labels) -> list[Mention]:
    """The prediction may be older than the labels. An aspect in no quad is a mention too."""
    spans = spans_of(labels, prediction)
    proposed = [(quad, confidence_of(quad, prediction)) for quad in prediction.quads]
    if not labels.covers:
        found = [Mention(*weighed, True) for weighed in proposed]
    elif is_complete(labels):
        found = [Mention(quad, None, False) for quad in labels.quads]
    else:
        found = _combined(labels, _moved_onto(spans, proposed))
    mentioned = {one.quad.aspect for one in found}
    found += [
        Mention(Quad(span.extent, None), span.confidence, ASPECT not in labels.covers)
        for span in spans
        if span.label == ASPECT and span.extent not in mentioned
    ]
    return [one for one in found if not _is_disputed(one, labels)] if labels.in_dispute else found


def mentions_in(labels: Labels) -> list[Mention]:
    """Return the mentions of labels that need nothing added."""
    return mentions_of(labels, Labels())


def tables_of(found: Iterable[Tagged], language: str) -> tuple[Any, Any]:
    """Return data frames of the sentences and of their mentions."""
    sentences = []

    def said() -> Iterator[tuple[int, str, list[Mention]]]:
        for key, import_id, row_id, text, labels, prediction, is_fresh in found:
            is_waiting = not (is_fresh or is_complete(labels))
            sentences.append((key, import_id, row_id, _source(labels), is_waiting))
            yield key, text, mentions_of(labels, prediction)

    mentions = frame_of(said(), language)
    return pd.DataFrame(sentences, columns=list(_SENTENCE_TYPES)).astype(_SENTENCE_TYPES), mentions


def frame_of(said: Iterable[tuple[int, str, Sequence[Mention]]], language: str = ENGLISH) -> Any:
    """Take each sentence's key, text and mentions."""
    rows = []
    for key, text, mentions in said:
        for quad, confidence, predicted in mentions:
            offsets = [offset for end in quad.ends for offset in end or (NO_END, NO_END)]
            terms = (_term(text, quad.aspect), _opinion(text, quad, language))
            sign = SIGNS.index(quad.polarity) if quad.polarity in SIGNS else NEUTRAL
            described = (quad.category or "", quad.polarity or "", sign)
            rows.append((key, *offsets, *terms, *described, confidence, predicted))
    return pd.DataFrame(rows, columns=list(_MENTION_TYPES)).astype(_MENTION_TYPES)


def mention_in(row: Any) -> Mention:
    """Read back a row of `tables_of`'s mentions."""
    ends = ((row.aspect_start, row.aspect_end), (row.opinion_start, row.opinion_end))
    aspect, opinion = (None if start == NO_END else (start, end) for start, end in ends)
    quad = Quad(aspect, opinion, row.category or None, row.polarity or None)
    return Mention(quad, None if pd.isna(row.confidence) else row.confidence, row.predicted)


def _source(labels: Labels) -> int:
    if labels.in_dispute:
        return DISPUTED
    return PEOPLE if is_complete(labels) else BOTH_SOURCES if labels.covers else MODEL


def _is_disputed(mention: Mention, labels: Labels) -> bool:
    """Neither a model nor the want of a polarity may settle what people differ on."""
    quad = mention.quad
    is_agreed = quad.polarity and any(
        own.polarity == quad.polarity and _likeness(own, quad) for own in labels.quads
    )
    if is_agreed or (quad.polarity and not mention.predicted):
        return False
    ends = [Span(*end, ASPECT) for end in quad.ends if end]
    return any(one.overlaps(end) for one in labels.disputed for end in ends) or any(
        _likeness(one, quad) or one.ends == quad.ends for one in labels.disputed_quads
    )


def _term(text: str, end: Extent | None) -> str:
    return " ".join(text[slice(*end)].lower().split()) if end else ""


def _opinion(text: str, quad: Quad, language: str) -> str:
    """Opinion spans leave out negations, without which a complaint would read as "great"."""
    if not quad.opinion:
        return ""
    term, start = _term(text, quad.opinion), quad.opinion[0]
    before = text[max(start - _LOOKED_BACK, 0) : start].lower()
    if language != ENGLISH:
        negation = _NEGATED_IN[language].search(before) if language in _NEGATED_IN else None
        return f"{negation[1]} {term}" if negation else term
    if _NEGATED.search(before):
        return f"no {term}" if before.endswith((" no ", "without ", " any ")) else f"not {term}"
    is_wish = quad.polarity == "negative" and term.endswith("er") and _WISHED.search(before)
    return f"could be {term}" if is_wish else term


def _moved_onto(spans: Sequence[Span], quads: Iterable[Weighed]) -> list[Weighed]:
    """Give each end to the span that now lies there, and drop the quads that lose one."""

    def moved(end: Extent | None, label: Label) -> Extent | None:
        there = (one for one in spans if end and one.overlaps(Span(*end, label)))
        return next((one.extent for one in there if one.label == label), None)

    kept: dict[object, Weighed] = {}
    for quad, confidence in quads:
        ends = moved(quad.aspect, ASPECT), moved(quad.opinion, OPINION)
        if any(ends) and ends.count(None) == quad.ends.count(None):
            kept.setdefault(ends, (replace(quad, aspect=ends[0], opinion=ends[1]), confidence))
    return list(kept.values())


def _combined(labels: Labels, proposed: Sequence[Weighed]) -> list[Mention]:
    """Keep each of people's quads as one mention, and add the model's about other terms."""
    is_linked = "links" in labels.parts
    found = []
    for quad in labels.quads:
        alike = [one for one in proposed if _likeness(quad, one[0])]
        best = max(alike, key=lambda one: (_likeness(quad, one[0]), one[1] or 0), default=None)
        whole = quad
        if best:
            ends = quad.ends if is_linked else best[0].ends
            whole = Quad(
                quad.aspect or ends[0],
                quad.opinion or ends[1],
                quad.category or best[0].category,
                quad.polarity or best[0].polarity,
            )
        found.append(Mention(whole, best[1] if best and whole != quad else None, whole != quad))
    if is_linked:
        return found
    others = (one for one in proposed if not any(_likeness(own, one[0]) for own in labels.quads))
    return found + [Mention(*weighed, True) for weighed in others]


def _likeness(own: Quad, other: Quad) -> int:
    """An opinion says more of a polarity than an aspect does."""
    same = [bool(end and end == theirs) for end, theirs in zip(own.ends, other.ends, strict=True)]
    return same[0] + 2 * same[1]
