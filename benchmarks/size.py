"""Time importing, labelling, searching, every screen and exporting, as a project grows.

    python -m benchmarks.size DATA 5000 50000 500000

It prints a Markdown table with a column for each size. With --keep FOLDER the workspaces stay,
and a later run with --only reuses them.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from annotation.accounts.roles import OPERATOR, person_named
from annotation.labelling import queue, saving
from annotation.labelling.browsing import Wanted, browse
from annotation.projects import catalogue
from annotation.projects.backups import back_up_daily
from annotation.workspace import Workspace
from benchmarks.workloads import run, write_corpus
from db.records import Person
from pages.shell.screens import SCREENS
from tests.browser.server import Server
from tests.headless import visit

Figures = Iterator[tuple[str, str]]

PROJECT = "large"
SEED_SENTENCES = 3000
REPEATS = 200
SCREEN_VISITS = 9
SECONDS_BETWEEN_SAVES = 0.25
SEARCHES = {
    "a common word": Wanted("food"),
    "a word that occurs once": Wanted("visit4321"),
    "a phrase": Wanted('"wine list"'),
    "two words that never meet": Wanted("sushi pizza"),
    "a state": Wanted(state="partly labelled"),
    "a word and a state": Wanted("service", state="partly labelled"),
    "a common word in an empty split": Wanted("food", split="test"),
}


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def spread(laps: list[float]) -> str:
    p95 = statistics.quantiles(laps, n=20, method="inclusive")[-1]
    return f"{statistics.median(laps):.1f} / {p95:.1f}"


def label_one(workspace: Workspace, project_id: int, person: Person) -> float:
    """Save the next sentence as it stands, and return how long the save took."""
    (task,) = queue.next_tasks(workspace, project_id, person, 1)
    uid = f"{project_id}-{task.key}"
    answer = saving.Submission(uid, task.key, task.given.spans, given=task.given)
    return milliseconds(partial(saving.save, workspace, project_id, person, answer))


def importing(workspace: Workspace, data: Path, size: int) -> Figures:
    """Import the first sentences, and then the whole file while somebody labels those."""
    corpus = workspace.folder / "corpus.jsonl"
    command = ("import", corpus, "--parser", "none", *_project_options(workspace))
    write_corpus(data, min(SEED_SENTENCES, size), corpus, open_every=5)
    run(*command)
    project = catalogue.project_named(workspace, PROJECT)
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0)
    write_corpus(data, size, corpus, open_every=5)
    person, laps = person_named(workspace, "during"), []
    with ThreadPoolExecutor(1) as background:
        running = background.submit(run, *command)
        while not running.done():
            laps.append(label_one(workspace, project.id, person))
            time.sleep(SECONDS_BETWEEN_SAVES)
    cost = running.result()
    corpus.unlink()
    yield "Import (s)", f"{cost.seconds:.1f}"
    yield "Import (CPU s)", f"{cost.cpu_seconds:.1f}"
    yield "Import, peak memory (MB)", f"{cost.megabytes:.0f}"
    yield "Save during the import (ms)", spread(laps)
    yield "Slowest save during the import (ms)", f"{max(laps):.0f}"
    yield "Database (MB)", f"{workspace.database.path.stat().st_size / 2**20:.0f}"


def querying(workspace: Workspace, _data: Path, _size: int) -> Figures:
    project, person = catalogue.project_named(workspace, PROJECT), person_named(workspace, "timed")
    saves = [label_one(workspace, project.id, person) for _ in range(REPEATS)]
    yield "Save (ms)", spread(saves)
    searches = {**SEARCHES, "a word in one person's work": Wanted("food", person_id=person.id)}
    queries: dict[str, Callable[[], object]] = {
        "Next sentence": partial(queue.next_tasks, workspace, project.id, person, 1),
        "Next 25 sentences": partial(queue.next_tasks, workspace, project.id, person, 25),
        **{
            f"Search for {name}": partial(browse, workspace, project.id, OPERATOR, search)
            for name, search in searches.items()
        },
    }
    for name, query in queries.items():
        yield f"{name} (ms)", spread([milliseconds(query) for _ in range(REPEATS)])


def visiting(workspace: Workspace, _data: Path, _size: int) -> Figures:
    back_up_daily(workspace)  # Or the worker would be making it meanwhile.
    server = Server(workspace.folder, env={"RNCRF_PARSER": "none"}).start()
    try:
        with visit(server, "timed") as visitor:
            for name, screen in SCREENS.items():
                laps = [milliseconds(partial(visitor.open, name)) for _ in range(SCREEN_VISITS)]
                if visitor.errors:
                    raise click.ClickException(f"{screen.title}: {visitor.errors[0]}")
                yield f"{screen.title} screen (ms)", f"{statistics.median(laps):.0f}"
    finally:
        server.stop()


def exporting(workspace: Workspace, _data: Path, _size: int) -> Figures:
    options = _project_options(workspace)
    project = catalogue.project_named(workspace, PROJECT)
    count = catalogue.status(workspace, project.id).train.complete
    out = workspace.folder / "exported"
    peaks = []
    for format in ("bio", "jsonl", "conllu", "semeval", "csv"):
        cost = run("export", "--format", format, "-o", out, *options)
        yield f"Export {format} (sentences a CPU second)", f"{count / cost.cpu_seconds:,.0f}"
        peaks.append(cost.megabytes)
    yield "Export, peak memory (MB)", f"{max(peaks):.0f}"
    out.unlink()


def _project_options(workspace: Workspace) -> tuple[object, ...]:
    return "--workspace", workspace.folder, "--project", PROJECT


PARTS = {"import": importing, "queries": querying, "screens": visiting, "export": exporting}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sizes", type=int, nargs=-1, required=True)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True)
def main(data: Path, sizes: tuple[int, ...], keep: Path | None, only: tuple[str, ...]) -> None:
    click.echo(f"| Sentences | {' | '.join(f'{size:,}' for size in sizes)} |")
    click.echo("|---|" + "--:|" * len(sizes))
    with TemporaryDirectory() as scratch:
        for part in only or PARTS:
            rows: dict[str, list[str]] = {}
            for size in sizes:
                with closing(Workspace(Path(keep or scratch, str(size)))) as workspace:
                    for name, figure in PARTS[part](workspace, data, size):
                        rows.setdefault(name, []).append(figure)
            for name, figures in rows.items():
                click.echo(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
