import subprocess
import sys

import psutil
import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_incoming
from annotation.importing.opening import Incoming
from annotation.importing.ready_made import fill_with_sample
from annotation.importing.staging import ImportOrigin
from annotation.job_kinds import JOB_KINDS, JobKind
from annotation.labelling.queue import head
from annotation.projects.catalogue import bulk_lock, change_settings, status
from annotation.worker import running
from annotation.worker.main import is_stuck
from annotation.worker.scheduler import Scheduler
from annotation.worker.supervisor import Supervisor
from rncrf.errors import RncrfError
from rncrf.text.sentences import Sentence
from tests.crashes.kills import wait_for
from tests.making import add, label_next, stored, unlabelled

pytestmark = pytest.mark.slow


def refuse(workspace, job, progress):
    raise RncrfError("The loss is not a number.")


def crash(workspace, job, progress):
    raise ZeroDivisionError("by zero")


def be_cancelled(workspace, job, progress):
    jobs.cancel(workspace, OPERATOR, job.id)
    progress("Working", 0.5)


@pytest.mark.parametrize(
    ("handler", "state", "words"),
    [
        ("refuse", "failed", "The loss is not a number."),
        ("crash", "failed", "Your labels are safe"),
        ("be_cancelled", "cancelled", ""),
    ],
)
def test_a_job_records_how_it_ended(workspace, project, monkeypatch, handler, state, words):
    monkeypatch.setitem(JOB_KINDS, "rank", JobKind("Ranking", "live", f"{__name__}:{handler}"))
    asked = jobs.request(workspace, project.id, OPERATOR, "rank")
    running.run(workspace, running.claim(workspace, ["rank"]))
    job = jobs.get(workspace, asked.id)
    assert (job.state, words in (job.error or "")) == (state, True)


def test_requests_coalesce_until_the_job_starts(workspace, project):
    first, second = (jobs.request(workspace, project.id, OPERATOR, "retrain") for _ in range(2))
    assert first.id == second.id == running.claim(workspace, ["retrain"]).id
    assert jobs.request(workspace, project.id, OPERATOR, "retrain").id != first.id


def test_a_job_whose_worker_keeps_dying_is_given_up(workspace, project):
    asked = jobs.request(workspace, project.id, OPERATOR, "retrain")
    for _ in range(running.MOST_ATTEMPTS):
        running.recover(workspace, running.claim(workspace, ["retrain"]).id)
    assert running.claim(workspace, ["retrain"]) is None
    assert "died 3 times" in jobs.get(workspace, asked.id).error


def test_enough_new_labels_ask_for_one_retrain(workspace, project, first):
    add(workspace, project, unlabelled(9))
    change_settings(workspace, project.id, OPERATOR, retrain_every=3)
    scheduler, asked = Scheduler(workspace), []
    for _ in range(5):
        label_next(workspace, project, first)
        scheduler.step()
        asked.append(len(jobs.recent(workspace, project.id, "retrain", "rank")))
    assert asked == [0, 0, 1, 1, 1]


HANGING = """
import re, sys
from annotation.job_kinds import JOB_KINDS, JobKind
from annotation.worker import running
from annotation.workspace import Workspace

def hang(workspace, job, progress):
    running.HUNG_SECONDS = 0.1
    progress("Thinking", None)
    re.match("(a+)+b", "a" * 99)  # It never ends, and never lets another thread run.

JOB_KINDS["rank"] = JobKind("Ranking", "live", "__main__:hang")
workspace = Workspace(sys.argv[1])
running.run(workspace, running.claim(workspace, ["rank"]))
"""


def test_a_hung_job_ends_its_process_and_says_where_it_was(workspace, project, monkeypatch):
    asked = jobs.request(workspace, project.id, OPERATOR, "rank")
    command = [sys.executable, "-c", HANGING, workspace.folder]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, " in hang" in ended.stderr) == (1, True)
    monkeypatch.setattr(running, "MOST_ATTEMPTS", 1)
    running.recover(workspace, asked.id)
    assert 'last at "Thinking"' in jobs.get(workspace, asked.id).error


def test_only_a_jobs_own_reports_show_that_it_lives(workspace, project, clock):
    asked = jobs.request(workspace, project.id, OPERATOR, "retrain")
    report = running._Reporter(workspace, running.claim(workspace, ["retrain"]))
    clock.now += 100
    report("Training", None)
    running.faulthandler.cancel_dump_traceback_later()
    jobs.cancel(workspace, OPERATOR, asked.id)
    assert not is_stuck(workspace)
    clock.now += 100
    assert is_stuck(workspace)
    # Ending the worker would end this one too.
    jobs.request(workspace, project.id, OPERATOR, "simulate")
    running.claim(workspace, ["simulate"])
    assert not is_stuck(workspace)


def test_a_parse_that_a_killed_import_abandoned_is_finished(workspace, project, monkeypatch):
    def die_after_two_chunks(_stage, share):
        if share == 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr("annotation.importing.parsing.FIRST_CHUNK", 2)
    monkeypatch.setattr("annotation.importing.files.take_back", lambda *_: None)
    incoming = Incoming(unlabelled(8), ImportOrigin("a"), "none")
    with pytest.raises(KeyboardInterrupt):
        import_incoming(workspace, project.id, OPERATOR, incoming, die_after_two_chunks)
    Scheduler(workspace).step()
    running.run(workspace, running.claim(workspace, ["parse"]))
    assert all(one.sentence.tokens for one in stored(workspace, project))


def test_the_worker_trains_ranks_new_sentences_and_outlives_a_kill(workspace, project, monkeypatch):
    monkeypatch.setenv("RNCRF_PARSER", "none")
    fill_with_sample(workspace, project.id)
    change_settings(workspace, project.id, OPERATOR, preset="offline")
    supervisor = Supervisor(workspace)
    with bulk_lock(workspace, project.id):
        blocked = jobs.request(workspace, project.id, OPERATOR, "parse", {"parser": "none"})
        supervisor.start()
        try:
            wait_for(lambda: "Waiting" in jobs.get(workspace, blocked.id).stage)
            killed = psutil.Process(supervisor.process.pid)
            (long_lane,) = killed.children()
            assert long_lane.nice() > killed.nice() > psutil.Process().nice()
            killed.kill()
            wait_for(lambda: jobs.get(workspace, blocked.id).attempts == 2)
            # The long job is still waiting, and does not hold up the live lane.
            wait_for(lambda: status(workspace, project.id).model)
            assert not long_lane.is_running() or long_lane.status() == psutil.STATUS_ZOMBIE
            jobs.cancel(workspace, OPERATOR, blocked.id)
            wait_for(lambda: jobs.get(workspace, blocked.id).state == "cancelled")

            add(workspace, project, [Sentence("The gazpacho was tepid.", "new")], parser=None)
            wait_for(
                lambda: any(
                    one.sentence.id == "new" and entry.uncertainty is not None
                    for one, entry in head(workspace, project.id, OPERATOR, 999)
                )
            )
            assert status(workspace, project.id).model.version == 1
        finally:
            supervisor.stop()
    assert supervisor.process.poll() is not None
