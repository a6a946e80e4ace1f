"""A summary as one HTML file, which loads nothing, runs no script and fits a phone."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Final, NamedTuple

import jinja2

from annotation.summary import figures, provenance
from annotation.summary.columns import Bins, Period
from annotation.summary.evidence import Example, examples
from annotation.summary.figures import Sort
from annotation.summary.grouping import NO_ASPECT
from annotation.summary.mentions import SIGNS
from annotation.summary.selection import Selection
from annotation.summary.themes import listing
from annotation.workspace import Workspace
from rncrf.text.labels import in_text_order

THEMES: Final = {"negative": 15, "positive": 8}
CHARTED: Final = 20
QUOTED: Final = 6
"""How many aspects get example sentences."""
LISTED: Final = 100
MOST_COLUMNS: Final = 4
_QUOTES: Final = 3
_QUOTED_AMONG: Final = 15
_QUOTABLE_LENGTH: Final = range(20, 200)


class Compared(NamedTuple):
    name: str
    period: Period | None
    rows: list[Any]
    left_out: str
    grid: dict[str, dict[str, Any]]
    """Each value's cells, by aspect."""


def report_html(
    workspace: Workspace,
    selection: Selection,
    by: str | None = None,
    period: Period | None = None,
    sort: Sort = "mentions",
) -> str:
    """Compare by the one column, or else by the stars, the dates and a few kinds of thing."""
    counts = figures.by_aspect(selection, sort)
    named = counts[counts.group != NO_ASPECT]
    aspects = list(named.group)
    gridded = aspects[: figures.GRID_ASPECTS]
    columns = _columns(selection, by, period) if len(counts) else {}
    themes = {
        sign: listing.common(workspace, selection, sign, most) for sign, most in THEMES.items()
    }
    return _template().render(
        selection=selection,
        day=datetime.fromtimestamp(workspace.clock(), UTC).date(),
        trust=provenance.trust(selection),
        warning=provenance.warning(selection),
        details=provenance.details(selection),
        signs={
            sign: figures.overall(selection, SIGNS.index(sign))
            for sign in (reversed(SIGNS) if len(counts) else ())
        },
        themes=themes,
        theme_titles=listing.TITLES,
        coverage={sign: listing.coverage(selection, sign, one) for sign, one in themes.items()},
        no_themes=listing.why_absent(selection),
        charted=list(named.head(CHARTED).itertuples()),
        words={
            sign: figures.opinion_words(selection, aspects[:CHARTED], sign, 3) for sign in THEMES
        },
        compared=[_compared(selection, name, bins, gridded) for name, bins in columns.items()],
        gridded=gridded,
        quoted={
            aspect: {sign: _quotes(workspace, selection.about(aspect, sign)) for sign in THEMES}
            for aspect in aspects[:QUOTED]
        },
        rows=list(counts.head(LISTED).itertuples()),
        aspects=len(counts),
        interval=figures.interval,
        few=figures.FEW_MENTIONS,
    )


@cache
def _template() -> jinja2.Template:
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(
        source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return template


def _columns(selection: Selection, by: str | None, period: Period | None) -> dict[str, Bins]:
    """Other numbers than the stars, such as thumbs-up counts and flags, have to be asked for."""
    order, rows = selection.filters.order, selection.sentences.row
    if by is not None:
        return {by: selection.columns[by].bins(order, period, rows)}
    found: dict[str, Bins] = {}
    for name in selection.columns.names:
        column = selection.columns[name]
        if dates := column.dates(order):
            is_plain = not dates.doubt or order in dates.orders
        else:
            is_stars = selection.stars and selection.stars.column == name
            is_plain = bool(is_stars) or column.numbers is None
        if is_plain and len(found) < MOST_COLUMNS:
            bins = column.bins(order, period, rows)
            used = len({bins.names[code] for code in set(bins.of_row[rows])} - {""})
            # A name or a title differs in nearly every review.
            most = min(figures.MOST_VALUES, selection.sentences.review.nunique() / 2)
            if used > 1 and (bins.is_ordered or used <= most):
                found[name] = bins
    return found


def _compared(selection: Selection, name: str, bins: Bins, aspects: list[str]) -> Compared:
    counts = figures.by_column(selection, bins)
    grid: dict[str, dict[str, Any]] = {}
    for cell in () if bins.period else figures.grid(selection, bins, aspects).itertuples():
        grid.setdefault(cell.by, {})[cell.group] = cell
    rows = list(figures.worth_drawing(counts, bins).itertuples())
    return Compared(name, bins.period, rows, figures.left_out(counts, bins), grid)


def _quotes(workspace: Workspace, selection: Selection) -> list[list[tuple[str, str]]]:
    """Return the surest sentences, and among those the ones of a length to quote."""
    surest = examples(workspace, selection, 0, _QUOTED_AMONG)
    different = {one.sentence.text: one for one in surest}
    texts = sorted(different, key=lambda text: len(text) not in _QUOTABLE_LENGTH)
    return [_pieces(different[text]) for text in texts[:_QUOTES]]


def _pieces(example: Example) -> list[tuple[str, str]]:
    """Cut the text at its spans. Each piece has its label, or none."""
    text, pieces, done = example.sentence.text, [], 0
    for span in in_text_order(example.spans):
        pieces += [(text[done : span.start], ""), (text[span.start : span.end], span.label.lower())]
        done = span.end
    return [*pieces, (text[done:], "")]
