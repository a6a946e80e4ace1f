from io import BytesIO

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.importing.opening import ImportOptions
from annotation.importing.uploads import ImportRequest, receive
from annotation.worker import early_start, long_lane, running
from annotation.worker.early_start import EarlyStart
from annotation.worker.processes import end, spawn
from tests.making import stored

pytestmark = pytest.mark.slow


@pytest.fixture
def spawned(monkeypatch):
    processes = []
    monkeypatch.setenv("RNCRF_PARSER", "none")
    monkeypatch.setattr(
        early_start, "spawn", lambda *line: processes.append(spawn(*line)) or processes[-1]
    )
    yield processes
    for process in processes:
        end(process)


def upload(workspace):
    return receive(workspace, OPERATOR, "reviews.txt", 15, BytesIO(b"The tea was hot"))


def test_an_upload_starts_the_process_that_then_imports_it(workspace, project, spawned):
    early = EarlyStart(workspace, long_lane.__name__)
    early.step()
    assert not spawned
    request = ImportRequest(upload(workspace), ImportOptions())
    early.step()
    assert early.take(jobs.request(workspace, project.id, OPERATOR, "summary")) is None
    jobs.request(workspace, project.id, OPERATOR, "import", request)
    process = early.take(running.claim(workspace, ["import"]))
    early.step()
    assert (spawned, process.wait(120)) == ([process], 0)
    assert [one.sentence.words for one in stored(workspace, project)] == [
        ["The", "tea", "was", "hot"]
    ]


def test_it_is_ended_if_no_import_follows(workspace, spawned, monkeypatch):
    monkeypatch.setattr(early_start, "KEPT_SECONDS", -1)
    early = EarlyStart(workspace, long_lane.__name__)
    upload(workspace)
    early.step()
    early.step()
    assert [process.poll() is None for process in spawned] == [False]
