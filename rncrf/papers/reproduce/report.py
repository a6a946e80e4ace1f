"""The tables and their charts as one HTML file, which loads nothing and runs no script."""

import io
from collections.abc import Sequence
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import jinja2

from rncrf.errors import UnavailableError
from rncrf.metrics.significance import SHUFFLES
from rncrf.papers.reproduce.charts import chart_of
from rncrf.papers.reproduce.markdown import LEGEND
from rncrf.papers.reproduce.tables import Table, column_title


def require_papers_extra() -> None:
    if find_spec("vl_convert") is None:
        raise UnavailableError(
            "The report's charts need the papers extra. In rncrf's folder, run "
            '`pip install -e ".[papers]"`.'
        )


def write_report(tables: Sequence[Table], parser: str, path: Path) -> None:
    source = files("rncrf.papers.reproduce").joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined).render(
        sections=[(table, _svg(table)) for table in tables],
        parser=parser,
        legend=LEGEND,
        shuffles=f"{SHUFFLES:,}",
        column_title=column_title,
    )
    path.write_text(page, encoding="utf-8")


def _svg(table: Table) -> str:
    out = io.StringIO()
    if (chart := chart_of(table)) is not None:
        chart.save(out, format="svg")
    return out.getvalue()
