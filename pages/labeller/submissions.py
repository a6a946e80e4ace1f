"""Reading a decision that the browser sends back."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from annotation.labelling.saving import Submission
from db.records import Seen
from pages.labeller.messages import Decision, Item, SavedQuad, SavedSpan
from rncrf.text.labels import BOTH, PARTS, Extent, Labels, Link, Quad, Span, in_text_order


def read_submission(item: Item) -> Submission:
    decision = _decision_in(item)
    shown, asks = decision["shown"], decision["asks"]
    spans, start = _spans(decision["spans"]), shown["start"]
    model_id, source_id = _id(shown["model"]), _id(shown["source"])
    offered = [span.identity for span in _spans(shown["offered"])]
    is_as_offered = [span.identity for span in spans] == offered and not decision["quadsCorrected"]
    return Submission(
        uid=str(item["uid"]),
        key=int(item["key"]),
        text=item.get("text"),
        spans=spans,
        quads=_quads(decision["quads"]),
        parts=None if asks is None else frozenset(PARTS).intersection(asks),
        given=Labels(_spans(shown["given"]), BOTH.intersection(shown["covers"])),
        seen=Seen(*map(int, shown["seen"])) if shown["seen"] else None,
        follows=tuple(map(str, decision["follows"])),
        started_from=(
            Labels.from_quads(_quads(start["quads"]), _spans(start["spans"])) if start else None
        ),
        untouched=bool(decision["untouched"]),
        seconds=round(float(decision["seconds"]), 2),
        reason=shown["reason"],
        model_id=model_id,
        source_id=source_id,
        accepted=None if model_id is None and source_id is None else is_as_offered,
    )


def _decision_in(item: Mapping[str, Any]) -> Decision:
    """An item may have waited in a browser since an earlier release. Add what those left out."""
    lacking: dict[str, object] = {
        "asks": None,
        "follows": [],
        "untouched": False,
        "quadsCorrected": False,
    }
    shown = {"model": None, "source": None, "start": None, "seen": None, **item["shown"]}
    quads = item["quads"] if "quads" in item else _links_as_quads(item)
    return cast(Decision, {**lacking, **item, "shown": shown, "quads": quads})


def _links_as_quads(item: Mapping[str, Any]) -> list[SavedQuad]:
    links = [
        Link(_extent(link["aspect"]), _extent(link["opinion"]), link["polarity"])
        for link in item.get("links", ())
    ]
    return [
        SavedQuad(aspect=one.aspect, opinion=one.opinion, category=None, polarity=one.polarity)
        for one in Labels(_spans(item["spans"]), BOTH).with_links(links).quads
    ]


def _id(value: int | None) -> int | None:
    return None if value is None else int(value)


def _extent(pair: Extent) -> Extent:
    start, end = pair
    return int(start), int(end)


def _spans(rows: Iterable[SavedSpan]) -> tuple[Span, ...]:
    return in_text_order(
        Span(int(row["start"]), int(row["end"]), row["label"], row["polarity"]) for row in rows
    )


def _quads(rows: Iterable[SavedQuad]) -> tuple[Quad, ...]:
    return tuple(
        Quad(
            _extent(row["aspect"]) if row["aspect"] else None,
            _extent(row["opinion"]) if row["opinion"] else None,
            row["category"],
            row["polarity"],
        )
        for row in rows
    )
