"""The Summary screen's charts.

A click picks a mark's `group`, `sign` and `by`. Each is `EVERY` where the mark does not narrow it.
"""

from typing import Any, Final

import altair as alt
import pandas as pd

from annotation.summary import figures
from annotation.summary.columns import Bins
from annotation.summary.mentions import SIGNS
from annotation.summary.selection import Selection

PICKED: Final = "picked"
PICKED_FIELDS: Final = ("group", "sign", "by")
EVERY: Final = "*\n*"
"""Aspects have no line breaks."""
COLOURS: Final = {"negative": "#d9534f", "neutral": "#8f99a8", "positive": "#1f9e89"}

_ROW: Final = 30
_GRID_ROW: Final = 42
_GREY: Final = "#7b8594"
_SIGN_COLOUR: Final = alt.Color(
    "sign:N",
    scale=alt.Scale(domain=SIGNS, range=list(COLOURS.values())),
    legend=alt.Legend(title=None, orient="bottom", symbolType="square"),
)
_FAINT_IF_FEW: Final = alt.condition(
    alt.datum.mentions < figures.FEW_MENTIONS, alt.value(0.4), alt.value(1)
)
_PALER_IF_FEW: Final = alt.condition(
    alt.datum.mentions < figures.FEW_MENTIONS, alt.value(0.7), alt.value(1)
)
_TOOLTIP: Final = [
    alt.Tooltip("name:N", title="Of"),
    *(alt.Tooltip(f"{n}:Q", title=n.capitalize(), format=",") for n in ("mentions", *SIGNS)),
    alt.Tooltip("interval:N", title="Negative share"),
]


def aspect_bars(selection: Selection, counts: Any) -> Any:
    """Draw rows of `figures.by_aspect`, each with its negative share and commonest opinions."""
    rows = _described(counts, counts.group)
    for sign in ("positive", "negative"):
        words = figures.opinion_words(selection, list(rows.group), sign, 3)
        rows[f"{sign}_words"] = [", ".join(word for word, _ in words[one]) for one in rows.group]
    most = int(rows.mentions.max())
    scale = alt.Scale(domain=[0, most / 0.38], nice=False)
    totals = _text(rows, align="left", dx=5, color=_GREY).encode(x="mentions:Q", text="total:N")
    return _in_rows(
        _stacked(_by_sign(rows), scale, most / 11),
        totals,
        _column(rows.assign(sign="negative"), "interval", "Negative share", 0.45, 0.16),
        _column(
            rows.assign(sign="positive"), "positive_words", "Praised as", 0.62, 0.18, "positive"
        ),
        _column(
            rows.assign(sign="negative"), "negative_words", "Criticised as", 0.81, 0.19, "negative"
        ),
    )


def comparison(counts: Any, bins: Bins) -> list[Any]:
    """Draw `figures.by_column`: over time for dates, else side by side."""
    drawn = figures.worth_drawing(counts, bins)
    if drawn.empty:
        return []
    return _over_time(drawn, bins) if bins.period else [_side_by_side(drawn)]


def grid(counts: Any, aspects: list[str], ink: str) -> Any:
    """Draw `figures.grid`: a share over its count, on a shade that deepens with it."""
    rows = _described(counts, counts.group + " · " + counts.by).assign(
        value=counts.by.replace("", "(empty)"),
        rank=counts.group.map(aspects.index),
        percent=[f"{share:.0%}" for share in counts.share],
        of=[f"of {total:,}" for total in counts.mentions],
    )
    across = alt.Axis(
        labelFontSize=13,
        orient="top",
        labelAngle=0,
        # A name breaks at its spaces, and is not cut short.
        labelExpr="split(replace(datum.label, / \\/ /g, '/ '), ' ')",
        labelBaseline="top",
        labelPadding=16 * max(len(one.replace(" / ", "/ ").split()) for one in aspects) + 2,
        labelLimit=120,
        ticks=False,
        domain=False,
        labelFlush=False,
    )
    cells = alt.Chart(rows).encode(
        alt.X("group:N", title=None, sort=alt.EncodingSortField("rank", "min"), axis=across),
        _down("value"),
        tooltip=_TOOLTIP,
    )
    shades = cells.mark_rect(color=COLOURS["negative"], cursor="pointer", cornerRadius=3)
    text: dict[str, Any] = {"cursor": "pointer", "color": ink}
    return alt.layer(
        shades.encode(opacity=alt.Opacity("shade:Q", scale=None)).add_params(_pick()),
        cells.mark_text(fontSize=14, fontWeight=600, dy=-7, **text).encode(
            text="percent:N", opacity=_PALER_IF_FEW
        ),
        cells.mark_text(fontSize=11, dy=9, **text).encode(text="of:N", opacity=_PALER_IF_FEW),
    ).properties(height=alt.Step(_GRID_ROW))


def _side_by_side(counts: Any) -> Any:
    rows = _described(counts, counts.by)
    parts = _by_sign(rows)
    parts[["start", "end"]] = parts[["start", "end"]].div(parts.mentions, axis=0)
    whiskers = alt.Chart(rows.assign(sign="negative")).mark_rule(
        strokeWidth=2, yOffset=12, color=_GREY
    )
    return _in_rows(
        _stacked(parts, alt.Scale(domain=[0, 1 / 0.68], nice=False), 0),
        whiskers.encode(x="low:Q", x2="high:Q", y=_down("name"), tooltip=_TOOLTIP),
        _column(rows, "total", "Mentions", 0.71, 0.09),
        _column(rows.assign(sign="negative"), "interval", "Negative share", 0.81, 0.19),
    )


def _over_time(counts: Any, bins: Bins) -> list[Any]:
    rows = _described(counts, counts.by)
    # Periods with no mention keep their place.
    periods = bins.names[bins.names.index(rows.by.iloc[0]) : bins.names.index(rows.by.iloc[-1]) + 1]
    x = alt.X(
        "by:O",
        title=None,
        scale=alt.Scale(type="band", domain=periods, paddingInner=0.15, paddingOuter=0.05),
        axis=alt.Axis(labelAngle=0, labelOverlap="greedy", labelSeparation=12, ticks=False),
    )
    up: dict[str, Any] = {"minExtent": 56, "tickCount": 4}
    share = alt.Chart(rows.assign(sign="negative")).encode(
        x, opacity=_FAINT_IF_FEW, tooltip=_TOOLTIP
    )
    red = COLOURS["negative"]
    y = alt.Y("share:Q", title="Negative share", axis=alt.Axis(format="%", **up))
    trend = alt.layer(
        share.mark_rule(color=red, strokeWidth=2).encode(y="low:Q", y2="high:Q"),
        share.mark_circle(color=red, size=90, cursor="pointer").encode(y).add_params(_pick()),
    )
    volume = (
        alt.Chart(_by_sign(rows))
        .mark_bar(cursor="pointer")
        .encode(
            x,
            alt.Y("start:Q", title="Mentions", axis=alt.Axis(tickMinStep=1, **up)),
            y2="end:Q",
            color=_SIGN_COLOUR,
            tooltip=_TOOLTIP,
        )
    )
    return [trend.properties(height=230), volume.add_params(_pick()).properties(height=230)]


def _described(counts: Any, names: Any) -> Any:
    return counts.assign(
        **{field: EVERY for field in PICKED_FIELDS if field not in counts},
        name=names.replace("", "(empty)"),
        order=range(len(counts)),
        total=[f"{number:,}" for number in counts.mentions],
        interval=[figures.interval(row) for row in counts.itertuples()],
    )


def _by_sign(rows: Any) -> Any:
    """Return a row for each sign, with where its part of a stack starts and ends."""
    ends = rows[list(SIGNS)].cumsum(axis=1)
    parts = pd.concat(
        rows.assign(sign=sign, part=rows[sign], start=ends[sign] - rows[sign], end=ends[sign])
        for sign in SIGNS
    )
    return parts[parts.part > 0].reset_index(drop=True)


def _stacked(parts: Any, scale: alt.Scale, least: float) -> Any:
    """A part gets its count if it is wider than `least`, or a twentieth of a bar of shares."""
    bars = (
        alt.Chart(parts)
        .mark_bar(size=_ROW - 12, cursor="pointer")
        .encode(
            alt.X("start:Q", scale=scale, axis=None),
            _down("name"),
            x2="end:Q",
            color=_SIGN_COLOUR,
            opacity=_FAINT_IF_FEW,
            tooltip=_TOOLTIP,
        )
    )
    # White figures cannot be read on a faint bar.
    wide = parts[
        (parts.end - parts.start > (least or 0.05)) & (parts.mentions >= figures.FEW_MENTIONS)
    ]
    counts = _text(wide.assign(middle=(wide.start + wide.end) / 2), color="white", fontSize=11)
    return bars.add_params(_pick()) + counts.encode(
        x="middle:Q", text=alt.Text("part:Q", format=",")
    )


def _column(rows: Any, field: str, title: str, at: float, wide: float, sign: str = "") -> Any:
    """Return text at a share of the width, under a heading."""
    place: dict[str, Any] = {
        "align": "left",
        "x": alt.expr(f"width * {at}"),
        "limit": alt.expr(f"width * {wide}"),
    }
    cells = _text(rows, color=COLOURS.get(sign, _GREY), **place).encode(
        text=f"{field}:N", opacity=_PALER_IF_FEW
    )
    heading = alt.Chart(rows.head(1).assign(group=None, by=None)).mark_text(
        text=title, y=-10, color=_GREY, fontWeight=600, fontSize=12, **place
    )
    return cells + heading


def _text(rows: Any, **style: Any) -> Any:
    marks = alt.Chart(rows).mark_text(**{"cursor": "pointer", "fontSize": 13, **style})
    return marks.encode(y=_down("name"), tooltip=_TOOLTIP)


def _down(field: str) -> alt.Y:
    axis = alt.Axis(
        labelLimit=190,
        labelFontSize=14,
        labelPadding=8,
        ticks=False,
        domain=False,
        labelFlush=False,
    )
    return alt.Y(f"{field}:N", title=None, sort=alt.EncodingSortField("order", "min"), axis=axis)


def _in_rows(*layers: Any) -> Any:
    return alt.layer(*layers).properties(height=alt.Step(_ROW))


def _pick() -> Any:
    """One layer's selection hears the clicks on all of them."""
    return alt.selection_point(PICKED, fields=list(PICKED_FIELDS), toggle=False)
