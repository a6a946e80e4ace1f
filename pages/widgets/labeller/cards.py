"""Sentences as the browser gets them, and submissions as it sends them back.

Every word travels with its code-point offsets, and the browser only ever echoes those.
An outbox may be older than the server that reads it, so the items' fields must stay readable.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from annotation.labelling.saving import Submission
from annotation.labelling.tasks import Task
from rncrf.parsers.plain import tokenize
from rncrf.sentences import Sentence, Token
from rncrf.spans import BOTH, Labels, Link, Span, in_text_order

Json = dict[str, Any]
Reason = tuple[str, str]
"""A few words, and then a sentence, on why this is on screen."""


@dataclass(frozen=True, slots=True)
class Version:
    """One person's, or one model's, labels for a sentence."""

    name: str
    spans: tuple[Span, ...]
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, slots=True)
class Comparison:
    """Versions to choose between. Editing starts from `sentence.labels`."""

    key: int
    sentence: Sentence
    versions: tuple[Version, ...]
    note: str = ""


def task_card(task: Task, reason: Reason) -> Json:
    spans = task.sentence.labels.spans
    missing = BOTH - task.given.covers
    return {
        **_card(task.key, task.sentence, task.suggestions, given=task.given, doubt=task.doubt),
        "reason": reason,
        "missing": next(iter(missing)) if len(missing) == 1 else None,
        "before": task.before,
        "after": task.after,
        "shown": {
            "given": _spans(task.given.spans, "given"),
            "covers": sorted(task.given.covers),
            "offered": _spans((*spans, *task.suggestions), "suggested"),
            "reason": task.reason,
            "model": task.model_id,
        },
    }


def comparison_card(comparison: Comparison, reason: str) -> Json:
    return {
        **_card(comparison.key, comparison.sentence, (), versions=comparison.versions),
        "reason": ("", comparison.note),
        "shown": {"given": [], "covers": [], "offered": [], "reason": reason, "model": None},
    }


def display_card(sentence: Sentence, predicted: Sequence[Span]) -> Json:
    return _card(0, sentence, predicted)


def read_submission(item: Mapping[str, Any]) -> Submission:
    spans, shown = _read_spans(item["spans"]), item["shown"]
    model_id = None if shown["model"] is None else int(shown["model"])
    offered = _read_spans(shown["offered"])
    unchanged = [span.identity for span in spans] == [span.identity for span in offered]
    return Submission(
        uid=str(item["uid"]),
        key=int(item["key"]),
        spans=spans,
        links=tuple(_read_link(link, spans) for link in item["links"]),
        given=Labels(_read_spans(shown["given"]), BOTH.intersection(shown["covers"])),
        seconds=round(float(item["seconds"]), 2),
        reason=shown["reason"],
        model_id=model_id,
        accepted=None if model_id is None else unchanged,
    )


def _card(
    key: int,
    sentence: Sentence,
    suggested: Sequence[Span],
    *,
    given: Labels | None = None,
    doubt: Sequence[float] = (),
    versions: Sequence[Version] = (),
) -> Json:
    tokens = sentence.tokens or tokenize(sentence.text)
    labels = sentence.labels
    locked = [span for span in labels.spans if given and span in given.spans]
    marked = [span for span in labels.spans if span not in locked]
    spans = _spans(locked, "given") + _spans(marked, "marked") + _spans(suggested, "suggested")
    every_span = [*labels.spans, *suggested, *(span for one in versions for span in one.spans)]
    doubts = doubt if len(doubt) == len(tokens) else [0.0] * len(tokens)
    return {
        "key": key,
        "text": sentence.text,
        "hasTree": sentence.has_tree,
        "tokens": [
            {"pos": token.pos, "head": token.head, "relation": token.relation, "doubt": share}
            for token, share in zip(tokens, doubts, strict=True)
        ],
        "words": _words(sentence.text, tokens, every_span),
        "spans": sorted(spans, key=lambda span: span["start"]),
        "links": _links(labels.links),
        "versions": [
            {"name": one.name, "spans": _spans(one.spans, "marked"), "links": _links(one.links)}
            for one in versions
        ],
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


def _links(links: Iterable[Link]) -> list[Json]:
    return [
        {"aspect": one.aspect, "opinion": one.opinion, "polarity": one.polarity} for one in links
    ]


def _read_spans(rows: Iterable[Mapping[str, Any]]) -> tuple[Span, ...]:
    return in_text_order(
        Span(int(row["start"]), int(row["end"]), row["label"], row["polarity"]) for row in rows
    )


def _read_link(row: Mapping[str, Any], spans: Sequence[Span]) -> Link:
    aspect, opinion = ((int(start), int(end)) for start, end in (row["aspect"], row["opinion"]))
    polarities = {span.extent: span.polarity for span in spans}
    polarity = row["polarity"] or polarities.get(opinion) or polarities.get(aspect)
    return Link(aspect, opinion, polarity)
