"""The tables as Markdown, padded so that they read well in a terminal too."""

from collections.abc import Sequence
from typing import Final

from rncrf.papers.reproduce.tables import Table, column_title

LEGEND: Final = (
    "F1 by exact offsets: our mean ± the standard deviation over seeds, then (the paper's figure). "
    "[1/3] counts the seeds done so far."
)


def as_markdown(tables: Sequence[Table]) -> str:
    return "\n\n".join([*map(_section, tables), LEGEND])


def _section(table: Table) -> str:
    titles = ["Vectors", *map(column_title, table.columns)]
    rows = [
        [row.system, row.vectors, *(str(row.cells[column]) for column in table.columns)]
        for row in table.rows
    ]
    contests = [
        [each.systems, each.vectors, *(str(each.gaps.get(column, "-")) for column in table.columns)]
        for each in table.contests
    ]
    parts = [
        f"## {table.experiment.title} ({table.experiment.split} split)",
        _grid(["System", *titles], rows),
        _grid(["Difference", *titles], contests) if contests else "",
        table.experiment.note,
    ]
    return "\n\n".join(filter(None, parts))


def _grid(header: list[str], rows: list[list[str]]) -> str:
    """Lay out the rows, without the columns that are empty in all of them."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    padded = []
    for title, *values in columns:
        width = max(map(len, [title, *values]))
        padded.append([text.ljust(width) for text in (title, "-" * width, *values)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded, strict=True))
