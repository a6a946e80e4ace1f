"""Altair charts of a table: our figures beside the paper's, or a sweep's curves."""

from typing import Final

import altair as alt
import pandas as pd

from rncrf.papers.reproduce.tables import Table, column_title

_PAPER: Final = "the paper"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS: Final = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_F1: Final = alt.Scale(zero=False, padding=12)


def chart_of(table: Table) -> alt.FacetChart | None:
    """Return the table's chart, or None while it has no result of ours."""
    if not any(cell.f1s for row in table.rows for cell in row.cells.values()):
        return None
    points = _points(table)
    sources = list(dict.fromkeys(points["source"]))
    ours = [source for source in sources if source != _PAPER]
    colours = {source: _COLOURS[index % len(_COLOURS)] for index, source in enumerate(ours)}
    if _PAPER in sources:
        colours[_PAPER] = "#222222"
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    base = alt.Chart(points).encode(color=alt.Color("source:N", scale=scale, title=None))

    axis = table.experiment.axis
    layers = _curves(base, axis) if axis else _dots(base, table)
    order = [column_title(column) for column in table.columns]
    faceted: alt.FacetChart = (
        layers.facet(alt.Facet("column:N", sort=order, title=None), columns=2)
        .resolve_scale(x="shared" if axis else "independent", y="independent" if axis else "shared")
        .configure_legend(orient="top", labelLimit=0, labelFontSize=12)
        .configure_header(labelFontSize=13, labelFontWeight="bold")
    )
    return faceted


def _dots(base: alt.Chart, table: Table) -> alt.LayerChart:
    systems = list(dict.fromkeys(row.system for row in table.rows))
    axis = alt.Axis(grid=True, title=None, labelLimit=0)
    base = base.encode(y=alt.Y("system:N", scale=alt.Scale(domain=systems), axis=axis))
    shape = alt.when(alt.datum.source == _PAPER).then(alt.value("diamond"))
    dots = base.mark_point(filled=True, size=60, opacity=0.85).encode(
        x=alt.X("f1:Q", scale=_F1, title="F1"), shape=shape.otherwise(alt.value("circle"))
    )
    spreads = base.mark_rule().encode(x=alt.X("low:Q", title="F1"), x2="high:Q")
    return alt.LayerChart(layer=[spreads, dots], width=330)


def _curves(base: alt.Chart, axis: str) -> alt.LayerChart:
    base = base.encode(x=alt.X("position:Q", title=axis))
    line = base.mark_line(point=True).encode(y=alt.Y("f1:Q", scale=_F1, title="F1"))
    band = base.mark_area(opacity=0.2).encode(y=alt.Y("low:Q", title="F1"), y2="high:Q")
    return alt.LayerChart(layer=[band, line], width=360, height=180)


def _points(table: Table) -> pd.DataFrame:
    points = []
    for row in table.rows:
        for column, cell in row.cells.items():
            figures = []
            if cell.f1s:
                source = f"ours, {row.vectors} vectors" if row.vectors else "ours"
                figures.append((source, cell.mean, cell.spread))
            if cell.published is not None:
                figures.append((_PAPER, cell.published, 0.0))
            points += [
                (row.system, row.position, column_title(column), source, f1, f1 - by, f1 + by)
                for source, f1, by in figures
            ]
    names = ["system", "position", "column", "source", "f1", "low", "high"]
    return pd.DataFrame(points, columns=names).drop_duplicates()
