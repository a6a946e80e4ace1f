"""What the browser sends back.

An outbox may be older than the server that reads it, so every field ever sent must stay readable.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annotation.labelling.saving import Submission
from rncrf.text.labels import BOTH, PARTS, Extent, Labels, Link, Quad, Span, in_text_order

Item = Mapping[str, Any]


def read_submission(item: Item) -> Submission:
    spans, shown = _spans(item["spans"]), item["shown"]
    model_id, source_id = (_id(shown.get(name)) for name in ("model", "source"))
    offered = _spans(shown["offered"])
    unchanged = [span.identity for span in spans] == [span.identity for span in offered]
    unchanged = unchanged and not item.get("quadsCorrected")
    has_quads, start = "quads" in item, shown.get("start")
    return Submission(
        uid=str(item["uid"]),
        key=int(item["key"]),
        text=item.get("text"),
        spans=spans,
        quads=_quads(item["quads"]) if has_quads else _linked(spans, item.get("links", ())),
        parts=frozenset(part for part in PARTS if part in item["asks"]) if has_quads else None,
        given=Labels(_spans(shown["given"]), BOTH.intersection(shown["covers"])),
        started_from=start and Labels.from_quads(_quads(start["quads"]), _spans(start["spans"])),
        seconds=round(float(item["seconds"]), 2),
        reason=shown["reason"],
        model_id=model_id,
        source_id=source_id,
        accepted=None if model_id is None and source_id is None else unchanged,
    )


def _id(value: Any) -> int | None:
    return None if value is None else int(value)


def _extent(pair: Sequence[Any]) -> Extent:
    start, end = pair
    return int(start), int(end)


def _spans(rows: Iterable[Item]) -> tuple[Span, ...]:
    return in_text_order(
        Span(int(row["start"]), int(row["end"]), row["label"], row["polarity"]) for row in rows
    )


def _quads(rows: Iterable[Item]) -> tuple[Quad, ...]:
    return tuple(
        Quad(
            _extent(row["aspect"]) if row["aspect"] else None,
            _extent(row["opinion"]) if row["opinion"] else None,
            row["category"],
            row["polarity"],
        )
        for row in rows
    )


def _linked(spans: tuple[Span, ...], rows: Iterable[Item]) -> tuple[Quad, ...]:
    """The first release sent links for quads."""
    links = (Link(_extent(row["aspect"]), _extent(row["opinion"]), row["polarity"]) for row in rows)
    return Labels(spans, BOTH).with_links(links).quads
