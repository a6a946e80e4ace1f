"""A summary as one HTML file, which loads nothing and runs no script."""

import io
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Final

import jinja2

from annotation.summary import charts, figures
from annotation.summary.columns import Bins, Period
from annotation.summary.evidence import Example, examples
from annotation.summary.grouping import NO_ASPECT
from annotation.summary.selection import Selection
from annotation.workspace import Workspace
from rncrf.text.labels import in_text_order

CHARTED: Final = 20
QUOTED: Final = 6
"""How many aspects get example sentences."""
LISTED: Final = 100
MOST_COLUMNS: Final = 6
_WIDTH: Final = 920


def report_html(
    workspace: Workspace, selection: Selection, by: str | None = None, period: Period | None = None
) -> str:
    """Compare by the one column, or else by each that has a few values or holds dates."""
    counts = figures.by_aspect(selection)
    named = counts[counts.group != NO_ASPECT]
    aspects = list(named.group)
    compared = []
    for name, bins in _columns(selection, by, period).items() if len(counts) else ():
        values = figures.by_column(selection, bins)
        drawn = charts.comparison(values, bins)
        if aspects and not bins.period:
            drawn.append(charts.grid(selection, bins, aspects[: charts.GRID_ASPECTS]))
        compared.append((name, bins.period, [*map(_svg, drawn)], charts.left_out(values, bins)))
    quoted = {
        aspect: {
            sign: _quotes(workspace, selection.about(aspect, sign))
            for sign in ("positive", "negative")
        }
        for aspect in aspects[:QUOTED]
    }
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    page: str = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined).render(
        selection=selection,
        day=datetime.fromtimestamp(workspace.clock(), UTC).date(),
        provenance=figures.provenance(selection),
        signs=figures.headline(selection),
        colours=charts.COLOURS,
        bars=_svg(charts.aspect_bars(selection, named.head(CHARTED))) if aspects else "",
        compared=compared,
        quoted=quoted,
        rows=list(counts.head(LISTED).itertuples()),
        aspects=len(counts),
        interval=figures.interval,
        few=figures.FEW_MENTIONS,
    )
    return page


def _columns(selection: Selection, by: str | None, period: Period | None) -> dict[str, Bins]:
    order, rows = selection.filters.order, selection.sentences.row
    if by is not None:
        return {by: selection.columns[by].bins(order, period, rows)}
    found: dict[str, Bins] = {}
    for name in selection.columns.names:
        dates = selection.columns[name].dates(order)
        if len(found) < MOST_COLUMNS and not (dates and dates.doubt and order is None):
            bins = selection.columns[name].bins(order, period, rows)
            used = len(set(bins.of_row[rows]))
            if used > 1 and (bins.period or used <= charts.MOST_VALUES):
                found[name] = bins
    return found


def _svg(chart: Any) -> str:
    out = io.StringIO()
    chart.properties(width=_WIDTH).configure_view(stroke=None).save(out, format="svg")
    return out.getvalue()


def _quotes(workspace: Workspace, selection: Selection) -> list[list[tuple[str, str]]]:
    different = {one.sentence.text: one for one in examples(workspace, selection, 0, 12)}
    return [*map(_pieces, different.values())][:3]


def _pieces(example: Example) -> list[tuple[str, str]]:
    """Cut the text at its spans. Each piece has its label, or none."""
    text, pieces, done = example.sentence.text, [], 0
    for span in in_text_order(example.spans):
        pieces += [(text[done : span.start], ""), (text[span.start : span.end], span.label.lower())]
        done = span.end
    return [*pieces, (text[done:], "")]
