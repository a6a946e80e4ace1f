"""The charts of the Model screen."""

from collections.abc import Iterable, Sequence
from typing import Any

import altair as alt
import pandas as pd

from annotation.learning.model_versions import scores_of
from db.records import ModelVersion

HEIGHT = 260
_LEGEND = alt.Legend(title=None, orient="bottom")
_COLOURS = {"Aspect": "#3b82f6", "Opinion": "#f97316", "Triplet": "#1f9e89", "Quad": "#8b5cf6"}
_WHOLE = alt.Axis(tickMinStep=1, format="d")


def measure_colours(measures: Iterable[str]) -> alt.Scale:
    shown = sorted(set(measures), key=list(_COLOURS).index)
    return alt.Scale(domain=shown, range=[_COLOURS[name] for name in shown])


def f1_by_version(versions: Sequence[ModelVersion]) -> Any:
    rows = pd.DataFrame(
        {"Version": one.version, "Label": label.capitalize(), "F1": round(score.f1, 2)}
        for one in versions
        for label, score in scores_of(one).items()
    )
    line = (
        alt.Chart(rows)
        .mark_line()
        .encode(
            x=alt.X("Version:Q", axis=_WHOLE, scale=alt.Scale(zero=False, nice=False, padding=12)),
            y=alt.Y("F1:Q", title="Test F1", scale=alt.Scale(zero=False)),
            color=alt.Color("Label:N", scale=measure_colours(rows["Label"]), legend=_LEGEND),
        )
    )
    points = line.mark_point(filled=True, size=60, opacity=1).encode(
        shape=alt.Shape("Label:N", legend=_LEGEND), tooltip=["Version", "Label", "F1"]
    )
    return (line + points).properties(height=HEIGHT)


def loss_by_epoch(version: ModelVersion) -> Any:
    rows = pd.DataFrame(enumerate(version.figures["losses"], start=1), columns=["Epoch", "Loss"])
    return (
        alt.Chart(rows)
        .mark_line(point=alt.OverlayMarkDef(color="#1f9e89"), color="#1f9e89")
        .encode(
            x=alt.X("Epoch:Q", axis=_WHOLE, scale=alt.Scale(zero=False, nice=False, padding=12)),
            y=alt.Y("Loss:Q", title="Loss of a sentence"),
            tooltip=["Epoch", alt.Tooltip("Loss:Q", format=".3f")],
        )
        .properties(height=HEIGHT)
    )
