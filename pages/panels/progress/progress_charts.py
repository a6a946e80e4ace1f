"""The charts of the Progress screen."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Final

import altair as alt
import pandas as pd

from annotation.learning.learning_curve import CurvePoint
from pages.panels.model.model_charts import measure_colours
from rncrf.active.calibration import Bin
from rncrf.active.curves import Summary
from rncrf.active.stopping import LITTLE_DOUBT, NEXT_LABELS, Stability
from rncrf.active.strategies import STRATEGIES

COSTS: Final = {"tokens": "Tokens read", "sentences": "Sentences", "corrections": "Corrections"}
_GREY: Final = "#8a8f98"
_COLOURS: Final = (
    _GREY,
    "#3b82f6",
    "#f97316",
    "#1f9e89",
    "#d1495b",
    "#9467bd",
    "#a68a3c",
    "#e377c2",
)
_LEGEND: Final = alt.Legend(title=None, orient="bottom", labelLimit=300, columns=4, symbolOpacity=1)
_COUNT: Final = alt.Axis(tickCount=8, tickMinStep=1, grid=False, format=",d")
_FREE: Final = alt.Scale(zero=False)


def learning_curve(points: Sequence[CurvePoint]) -> Any:
    rows = pd.DataFrame([asdict(one) | {"label": one.label.capitalize()} for one in points])
    rows = rows.drop_duplicates(["label", "labelled"], keep="last")
    colours = measure_colours(rows["label"])
    base = alt.Chart(rows).encode(
        x=alt.X("labelled:Q", title="Labelled training sentences", axis=_COUNT),
        color=alt.Color("label:N", scale=colours, legend=_LEGEND),
    )
    interval = {"y": alt.Y("low:Q", title="Test F1", scale=_FREE), "y2": alt.Y2("high:Q")}
    spread = base.mark_area(opacity=0.18) if rows["labelled"].nunique() > 1 else base.mark_rule()
    tooltip = [
        alt.Tooltip("version:Q", title="Model"),
        alt.Tooltip("label:N", title="Label"),
        alt.Tooltip("f1:Q", title="F1", format=".1f"),
        alt.Tooltip("low:Q", title="From", format=".1f"),
        alt.Tooltip("high:Q", title="To", format=".1f"),
        alt.Tooltip("test_sentences:Q", title="Test sentences"),
    ]
    marks = base.mark_point(filled=True, size=55, opacity=1).encode(
        y="f1:Q", shape=alt.Shape("label:N", legend=_LEGEND), tooltip=tooltip
    )
    line = base.mark_line().encode(y="f1:Q")
    return alt.layer(spread.encode(**interval), line, marks).properties(height=360)


def doubt_curve(stabilities: Sequence[Stability]) -> Any:
    line = (
        alt.Chart(pd.DataFrame([asdict(one) for one in stabilities]))
        .mark_line(point=True, color=_COLOURS[1])
        .encode(
            x=alt.X("labelled:Q", title="Labelled training sentences", scale=_FREE, axis=_COUNT),
            y=alt.Y("doubt_left:Q", title="Doubt left", axis=alt.Axis(format="%")),
            tooltip=[
                alt.Tooltip("doubt_left:Q", title="Doubt left", format=".0%"),
                alt.Tooltip("change:Q", title=f"Change per {NEXT_LABELS} labels", format=".2f"),
                alt.Tooltip("agreement:Q", title="Agreement", format=".1f"),
                alt.Tooltip("labelled:Q", title="Labels"),
                alt.Tooltip("earlier:Q", title="Compared with"),
            ],
        )
    )
    level = _level(LITTLE_DOUBT, f"Stop: {LITTLE_DOUBT:.0%}")
    return alt.layer(line, *level).properties(height=280)


def reliability_diagram(bins: Sequence[Bin]) -> Any:
    unit, percent = alt.Scale(domain=[0, 1]), alt.Axis(format="%", tickCount=5)
    axes = {
        "x": alt.X("confidence:Q", title="Confidence", scale=unit, axis=percent),
        "y": alt.Y("accuracy:Q", title="Share that is right", scale=unit, axis=percent),
    }
    ends = pd.DataFrame({"confidence": [0, 1], "accuracy": [0, 1]})
    diagonal = alt.Chart(ends).mark_line(color=_GREY, strokeDash=[5, 4]).encode(**axes)
    dots = (
        alt.Chart(pd.DataFrame([asdict(one) for one in bins]))
        .mark_circle(color=_COLOURS[1], opacity=0.85)
        .encode(
            **axes,
            size=alt.Size("spans:Q", scale=alt.Scale(range=[30, 500]), legend=None),
            tooltip=[
                alt.Tooltip("spans:Q", title="Spans"),
                alt.Tooltip("confidence:Q", title="Confidence", format=".0%"),
                alt.Tooltip("accuracy:Q", title="Right", format=".0%"),
            ],
        )
    )
    return alt.layer(diagonal, dots).properties(height=280)


def simulated_curves(summary: Summary, cost: str) -> Any:
    """Draw each strategy's mean F1 against a cost, within one standard error."""
    rows = pd.DataFrame(
        asdict(point)
        | {
            "strategy": STRATEGIES[curve.strategy].title,
            "low": point.f1 - point.standard_error,
            "high": point.f1 + point.standard_error,
        }
        for curve in summary.curves
        for point in curve.points
    )
    colour_of = {one.title: _COLOURS[place] for place, one in enumerate(STRATEGIES.values())}
    shown = list(rows["strategy"].unique())
    colours = alt.Scale(domain=shown, range=[colour_of[title] for title in shown])
    base = alt.Chart(rows).encode(
        x=alt.X(f"{cost}:Q", title=COSTS[cost], axis=_COUNT),
        color=alt.Color("strategy:N", scale=colours, legend=_LEGEND),
    )
    band = base.mark_area(opacity=0.18).encode(y=alt.Y("low:Q", title="F1", scale=_FREE), y2="high")
    marks = base.mark_point(filled=True, size=55, opacity=1).encode(
        y="f1:Q",
        shape=alt.Shape("strategy:N", scale=alt.Scale(domain=shown), legend=_LEGEND),
        tooltip=[
            alt.Tooltip("strategy:N", title="Strategy"),
            alt.Tooltip("percent:Q", title="% of tokens"),
            alt.Tooltip("f1:Q", title="F1", format=".1f"),
            alt.Tooltip("standard_error:Q", title="Standard error", format=".2f"),
            alt.Tooltip("seeds:Q", title="Seeds"),
            *(
                alt.Tooltip(f"{name}:Q", title=title, format=",.0f")
                for name, title in COSTS.items()
            ),
        ],
    )
    line = base.mark_line().encode(y="f1:Q")
    level = _level(summary.full_data, f"All the data: {summary.full_data:.3g}")
    return alt.layer(band, line, marks, *level).properties(height=440)


def _level(value: float, text: str) -> tuple[Any, Any]:
    base = alt.Chart(pd.DataFrame({"level": [value]})).encode(y="level:Q")
    label = base.mark_text(text=text, align="left", dx=4, dy=-9, color=_GREY, fontSize=13)
    return base.mark_rule(color=_GREY, strokeDash=[5, 4]), label.encode(x=alt.value(0))
