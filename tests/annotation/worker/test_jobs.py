import psutil
import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.ready_made import fill_with_sample
from annotation.importing.staging import ImportOrigin
from annotation.job_kinds import JOB_KINDS, JobKind
from annotation.labelling.queue import head
from annotation.projects.catalogue import bulk_lock, change_settings, status
from annotation.worker import running
from annotation.worker.scheduler import Scheduler
from annotation.worker.supervisor import Supervisor
from rncrf.errors import RncrfError
from rncrf.sentences import Sentence
from tests.crashes.kills import wait_for
from tests.making import add, label_next, stored, unlabelled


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


def test_a_parse_that_an_import_abandoned_is_finished(workspace, project):
    def stop_parsing(stage, _share):
        if stage.startswith("Parsed"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_sentences(
            workspace,
            project.id,
            OPERATOR,
            unlabelled(3),
            ImportOrigin("a"),
            "none",
            None,
            stop_parsing,
        )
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
