"""SIGKILL the server, the worker and an import at random moments, and check what is left.

Each function yields, for every round that passed its checks, what the kill interrupted.
"""

import io
import json
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import psutil
from websockets.exceptions import ConnectionClosed

from annotation import jobs
from annotation.accounts.roles import OPERATOR, person_named
from annotation.importing import uploads
from annotation.importing.files import import_incoming
from annotation.importing.opening import ImportOptions, open_import
from annotation.importing.ready_made import fill_with_sample
from annotation.labelling import queue, saving
from annotation.learning import model_versions
from annotation.projects.catalogue import change_settings, create_project, get_project, status
from annotation.worker.supervisor import Supervisor
from annotation.workspace import Workspace
from db.backups.backup import faults
from db.labels import annotations
from db.records import Job
from db.texts import imports
from rncrf.formats.files.source import NamedFile
from rncrf.model.record import read_manifest
from tests.browser.server import RNCRF, Server
from tests.headless import Json, Visitor, visit

PATIENCE_SECONDS = 180
FILE_ROWS, ROWS_ALREADY_THERE = 3000, 300


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def kill_imports(folder: Path, rounds: int, draw: Random) -> Iterator[str]:
    """The file adds sentences, and brings labels for those that the project has."""
    file, template = folder / "reviews.jsonl", folder / "template"
    with closing(Workspace(template)) as workspace:
        project_id = _project_of(workspace, ROWS_ALREADY_THERE)
    file.write_bytes(_rows(range(FILE_ROWS), labelled=True))
    duration = None
    for _ in range(rounds + 1):
        with closing(Workspace(shutil.copytree(template, folder / "round"))) as workspace:
            uid = _label_one(workspace, project_id)
            lasted = _import_until(workspace, file, duration and draw.uniform(0, duration))
            after = status(workspace, project_id)
            found = after.total.sentences, after.total.complete
            assert found in ((ROWS_ALREADY_THERE, 1), (FILE_ROWS, FILE_ROWS))
            _check(workspace, [uid])

            _import(workspace, project_id, file)
            again = status(workspace, project_id)
            assert again.total.sentences == again.total.complete == FILE_ROWS
            assert again.project.last_parsed == again.project.last_sentence
            _check(workspace, [uid])
        shutil.rmtree(workspace.folder)
        if duration is None:  # The first import is not killed: it is timed.
            duration = lasted
        else:
            yield "the import was whole" if found[0] == FILE_ROWS else "the import was absent"


def kill_servers(folder: Path, rounds: int, draw: Random) -> Iterator[str]:
    """An annotator saves as fast as the server answers, and resends what got no answer."""
    with closing(Workspace(folder / "workspace")) as workspace:
        project_id = _project_of(workspace, 200 * rounds)
        server = Server(workspace.folder, env={"RNCRF_PARSER": "none"})
        acknowledged: list[str] = []
        outbox: list[Json] = []
        try:
            for _ in range(rounds):
                with visit(server.start(), "annotator") as visitor:
                    visitor.open("label")
                    for item in outbox:
                        visitor.send(item)
                        acknowledged.append(item["uid"])
                    assert status(workspace, project_id).total.complete == len(acknowledged)
                    killer = threading.Timer(draw.uniform(0, 0.4), server.kill)
                    killer.start()
                    outbox = [_label_until_cut_off(visitor, acknowledged)]
                    killer.join()
                wait_for(lambda: not any(map(_is_alive, server.offspring)))
                _check(workspace, acknowledged)
                with workspace.database.read() as connection:
                    stored = annotations.is_saved(connection, outbox[0]["uid"])
                yield f"the label on its way was {'stored' if stored else 'not stored yet'}"
        finally:
            server.stop()


def kill_workers(folder: Path, rounds: int, draw: Random) -> Iterator[str]:
    """Each round asks for a retrain and an import. Both must finish after the kill."""
    with closing(Workspace(folder / "workspace")) as workspace:
        sample = create_project(workspace, OPERATOR, "sample").id
        fill_with_sample(workspace, sample)
        change_settings(workspace, sample, OPERATOR, preset="offline", retrain_every=0)
        growing = _project_of(workspace, 1)
        supervisor, acknowledged, duration = Supervisor(workspace), [], None
        supervisor.start()
        try:
            wait_for(_finished(workspace, [_retrain(workspace, sample)]))
            for number in range(rounds + 1):
                acknowledged.append(_label_one(workspace, sample))
                started = time.monotonic()
                asked = [_retrain(workspace, sample), _upload(workspace, growing, number)]
                if duration and supervisor.process:
                    time.sleep(draw.uniform(0, duration))
                    supervisor.process.kill()
                wait_for(_finished(workspace, asked))
                ended = [jobs.get(workspace, job.id) or job for job in asked]
                assert [(job.state, job.error) for job in ended] == [("done", None)] * 2
                assert status(workspace, growing).total.sentences == 1 + 500 * (number + 1)
                active = model_versions.active_version(workspace, sample)
                assert active.label_revision == get_project(workspace, sample).label_revision
                read_manifest(model_versions.folder_of(workspace, active))
                _check(workspace, acknowledged)
                if duration is None:  # The first round has no kill: it is timed.
                    duration = time.monotonic() - started
                else:
                    retried = [job.kind for job in ended if job.attempts > 1]
                    yield f"{' and '.join(retried) or 'no job'} had to start again"
        finally:
            supervisor.stop()


def _check(workspace: Workspace, acknowledged: list[str]) -> None:
    with workspace.database.write() as connection:
        assert faults(connection) == []
        connection.exec_driver_sql(
            "INSERT INTO sentences_fts (sentences_fts, rank) VALUES ('integrity-check', 1)"
        )
        assert all(annotations.is_saved(connection, uid) for uid in acknowledged)


def _rows(numbers: range, *, labelled: bool = False) -> bytes:
    spans = [{"start": 0, "end": 4, "label": "OPINION"}] if labelled else None
    rows = ({"id": n, "text": f"Warm bread at table {n}", "spans": spans} for n in numbers)
    return "\n".join(map(json.dumps, rows)).encode()


def _project_of(workspace: Workspace, sentences: int) -> int:
    project = create_project(workspace, OPERATOR, "reviews")
    change_settings(workspace, project.id, OPERATOR, retrain_every=0)
    file = workspace.folder / "first.jsonl"
    file.write_bytes(_rows(range(sentences)))
    _import(workspace, project.id, file)
    return project.id


def _import(workspace: Workspace, project_id: int, path: Path) -> None:
    file, options = NamedFile(path, path.name), ImportOptions(parser="none")
    incoming = open_import(workspace, project_id, file, options)
    import_incoming(workspace, project_id, OPERATOR, incoming)


def _label_one(workspace: Workspace, project_id: int) -> str:
    person = person_named(workspace, "annotator")
    (task,) = queue.next_tasks(workspace, project_id, person, 1)
    answer = saving.Submission(f"label-{task.key}", task.key, task.suggested.spans)
    saving.save(workspace, project_id, person, answer)
    return answer.uid


def _label_until_cut_off(visitor: Visitor, acknowledged: list[str]) -> Json:
    """Return the item that got no answer."""
    while True:
        item = visitor.next_label()
        try:
            visitor.send(item)
        except ConnectionClosed:
            return item
        acknowledged.append(item["uid"])


def _import_until(workspace: Workspace, file: Path, kill_after: float | None) -> float:
    """Run `rncrf import`, and return how long it went on after its first write."""
    project = get_project(workspace, 1)

    def has_begun() -> bool:
        with workspace.database.read() as connection:
            return bool(imports.unfinished(connection, project))

    command = [RNCRF, "import", file, "--project", project.name, "--workspace", workspace.folder]
    with subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: has_begun() or process.poll() is not None)
        started = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            assert process.wait(kill_after) == 0
        process.kill()
    return time.monotonic() - started


def _retrain(workspace: Workspace, project_id: int) -> Job:
    return jobs.request(workspace, project_id, OPERATOR, "retrain", {"warm": True})


def _upload(workspace: Workspace, project_id: int, number: int) -> Job:
    content = _rows(range(1 + 500 * number, 1 + 500 * (number + 1)))
    upload = uploads.receive(workspace, OPERATOR, "more.jsonl", len(content), io.BytesIO(content))
    return uploads.request_import(workspace, project_id, OPERATOR, upload, ImportOptions())


def _finished(workspace: Workspace, asked: list[Job]) -> Callable[[], bool]:
    return lambda: not any((jobs.get(workspace, job.id) or job).pending for job in asked)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False
