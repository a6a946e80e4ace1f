"""The job behind SemEval's "Download and start", against a host on loopback."""

from itertools import repeat

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.importing.ready_made import request_semeval
from annotation.projects.catalogue import list_projects, status
from annotation.worker import running
from rncrf.system import downloads
from tests.rncrf.datasets.test_semeval import addresses, host

__all__ = ["addresses", "host"]

pytestmark = pytest.mark.usefixtures("quick_downloads")
FILE = "semeval15/restaurants-test.xml"


def start(workspace):
    requested = request_semeval(workspace, OPERATOR, "res15", ["test"])
    running.run(workspace, running.claim(workspace, [requested.kind]))
    return jobs.get(workspace, requested.id)


@pytest.mark.parametrize("fault", [403, 503, "drop", "hang", "stall"])
def test_a_host_that_keeps_failing_fails_the_job_and_leaves_no_project(
    workspace, host, addresses, monkeypatch, fault
):
    if fault in ("hang", "stall"):
        monkeypatch.setattr(downloads, "STALL_SECONDS", 0.3)
    host.faults[addresses[FILE]] = repeat(fault)
    job = start(workspace)
    assert job.state == "failed"
    assert "could not be downloaded" in job.error
    assert list_projects(workspace) == []


def test_a_second_start_gets_the_rest_through_passing_faults(
    workspace, host, addresses, monkeypatch
):
    monkeypatch.setenv("RNCRF_PARSER", "none")
    host.faults[addresses[FILE]] = [403, "drop", 503]
    assert start(workspace).state == "failed"
    job = start(workspace)
    state = status(workspace, job.project_id)
    assert (job.state, state.train.sentences, state.test.sentences) == ("done", 1315, 685)
    assert host.asked.count(addresses["semeval15/restaurants-train.xml"]) == 1
