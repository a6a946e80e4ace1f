"""A line of text with its spans marked, for lists that a tree each would make too long."""

from html import escape
from pathlib import Path

import streamlit as st

from rncrf.text.labels import Extent, Labels, Quad, Span, in_text_order

_SIGNS = {"positive": "+", "negative": "−", "neutral": "0", "conflict": "±", None: ""}


def add_style() -> None:
    """Call once on a page that shows marked text."""
    st.html(Path(__file__).with_suffix(".css"))


def show_marked(text: str, spans: tuple[Span, ...]) -> None:
    st.html(f'<p class="marked-text" dir="auto">{_marked(text, spans, 0, len(text))}</p>')


def show_quads(text: str, labels: Labels) -> None:
    """List the quads, unless the spans' signs say it all."""
    if labels.quads != Labels(labels.spans).quads:
        rows = "".join(
            f"<li>{_quad(text, quad, 'links' in labels.parts)}</li>" for quad in labels.quads
        )
        st.html(f'<ul class="marked-text quads">{rows}</ul>')


def show_in_context(text: str, spans: tuple[Span, ...], focus: Span) -> None:
    """Centre the focus, with as much of the text on either side as fits."""
    before, middle, after = (
        _marked(text, spans, start, end).replace("\n", " ")
        for start, end in ((0, focus.start), focus.extent, (focus.end, len(text)))
    )
    st.html(
        f'<div class="marked-text in-context" dir="auto" title="{escape(text)}">'
        f"<div><span>{before}</span></div><b>{middle}</b><div><span>{after}</span></div></div>"
    )


def _quad(text: str, quad: Quad, is_linked: bool) -> str:
    def end(extent: Extent | None, label: str) -> str:
        if extent:
            return f'<mark class="{label}">{escape(text[extent[0] : extent[1]])}</mark>'
        is_implicit = is_linked or (label == "aspect" and not quad.opinion)
        return f"<i>implicit {label}</i>" if is_implicit else ""

    parts = (
        end(quad.aspect, "aspect"),
        end(quad.opinion, "opinion"),
        escape(quad.category or ""),
        quad.polarity,
    )
    return " · ".join(filter(None, parts))


def _marked(text: str, spans: tuple[Span, ...], start: int, end: int) -> str:
    parts, done = [], start
    for span in in_text_order(spans):
        first, last = max(span.start, done), min(span.end, end)
        if first < last:
            sign = _SIGNS[span.polarity] if last == span.end else ""
            parts += [
                escape(text[done:first]),
                f'<mark class="{span.label.lower()}" data-sign="{sign}">',
                escape(text[first:last]),
                "</mark>",
            ]
            done = last
    return "".join(parts) + escape(text[done:end])
