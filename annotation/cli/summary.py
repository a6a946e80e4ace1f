"""`rncrf summary`"""

from pathlib import Path
from typing import Any

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import json_option, open_project, project_option, workspace_option
from annotation.cli.outputs import OUTPUT_FILE, format_by_suffix, whole_file
from annotation.cli.terminal import print_json, progress_bar, warn
from annotation.current_labels import refresh_stale
from annotation.summary import evidence, figures, provenance
from annotation.summary.columns import PERIODS, Bins, Filters, Period, columns_of
from annotation.summary.dates import ORDERS, Order
from annotation.summary.figures import SORTS, Sort
from annotation.summary.freshness import what_is_behind
from annotation.summary.predicting import update_summary
from annotation.summary.report import report_html
from annotation.summary.selection import Selection, read_summary
from annotation.summary.themes import listing
from annotation.summary.themes.listing import Listed
from annotation.wording import counted
from annotation.workspace import Workspace
from rncrf.errors import RncrfError
from rncrf.formats.tables.quad_table import TableFormat

_TABLES: dict[str, TableFormat] = {".csv": "csv", ".parquet": "parquet"}


def _conditions(_ctx: object, _param: object, given: tuple[str, ...]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for condition in given:
        name, sign, value = condition.partition("=")
        if not sign:
            raise click.BadParameter(f'"{condition}" is not like rating=5 or rating=1..3.')
        values.setdefault(name, []).append(value)
    return values


@click.command("summary")
@project_option
@click.option(
    "--complaints",
    "sign",
    flag_value="negative",
    help='List the common complaints, each as a sentence. JSON has their "text" and "reviews".',
)
@click.option("--praise", "sign", flag_value="positive", help="List the common praise instead.")
@click.option("--by", metavar="COLUMN", help="Compare the values of this column.")
@click.option(
    "--where",
    metavar="COLUMN=VALUE",
    multiple=True,
    callback=_conditions,
    help="Count only these rows. Numbers and dates also take LOW..HIGH.",
)
@click.option(
    "--period", type=click.Choice(PERIODS), help="For dates. Default: to fit their range."
)
@click.option("--dates", type=click.Choice(ORDERS), help="How to read a date like 03/04/2024.")
@click.option(
    "--sort",
    type=click.Choice(SORTS),
    default=SORTS[0],
    show_default=True,
    help="Which aspects come first: those with the most of these.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=15,
    show_default=True,
    help="How many lines to print. JSON has all.",
)
@click.option("--html", type=OUTPUT_FILE, help="Also write the report to this file.")
@click.option(
    "--table", type=OUTPUT_FILE, help="Also write each mention to this .csv or .parquet file."
)
@json_option
@workspace_option
def command(
    name: str,
    sign: str | None,
    by: str | None,
    where: dict[str, list[str]],
    period: Period | None,
    dates: Order | None,
    sort: Sort,
    top: int,
    html: Path | None,
    table: Path | None,
    as_json: bool,
    folder: Path | None,
) -> None:
    """Count what the reviews say about each aspect, or list their common complaints.

    It uses people's labels where there are any, and predicts the rest with the project's model,
    or else the starter.
    """
    if sign and by is not None:
        raise click.UsageError("A list cannot be compared --by a column. Narrow it with --where.")
    filters = Filters(where, dates)
    with open_project(folder, name) as (workspace, project):
        # A mistake in the options shows before the predicting, which may take long.
        columns = columns_of(workspace, project.id, OPERATOR)
        columns.matching(filters)
        if by is not None:
            columns[by].bins(dates, period)
        table_format = format_by_suffix(table, _TABLES, "csv") if table else "csv"
        if not project.last_parsed:
            raise RncrfError(f'The project "{project.name}" has no parsed sentences to summarise.')
        selection = _up_to_date(workspace, project.id).where(filters)
        rows = selection.sentences.row
        bins = None if by is None else selection.columns[by].bins(dates, period, rows)
        if sign and (reason := listing.why_absent(selection)):
            raise RncrfError(reason)
        themes = (
            listing.common(workspace, selection, sign, None if as_json else top) if sign else []
        )
        if (html or table) and selection.mentions.empty:
            raise RncrfError("Nothing is mentioned in these sentences, so no file was written.")
        if html:
            with whole_file(html) as out:
                out.write(report_html(workspace, selection, by, period, sort).encode())
        if table:
            with whole_file(table) as out:
                evidence.write_table(workspace, selection, out, table_format)
    if selection.uncounted:
        warn([f"It lacks {counted(selection.uncounted, 'sentence')} still being imported."])
    if selection.sentences.empty and selection.withheld.empty:
        warn([f"No sentence has {filters}."])
    if sign:
        _print_themes(themes, as_json)
        click.echo(listing.coverage(selection, sign, themes), err=True)
    elif as_json:
        print_json(figures.to_json(selection, _counts(selection, bins, sort)))
    else:
        _print_aspects(_counts(selection, bins, sort), top)
    for line in (*provenance.details(selection), provenance.trust(selection)):
        click.echo(line, err=True)
    if doubt := provenance.warning(selection):
        warn([doubt])


def _up_to_date(workspace: Workspace, project_id: int) -> Selection:
    refresh_stale(workspace, project_id)
    selection = read_summary(workspace, project_id, OPERATOR)
    if selection is None or what_is_behind(selection):
        with progress_bar() as progress:
            update_summary(workspace, project_id, progress)
        selection = read_summary(workspace, project_id, OPERATOR)
    assert selection
    return selection


def _counts(selection: Selection, bins: Bins | None, sort: Sort) -> Any:
    if bins is None:
        return figures.by_aspect(selection, sort)
    counts = figures.by_column(selection, bins, with_aspects=True)
    place = {name: number for number, name in enumerate(counts.by.unique())}
    counts = figures.sorted_by(counts, sort)
    return counts.sort_values("by", key=lambda names: names.map(place), kind="stable")


def _print_themes(themes: list[Listed], as_json: bool) -> None:
    if as_json:
        print_json([{"text": one.text, "reviews": one.reviews} for one in themes])
        return
    width = max((len(one.figures) for one in themes), default=0)
    for one in themes:
        click.echo(f"{one.figures:>{width}}  {_printable(one.text)}")


def _print_aspects(counts: Any, top: int) -> None:
    parts = list(counts.groupby("by", sort=False)) if "by" in counts else [("Aspect", counts)]
    for title, rows in parts:
        rows = rows.head(top)
        heading = _printable(title) or "(empty)"
        width = max(map(len, (heading, *rows.group)))
        click.echo(f"{heading:{width}}  Positive  Neutral  Negative  Negative share (95% interval)")
        for row in rows.itertuples():
            numbers = f"{row.positive:8,}  {row.neutral:7,}  {row.negative:8,}"
            click.echo(f"{_printable(row.group):{width}}  {numbers}  {figures.interval(row)}")
        click.echo()


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
