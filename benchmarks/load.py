"""Many annotators on one server: how soon a label is acknowledged, and the server's memory.

    python -m benchmarks.load DATA --annotators 20 --labels 1200
    python -m benchmarks.load DATA --annotators 2 --labels 10000 --interval 0 --no-retrain

Each annotator is a websocket session that sends what the labeller sends. The worker retrains the
offline preset without a pause.
"""

import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.projects import catalogue
from annotation.workspace import Workspace
from benchmarks.workloads import run, write_corpus
from tests.browser.server import Server
from tests.headless import Visitor, visit

SPARE_SENTENCES = 1000
MEMORY_READINGS = 5


def prepare(workspace: Workspace, data: Path, labels: int) -> int:
    """Make a project with a model, so that the sentences come with suggestions."""
    corpus = workspace.folder / "corpus.jsonl"
    options = ("--workspace", workspace.folder, "--project", "load")
    write_corpus(data, 600, corpus, open_every=2)
    run("import", corpus, "--parser", "none", *options)
    write_corpus(data, labels + SPARE_SENTENCES, corpus, open_every=1, first=600)
    run("import", corpus, *options)
    run("train", "--preset", "offline", *options)
    project = catalogue.project_named(workspace, "load")
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0, preset="offline")
    return project.id


@dataclass
class Shift:
    """One stretch of labelling by everybody, and what was seen during it."""

    labels: int
    interval: float
    laps: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    retraining: list[bool] = field(default_factory=list)
    megabytes: dict[int, float] = field(default_factory=dict)
    cpu_seconds: float = 0.0

    def run(
        self, visitors: list[Visitor], web: psutil.Process, retrain: Callable[[], bool]
    ) -> None:
        cpu_before, draw = sum(web.cpu_times()[:2]), random.Random(0)
        each = self.labels // len(visitors)
        with ThreadPoolExecutor(len(visitors)) as threads:
            running = [threads.submit(self._annotate, one, each, draw.random()) for one in visitors]
            while wait(running, timeout=0.5).not_done:
                self.retraining.append(retrain())
                part = min(len(self.laps), self.labels - 1) * MEMORY_READINGS // self.labels
                self.megabytes[part] = web.memory_info().rss / 2**20
        self.cpu_seconds = sum(web.cpu_times()[:2]) - cpu_before
        self.errors += [str(error) for future in running if (error := future.exception())]
        self.errors += [error for visitor in visitors for error in visitor.errors]

    def _annotate(self, visitor: Visitor, labels: int, offset: float) -> None:
        """Time each label from when it was due, so that a late answer delays no clock."""
        start = time.perf_counter() + offset * self.interval
        for number in range(labels):
            due = start + number * self.interval if self.interval else time.perf_counter()
            time.sleep(max(0, due - time.perf_counter()))
            visitor.send(visitor.next_label())
            self.laps.append(1000 * (time.perf_counter() - due))


def report(shift: Shift, stored: int) -> None:
    laps = shift.laps
    click.echo(f"{len(laps):,} labels acknowledged, {stored:,} stored, errors: {shift.errors or 0}")
    click.echo(f"A retrain ran for {statistics.mean(shift.retraining):.0%} of the time")
    click.echo(
        f"Acknowledgement: median {statistics.median(laps):.0f} ms, "
        f"p95 {statistics.quantiles(laps, n=20)[-1]:.0f} ms, slowest {max(laps):.0f} ms"
    )
    click.echo(f"Web process: {1000 * shift.cpu_seconds / len(laps):.1f} ms of CPU a label")
    readings = ", ".join(f"{megabytes:.0f}" for megabytes in shift.megabytes.values())
    click.echo(f"Its memory after each fifth of the labels: {readings} MB")


def keep_retraining(workspace: Workspace, project_id: int) -> bool:
    """Keep one retrain waiting, and return whether one is running."""
    jobs.request(workspace, project_id, OPERATOR, "retrain")
    job = jobs.latest(workspace, project_id, "retrain")
    return job is not None and job.state == "running"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--annotators", default=20, show_default=True)
@click.option("--labels", default=1200, show_default=True, help="In all.")
@click.option("--interval", default=1.0, show_default=True, help="Seconds a label, each.")
@click.option("--retrain/--no-retrain", default=True, show_default=True)
def main(data: Path, annotators: int, labels: int, interval: float, retrain: bool) -> None:
    shift = Shift(labels, interval)
    with TemporaryDirectory() as folder, closing(Workspace(Path(folder, "load"))) as workspace:
        project_id = prepare(workspace, data, labels)
        before = catalogue.status(workspace, project_id).total.complete
        server = Server(workspace.folder, env={"RNCRF_PARSER": "none"}).start()
        with ExitStack() as held:
            held.callback(server.stop)
            names = [f"annotator {number}" for number in range(annotators)]
            visitors = [held.enter_context(visit(server, name)) for name in names]
            for visitor in visitors:
                visitor.open("label")
            while retrain and not keep_retraining(workspace, project_id):
                time.sleep(0.2)
            shift.run(
                visitors, server.process, lambda: retrain and keep_retraining(workspace, project_id)
            )
        report(shift, catalogue.status(workspace, project_id).total.complete - before)


if __name__ == "__main__":
    main()
