"""Time from pressing Enter to the painted next sentence, with the worker idle and at work.

    python -m benchmarks.labelling_latency DATA

It needs Chromium and `make spacy`, and the folder that `rncrf fetch` filled.
"""

import shutil
import statistics
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from playwright.sync_api import sync_playwright

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.learning.bases import choose_base
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects import catalogue
from annotation.workspace import Workspace
from benchmarks.workloads import gold_sentences, write_corpus
from rncrf.formats.reading import read_sentences
from rncrf.text.labels import ASPECT
from rncrf.text.sentences import Sentence
from tests.browser.labeller import Labeller
from tests.browser.server import Server

FULLY_LABELLED = 600
POOL = 900
SUMMARISED = 100_000
PAUSE_MS = 250

# A task queued from an animation frame runs once that frame has been painted. The clock starts
# at the key event's own time stamp, so any wait for a busy page counts too.
STOPWATCH = """() => window.addEventListener("keydown", (event) => {
  window.lap = new Promise((resolve) => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(performance.now() - event.timeStamp);
    channel.port2.postMessage(null);
  }));
}, {capture: true})"""


def prepare(workspace: Workspace, data: Path, preset: str, task: str) -> int:
    """Make a project with given aspects and a model, so that sentences come with suggestions."""
    rows = gold_sentences(data)[: FULLY_LABELLED + POOL]
    rows[FULLY_LABELLED:] = [
        replace(row, labels=row.labels.only([ASPECT])) for row in rows[FULLY_LABELLED:]
    ]
    project = catalogue.create_project(workspace, OPERATOR, "Latency")
    catalogue.change_settings(
        workspace, project.id, OPERATOR, retrain_every=0, preset=preset, task=task
    )
    source = ImportOrigin("res14-train.jsonl")
    import_sentences(workspace, project.id, OPERATOR, rows, source, "spacy:en_core_web_md")
    train_project(workspace, project.id, TrainOptions())
    return project.id


def start_summary(workspace: Workspace, data: Path) -> Callable[[], bool]:
    """Have a second, large project summarised. Return a check that its sentences are being read."""
    corpus = workspace.folder.with_name("corpus.jsonl")
    write_corpus(data, SUMMARISED, corpus, open_every=1)
    rows = [Sentence(row.text) for row in read_sentences(corpus)]
    project = catalogue.create_project(workspace, OPERATOR, "Summarised")
    choose_base(workspace, project.id, OPERATOR, None)  # Else the worker also ranks it.
    import_sentences(workspace, project.id, OPERATOR, rows, ImportOrigin("reviews.txt"), "none")
    asked = jobs.request(workspace, project.id, OPERATOR, "summary")

    def predicting() -> bool:
        job = jobs.get(workspace, asked.id)
        if job is None or not job.pending:
            raise click.ClickException("The summary ended before the last press.")
        return job.stage.startswith("Read ")

    return predicting


def time_presses(screen: Labeller, presses: int, in_state: Callable[[], bool]) -> list[float]:
    laps: list[float] = []
    while len(laps) < presses:
        screen.page.wait_for_timeout(PAUSE_MS)
        if not in_state():
            continue
        before = screen.key
        screen.press("Enter")
        lap = screen.page.evaluate("window.lap")
        if screen.root.get_attribute("data-key") not in ("", str(before)):
            laps.append(lap)
        elif screen.root.get_by_text("Save it unfinished").is_visible():
            screen.press("s")  # The model left a triplet to the annotator.
        else:
            raise click.ClickException("Enter did not bring up a prefetched sentence.")
    return laps


def report(name: str, laps: list[float]) -> None:
    p95 = statistics.quantiles(laps, n=20)[-1]
    click.echo(f"| {name} | {len(laps)} | {statistics.median(laps):.0f} | {p95:.0f} |")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--presses", default=100, show_default=True)
@click.option("--preset", default="default", show_default=True)
@click.option("--task", default="terms", type=click.Choice(["terms", "triplets"]))
def main(data: Path, presses: int, preset: str, task: str) -> None:
    with (
        TemporaryDirectory() as folder,
        closing(Workspace(Path(folder, "workspace"))) as workspace,
        sync_playwright() as playwright,
    ):
        project_id = prepare(workspace, data, preset, task)

        def retraining() -> bool:
            job = jobs.latest(workspace, project_id, "retrain")
            if job is None or not job.pending:
                jobs.request(workspace, project_id, OPERATOR, "retrain")
            return job is not None and job.state == "running"

        server = Server(workspace.folder).start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.add_init_script(f"({STOPWATCH})()")
            page.goto(server.url)
            page.get_by_label("Your name").fill("Benchmark")
            page.get_by_role("button", name="Continue").click()
            screen = Labeller(page)
            screen.root.wait_for()
            click.echo("| Worker | Presses | Median (ms) | p95 (ms) |\n|---|---|---|---|")
            report("idle", time_presses(screen, presses, lambda: True))
            report("retraining", time_presses(screen, presses, retraining))
            summarising = start_summary(workspace, data)
            report("summarising", time_presses(screen, presses, summarising))
            report("both", time_presses(screen, presses, lambda: summarising() and retraining()))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
