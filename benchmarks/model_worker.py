"""The real worker on SemEval-2014's restaurants: how long a retrain takes, and its peak memory.

    python -m benchmarks.model_worker DATA

Every sentence has its aspects. 150 get their opinions, and then 20 more before each warm retrain.
"""

import argparse
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.job_arguments import TypedSentence
from annotation.learning.training_options import TrainOptions
from annotation.projects import catalogue
from annotation.worker.processes import end, spawn
from annotation.workspace import Workspace
from benchmarks.workloads import SAMPLED_EVERY, gold_lines, run
from db import projects
from db.learning import rankings

FIRST_LABELS, NEW_LABELS, ROUNDS = 150, 20, 3


def measure(workspace: Workspace, worker: psutil.Process, data: Path, parser: str) -> None:
    options = ("--workspace", workspace.folder, "--project", "res14", "--parser", parser)
    run("import", data / "semeval14/restaurants-train.xml", *options)
    test = workspace.folder / "test.jsonl"
    test.write_bytes(b"".join(gold_lines(data, "test")))
    run("import", test, "--split", "test", *options)
    project = catalogue.project_named(workspace, "res14")
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0)

    def report(title: str, kind: str, arguments: TrainOptions | TypedSentence) -> None:
        started, cpu_before, peak = time.perf_counter(), sum(worker.cpu_times()[:2]), 0
        job_id = jobs.request(workspace, project.id, OPERATOR, kind, arguments).id
        while (job := jobs.get(workspace, job_id)) and job.state in ("queued", "running"):
            peak = max(peak, worker.memory_info().rss)
            time.sleep(SAMPLED_EVERY)
        if job and job.error:
            raise RuntimeError(job.error)
        print(
            f"{title}: {time.perf_counter() - started:.1f} s, "
            f"{sum(worker.cpu_times()[:2]) - cpu_before:.1f} s of CPU, peak {peak / 2**20:,.0f} MB"
        )

    def is_encoding() -> bool:
        with workspace.database.read() as connection:
            ranking = rankings.active(connection, projects.get(connection, project.id))
        return ranking is not None and ranking.partial

    rows = gold_lines(data)
    labelled = workspace.folder / "labelled.jsonl"
    for turn in range(ROUNDS + 1):
        labelled.write_bytes(b"".join(rows[: FIRST_LABELS + turn * NEW_LABELS]))
        run("import", labelled, *options)
        title = "warm retrain" if turn else "first retrain, before the pool is encoded"
        report(title, "retrain", TrainOptions(warm=True))
        while is_encoding():
            time.sleep(0.5)
    report("loading the parser to try a sentence", "try", TypedSentence("The soup was cold."))
    report("cold retrain", "retrain", TrainOptions())


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    arguments = options.parse_args()
    with TemporaryDirectory() as folder, closing(Workspace(Path(folder))) as workspace:
        worker = spawn("annotation.worker.main", workspace.folder)
        try:
            measure(workspace, psutil.Process(worker.pid), arguments.data, arguments.parser)
        finally:
            end(worker)


if __name__ == "__main__":
    main()
