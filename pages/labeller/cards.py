"""Sentences as the browser gets them.

Every word travels with its code-point offsets, and the browser only ever echoes those. A card
holds only the parts of quads that it `asks` for, and the server keeps the others as they were.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Final, get_args

from annotation.labelling.tasks import Task
from db.records import Seen
from pages.labeller.messages import (
    Card,
    CardQuad,
    CardSpan,
    Field,
    Marks,
    NamedMarks,
    Origin,
    SavedMarks,
    SavedQuad,
    SavedSpan,
    Shown,
    Word,
)
from rncrf.starter.leanings import Leaning, leanings
from rncrf.text.labels import (
    BOTH,
    Labels,
    Part,
    Quad,
    Span,
    end_identities,
    in_text_order,
)
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tokenising import tokenize

Reason = tuple[str, str]
"""A few words, and then a sentence, on why this is on screen."""

MOST_COLUMNS: Final = 8
LONGEST_VALUE: Final = 60


@dataclass(frozen=True, slots=True)
class Version:
    """One person's, or one model's, labels for a sentence."""

    name: str
    labels: Labels


@dataclass(frozen=True, slots=True)
class Comparison:
    """Versions to choose between. Editing starts from `sentence.labels`."""

    key: int
    sentence: Sentence
    versions: tuple[Version, ...]
    note: str = ""
    parts: frozenset[Part] = frozenset()
    """Parts to decide even if the project does not ask for them."""
    seen: Seen | None = None


def task_card(task: Task, reason: Reason, asks: frozenset[Part], language: str = ENGLISH) -> Card:
    sentence = task.sentence
    labels, given = sentence.labels.only_parts(asks), task.given.only_parts(asks)
    marks = _marks(labels, given, task.suggested)
    suggested = _unsigned(task.suggested)
    shown = Shown(
        given=_saved_spans(given.spans),
        covers=sorted(given.covers),
        offered=_saved_spans((*labels.spans, *suggested)),
        reason=task.reason,
        model=task.model_id,
        source=task.source_id,
        start=_saved(labels),
        seen=task.seen,
    )
    card = _card(task.key, sentence, asks, marks, shown, suggested, task.doubt)
    card["reason"] = reason
    card["before"], card["after"] = list(task.before), list(task.after)
    if not task.blind:
        card["columns"] = _columns(sentence)
    # An edit may be of a test sentence, on which nothing is suggested.
    if "polarities" in asks and not task.blind and task.reason not in ("test", "edit"):
        card["leanings"] = _leanings(sentence, language)
    return card


def comparison_card(comparison: Comparison, reason: str, project_parts: frozenset[Part]) -> Card:
    sentence, versions = comparison.sentence, comparison.versions
    labels = sentence.labels
    # Choosing between versions is no occasion to ask for what none of them has.
    looked_for = labels.parts.union(*(one.labels.parts for one in versions if reason != "review"))
    is_unfinished = reason != "review" and labels.covers != BOTH
    asks = comparison.parts | (project_parts if is_unfinished else project_parts & looked_for)
    start = labels.only_parts(asks)
    shown = _unaided(reason, _saved(start), comparison.seen)
    others = [span for one in versions for span in one.labels.spans]
    card = _card(comparison.key, sentence, asks, _marks(start), shown, others)
    card["reason"] = "", comparison.note
    card["versions"] = [
        NamedMarks(name=one.name, **_marks(one.labels.only_parts(asks))) for one in versions
    ]
    return card


def display_card(sentence: Sentence, predicted: Labels) -> Card:
    parts = sentence.labels.parts | predicted.parts
    marks = _marks(sentence.labels, None, predicted)
    marks["linked"] = True
    return _card(0, sentence, parts, marks, _unaided("view", None, None), predicted.spans)


def _unaided(reason: str, start: SavedMarks | None, seen: Seen | None) -> Shown:
    return Shown(
        given=[],
        covers=[],
        offered=[],
        reason=reason,
        model=None,
        source=None,
        start=start,
        seen=seen,
    )


def _card(
    key: int,
    sentence: Sentence,
    asks: frozenset[Part],
    marks: Marks,
    shown: Shown,
    more_spans: Sequence[Span],
    doubt: Sequence[float] = (),
) -> Card:
    tokens = sentence.tokens or tokenize(sentence.text)
    doubts = doubt if len(doubt) == len(tokens) else [0.0] * len(tokens)
    return Card(
        **marks,
        key=key,
        text=sentence.text,
        asks=sorted(asks),
        hasTree=sentence.has_tree,
        tokens=[
            {"pos": token.pos, "head": token.head, "relation": token.relation, "doubt": share}
            for token, share in zip(tokens, doubts, strict=True)
        ],
        words=_words(sentence.text, tokens, (*sentence.labels.spans, *more_spans)),
        missing=sorted(BOTH - sentence.labels.covers),
        disputed=sentence.labels.in_dispute,
        shown=shown,
        leanings=None,
        versions=[],
        reason=("", ""),
        before=[],
        after=[],
        columns=[],
    )


def _columns(sentence: Sentence) -> list[tuple[str, str]]:
    filled = [(name, value) for name, value in sentence.columns.items() if value.strip()]
    return [(_shortened(name), _shortened(value)) for name, value in filled[:MOST_COLUMNS]]


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…"


def _leanings(sentence: Sentence, language: str) -> list[Leaning | None]:
    tokens = sentence.tokens or tokenize(sentence.text)
    if language != ENGLISH:
        return [None] * len(tokens)
    return leanings([sentence.text[token.start : token.end] for token in tokens])


def _words(text: str, tokens: Sequence[Token], spans: Iterable[Span]) -> list[Word]:
    """Cut a token wherever a span ends inside it, so that the rest of it can still be marked."""
    edges = sorted({edge for span in spans for edge in span.extent})
    return [
        {"start": start, "end": end, "text": text[start:end], "token": index}
        for index, token in enumerate(tokens)
        for start, end in pairwise(
            [token.start, *(edge for edge in edges if token.start < edge < token.end), token.end]
        )
    ]


def _marks(
    labels: Labels,
    given: Labels | None = None,
    suggested: Labels | None = None,
) -> Marks:
    """Return spans and quads with their origins."""
    given, suggested = given or Labels(), suggested or Labels()
    protected = {span.identity for span in given.spans}
    locked = [span for span in labels.spans if span.identity in protected]
    marked = [span for span in labels.spans if span not in locked]
    spans = _spans(locked, "given") + _spans(marked, "marked")
    spans += _spans(_unsigned(suggested), "suggested")
    own, is_linked = labels.quads, "links" in labels.parts
    taken = {quad.ends for quad in own}
    links = (quad.ends for quad in (*own, *suggested.quads) if all(quad.ends))
    joined = {end for link in links for end in end_identities(link)}

    def is_fallback(quad: Quad, decided: bool) -> bool:
        ends = end_identities(quad.ends)
        return len(ends) < 2 and (not decided or (bool(ends) and ends[0] not in joined))

    quads = [
        _quad(quad, "given" if quad in given.quads else "marked", is_fallback(quad, is_linked))
        for quad in own
    ]
    quads += [
        _quad(quad, "suggested", is_fallback(quad, True))
        for quad in suggested.quads
        if quad.ends not in taken
    ]
    return {
        "spans": sorted(spans, key=lambda span: span["start"]),
        "quads": quads,
        "parts": sorted(labels.parts),
        "linked": is_linked or bool(suggested.quads),
    }


def _unsigned(suggested: Labels) -> list[Span]:
    """A suggested span's polarity comes as a quad."""
    return [replace(span, polarity=None) for span in suggested.spans]


def _saved(labels: Labels) -> SavedMarks:
    return {"spans": _saved_spans(labels.spans), "quads": list(map(_saved_quad, labels.quads))}


def _saved_spans(spans: Iterable[Span]) -> list[SavedSpan]:
    return [_saved_span(span) for span in in_text_order(spans)]


def _saved_span(span: Span) -> SavedSpan:
    return SavedSpan(start=span.start, end=span.end, label=span.label, polarity=span.polarity)


def _saved_quad(quad: Quad) -> SavedQuad:
    return SavedQuad(
        aspect=quad.aspect, opinion=quad.opinion, category=quad.category, polarity=quad.polarity
    )


def _spans(spans: Iterable[Span], origin: Origin) -> list[CardSpan]:
    return [CardSpan(**_saved_span(span), origin=origin) for span in spans]


def _quad(quad: Quad, origin: Origin, is_fallback: bool) -> CardQuad:
    present = {"link": True, "polarity": quad.polarity, "category": quad.category}
    confidence = quad.confidence._asdict() if quad.confidence else {}
    unconfirmed = [part for part in present if present[part] and origin == "suggested"]
    filled = [field for field in get_args(Field) if getattr(quad, field)]
    return CardQuad(
        **_saved_quad(quad),
        suggested={part: confidence.get(part) for part in unconfirmed},
        given=filled if origin == "given" else None,
        fallback=is_fallback,
    )
