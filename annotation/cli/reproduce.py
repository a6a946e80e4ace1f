"""`rncrf reproduce`: the papers' experiments."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from annotation.cli.options import workspace_option
from annotation.cli.outputs import OUTPUT_FOLDER
from annotation.cli.terminal import progress_bar
from annotation.workspace import workspace_folder
from rncrf.errors import RncrfError

if TYPE_CHECKING:
    from rncrf.papers.reproduce.runner import Failure

_FOLDER = click.Path(file_okay=False, path_type=Path)


def _list_experiments(context: click.Context, option: click.Option, wanted: bool) -> None:
    if wanted:
        from rncrf.papers.reproduce.catalogue import EXPERIMENTS

        for experiment in EXPERIMENTS:
            click.echo(f"{experiment.name}: {experiment.title}")
            click.echo(f"  data sets: {', '.join(experiment.datasets)} ({experiment.split} split)")
            click.echo(f"  systems: {', '.join(system.name for system in experiment.systems)}")
        context.exit()


@click.command()
@click.argument("experiments", nargs=-1)
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_experiments,
    help="List the experiments and their systems.",
)
@click.option("--data", type=_FOLDER, required=True, help="The folder that `rncrf fetch` fills.")
@click.option(
    "-o",
    "--out",
    type=OUTPUT_FOLDER,
    help="For results, caches and report.html. Default: reproduction/ in the workspace.",
)
@click.option("--system", "systems", multiple=True, help="Only this system. Repeatable.")
@click.option("--dataset", "datasets", multiple=True, help="Only this data set. Repeatable.")
@click.option(
    "--vectors",
    multiple=True,
    default=["data"],
    show_default=True,
    help="data (vectors/DATASET.w2v.txt), trained[:START], spacy:NAME, or a file. Repeatable.",
)
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="How many.")
@click.option(
    "--split",
    type=click.Choice(["test", "development"]),
    help="What to score on. Default: each experiment's own.",
)
@click.option(
    "--parser",
    envvar="RNCRF_PARSER",
    default="stanza",
    help="stanza or spacy:NAME. Default: RNCRF_PARSER, else stanza.",
)
@click.option("--jobs", type=click.IntRange(1), default=1, help="How many runs at a time.")
@click.option("--device", default="cpu", show_default=True, help="A torch device, such as cuda.")
@click.option("--report-only", is_flag=True, help="Train nothing; report the stored results.")
@workspace_option
def command(
    experiments: tuple[str, ...],
    data: Path,
    out: Path | None,
    systems: tuple[str, ...],
    datasets: tuple[str, ...],
    vectors: tuple[str, ...],
    seeds: int,
    split: Literal["test", "development"] | None,
    parser: str,
    jobs: int,
    device: str,
    report_only: bool,
    folder: Path | None,
) -> None:
    """Run the papers' EXPERIMENTS (default: all), and print our figures beside theirs.

    Each run is stored as it ends, so the same command resumes after an interruption.
    """
    from rncrf.papers.reproduce.catalogue import EXPERIMENTS, select
    from rncrf.papers.reproduce.markdown import as_markdown
    from rncrf.papers.reproduce.materials import Materials
    from rncrf.papers.reproduce.report import require_papers_extra, write_report
    from rncrf.papers.reproduce.runner import carry_out, plan
    from rncrf.papers.reproduce.tables import gather

    require_papers_extra()
    chosen = select(EXPERIMENTS, experiments, systems=systems, datasets=datasets, split=split)
    out = out or workspace_folder(folder) / "reproduction"
    materials = Materials(data.resolve(), out.resolve(), parser, device)
    with progress_bar() as progress:
        planned = plan(materials, chosen, seeds=range(seeds), vectors=vectors, progress=progress)
        failures = [] if report_only else carry_out(planned, jobs=jobs, progress=progress)
    tables = gather(planned)
    click.echo(as_markdown(tables))
    write_report(tables, parser, out / "report.html")
    click.echo(f"Saved {out / 'report.html'}.", err=True)
    if failures:
        raise RncrfError(_describe(failures))


def _describe(failures: "list[Failure]") -> str:
    runs_by_cause = defaultdict(list)
    for failure in failures:
        runs_by_cause[failure.message].append(failure.run)
    lines = [
        f"{first}{f' (and {len(others)} more)' if others else ''}: {cause}"
        for cause, (first, *others) in runs_by_cause.items()
    ]
    return "\n".join(["Some runs failed. The rest are stored.", *lines])
