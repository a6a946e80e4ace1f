"""`rncrf summary`"""

from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import json_option, open_project, project_option, workspace_option
from annotation.cli.outputs import OUTPUT_FILE, format_by_suffix, whole_file
from annotation.cli.terminal import print_json, progress_bar, warn
from annotation.current_labels import refresh_stale
from annotation.summary import evidence, figures
from annotation.summary.columns import PERIODS, Bins, Filters, Period, columns_of
from annotation.summary.dates import ORDERS, Order
from annotation.summary.freshness import what_is_behind
from annotation.summary.predicting import update_summary
from annotation.summary.selection import Selection, read_summary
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
    "--top",
    type=click.IntRange(1),
    default=15,
    show_default=True,
    help="How many aspects to print. JSON has all.",
)
@click.option("--html", type=OUTPUT_FILE, help="Also write the report to this file.")
@click.option(
    "--table", type=OUTPUT_FILE, help="Also write each mention to this .csv or .parquet file."
)
@json_option
@workspace_option
def command(
    name: str,
    by: str | None,
    where: dict[str, list[str]],
    period: Period | None,
    dates: Order | None,
    top: int,
    html: Path | None,
    table: Path | None,
    as_json: bool,
    folder: Path | None,
) -> None:
    """Count what the reviews say about each aspect.

    It uses people's labels where there are any, and predicts the rest with the project's model,
    or else the starter.
    """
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
        if (html or table) and selection.mentions.empty:
            raise RncrfError("Nothing is mentioned in these sentences, so no file was written.")
        if html:
            from annotation.summary.report import report_html  # Altair is slow to import.

            with whole_file(html) as out:
                out.write(report_html(workspace, selection, by, period).encode())
        if table:
            with whole_file(table) as out:
                evidence.write_table(workspace, selection, out, table_format)
    if selection.uncounted:
        warn([f"It lacks {counted(selection.uncounted, 'sentence')} still being imported."])
    if selection.sentences.empty:
        warn([f"No sentence has {filters}."])
    if as_json:
        print_json(figures.to_json(selection, bins))
    else:
        _print(selection, bins, top)
    for line in figures.provenance(selection):
        click.echo(line, err=True)


def _up_to_date(workspace: Workspace, project_id: int) -> Selection:
    refresh_stale(workspace, project_id)
    selection = read_summary(workspace, project_id, OPERATOR)
    if selection is None or what_is_behind(selection):
        with progress_bar() as progress:
            update_summary(workspace, project_id, progress)
        selection = read_summary(workspace, project_id, OPERATOR)
    assert selection
    return selection


def _print(selection: Selection, bins: Bins | None, top: int) -> None:
    if bins:
        counts = figures.by_column(selection, bins, with_aspects=True)
        parts = list(counts.groupby("by", sort=False))
    else:
        parts = [("Aspect", figures.by_aspect(selection))]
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
