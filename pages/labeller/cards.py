"""Sentences as the browser gets them.

Every word travels with its code-point offsets, and the browser only ever echoes those. A card
holds only the parts of quads that it `asks` for, and the server keeps the others as they were.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from annotation.labelling.tasks import Task
from rncrf.text.labels import (
    BOTH,
    Ends,
    Labels,
    Part,
    Quad,
    Span,
    end_identities,
    in_text_order,
)
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tokenising import tokenize

Json = dict[str, Any]
Reason = tuple[str, str]
"""A few words, and then a sentence, on why this is on screen."""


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


def task_card(task: Task, reason: Reason, asks: frozenset[Part]) -> Json:
    labels, given = task.sentence.labels.only_parts(asks), task.given.only_parts(asks)
    suggested = _as_asked(task.suggested_quads, asks)
    missing = BOTH - given.covers
    # A suggested span's polarity comes as a quad, if it is asked for.
    spans = [replace(span, polarity=None) for span in task.suggestions]
    shown = {
        "given": _spans(given.spans, "given"),
        "covers": sorted(given.covers),
        "offered": _spans((*labels.spans, *task.suggestions), "suggested"),
        "reason": task.reason,
        "model": task.model_id,
        "source": task.source_id,
    }
    if task.reason == "edit":
        shown["start"] = _marks(labels)
    return {
        **_card(task.key, task.sentence, asks, task.suggestions, task.doubt),
        **_marks(labels, given, spans, suggested),
        "reason": reason,
        "missing": next(iter(missing)) if len(missing) == 1 else None,
        "before": task.before,
        "after": task.after,
        "shown": shown,
    }


def comparison_card(comparison: Comparison, reason: str, project_parts: frozenset[Part]) -> Json:
    labels, versions = comparison.sentence.labels, comparison.versions
    # Choosing between versions is no occasion to ask for what none of them has.
    looked_for = labels.parts.union(*(one.labels.parts for one in versions if reason != "review"))
    is_unfinished = reason != "review" and labels.covers != BOTH
    asks = comparison.parts | (project_parts if is_unfinished else project_parts & looked_for)
    others = [span for one in versions for span in one.labels.spans]
    return {
        **_card(comparison.key, comparison.sentence, asks, others),
        **_marks(labels.only_parts(asks)),
        "versions": [{"name": one.name, **_marks(one.labels.only_parts(asks))} for one in versions],
        "unlabelled": not labels.covers,
        "reason": ("", comparison.note),
        "shown": {"given": [], "covers": [], "offered": [], "reason": reason, "model": None},
    }


def display_card(sentence: Sentence, predicted: Sequence[Span], quads: Sequence[Quad]) -> Json:
    parts = sentence.labels.parts | Labels.from_quads(quads).parts
    marks = _marks(sentence.labels, None, predicted, quads)
    return {**_card(0, sentence, parts, predicted), **marks, "linked": True}


def _card(
    key: int,
    sentence: Sentence,
    asks: frozenset[Part],
    more_spans: Sequence[Span],
    doubt: Sequence[float] = (),
) -> Json:
    tokens = sentence.tokens or tokenize(sentence.text)
    doubts = doubt if len(doubt) == len(tokens) else [0.0] * len(tokens)
    return {
        "key": key,
        "text": sentence.text,
        "asks": sorted(asks),
        "hasTree": sentence.has_tree,
        "tokens": [
            {"pos": token.pos, "head": token.head, "relation": token.relation, "doubt": share}
            for token, share in zip(tokens, doubts, strict=True)
        ],
        "words": _words(sentence.text, tokens, (*sentence.labels.spans, *more_spans)),
        "versions": (),
        "before": (),
        "after": (),
    }


def _words(text: str, tokens: Sequence[Token], spans: Iterable[Span]) -> list[Json]:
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
    suggested_spans: Sequence[Span] = (),
    suggested_quads: Sequence[Quad] = (),
) -> Json:
    """Return spans and quads with their origins. Unless `linked`, the browser proposes links."""
    given = given or Labels()
    protected = {span.identity for span in given.spans}
    locked = [span for span in labels.spans if span.identity in protected]
    marked = [span for span in labels.spans if span not in locked]
    spans = _spans(locked, "given") + _spans(marked, "marked")
    spans += _spans(suggested_spans, "suggested")
    own, is_linked = labels.quads, "links" in labels.parts
    taken = {quad.ends for quad in own}
    links = (quad.ends for quad in (*own, *suggested_quads) if all(quad.ends))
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
        for quad in suggested_quads
        if quad.ends not in taken
    ]
    return {
        "spans": sorted(spans, key=lambda span: span["start"]),
        "quads": quads,
        "parts": sorted(labels.parts),
        "linked": is_linked or bool(suggested_quads),
    }


def _as_asked(quads: Iterable[Quad], asks: frozenset[Part]) -> list[Quad]:
    """Leave out what the screen would not show, so that nobody accepts it unseen."""
    fewest_ends = 2 if "polarities" not in asks else 1 if "links" not in asks else 0
    shown: dict[tuple[Ends, str | None], Quad] = {}
    for quad in quads:
        if "links" not in asks and quad.aspect:
            quad = replace(quad, opinion=None)
        if "categories" not in asks:
            quad = replace(quad, category=None)
        if "polarities" not in asks:
            quad = replace(quad, polarity=None)
        if len(end_identities(quad.ends)) >= fewest_ends:
            shown.setdefault((quad.ends, quad.category), quad)
    return list(shown.values())


def _spans(spans: Iterable[Span], origin: str) -> list[Json]:
    return [
        {
            "start": span.start,
            "end": span.end,
            "label": span.label,
            "polarity": span.polarity,
            "confidence": span.confidence if origin == "suggested" else None,
            "origin": origin,
        }
        for span in in_text_order(spans)
    ]


def _quad(quad: Quad, origin: str, is_fallback: bool) -> Json:
    """`suggested` has each part that nobody has confirmed, with its confidence if there is one.

    A fallback has a missing end only for want of a link, and gives way to one.
    """
    described = {"polarity": quad.polarity, "category": quad.category}
    fields = {"aspect": quad.aspect, "opinion": quad.opinion, **described}
    present = {"link": True, **described}
    confidence = quad.confidence._asdict() if quad.confidence else {}
    unconfirmed = [part for part in present if present[part] and origin == "suggested"]
    return {
        **fields,
        "suggested": {part: confidence.get(part) for part in unconfirmed},
        "given": [name for name in fields if fields[name]] if origin == "given" else None,
        "fallback": is_fallback,
    }
