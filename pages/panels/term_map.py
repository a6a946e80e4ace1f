"""An Altair map of terms, with as many of their names as fit."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Final

import altair as alt
import numpy as np

COLOURS: Final = {"Aspect": "#3b82f6", "Opinion": "#f97316", "Word": "#64748b"}
HEIGHT: Final = 560
_USUAL_WIDTH: Final = 800
_FONT_SIZE: Final = 12
_LONGEST_NAME: Final = 24


@dataclass(frozen=True, slots=True)
class Dot:
    term: str
    kind: str
    labelled: int


def term_map(dots: Sequence[Dot], places: Mapping[str, tuple[float, float]]) -> alt.LayerChart:
    """Draw the dots. Where two names would collide, the earlier is written."""
    points = np.array([places[dot.term] for dot in dots])
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(min=1e-9)
    names = _names_that_fit([dot.term[:_LONGEST_NAME] for dot in dots], points)
    rows = [
        {**asdict(dot), "x": x, "y": y, "name": name}
        for dot, (x, y), name in zip(dots, points.tolist(), names, strict=True)
    ]
    kinds = [kind for kind in COLOURS if any(dot.kind == kind for dot in dots)]
    colours = alt.Scale(domain=kinds, range=[COLOURS[kind] for kind in kinds])
    base = alt.Chart(alt.Data(values=rows)).encode(
        x=alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-0.06, 1.06])),
        y=alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-0.04, 1.06])),
        color=alt.Color("kind:N", scale=colours, title=None, legend=alt.Legend(orient="top")),
        tooltip=[alt.Tooltip("term:N", title="Term"), alt.Tooltip("labelled:Q", title="Labelled")],
    )
    sizes = alt.Size("labelled:Q", scale=alt.Scale(type="sqrt", range=[25, 260]), legend=None)
    circles = base.mark_circle(opacity=0.45).encode(size=sizes).interactive()
    text = base.mark_text(dy=-11, fontSize=_FONT_SIZE, clip=True).encode(text="name:N")
    chart: alt.LayerChart = (circles + text).properties(height=HEIGHT)
    return chart


def _names_that_fit(names: Sequence[str], points: np.ndarray) -> list[str]:
    """Blank each name that would cover one before it."""
    pixels = points * (_USUAL_WIDTH, 0.85 * HEIGHT)
    reaches = np.array([(0.27 * _FONT_SIZE * len(name) + 2, 0.55 * _FONT_SIZE) for name in names])
    written = np.zeros(len(names), bool)
    for index in range(len(names)):
        covers = (abs(pixels - pixels[index]) < reaches + reaches[index]).all(axis=1)
        written[index] = not (covers & written).any()
    return [name if fits else "" for name, fits in zip(names, written, strict=True)]
