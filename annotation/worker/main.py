"""The worker's loops: the live lane, the long lane, scheduling, tidying and backups."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable

from filelock import FileLock

from annotation.job_kinds import JOB_KINDS
from annotation.learning.bases import warm_up
from annotation.projects.backups import back_up_daily
from annotation.worker import running
from annotation.worker.housekeeping import tidy
from annotation.worker.long_lane import LongLane, recover_aside
from annotation.worker.processes import exit_with_parent, leave_a_core, lower_priority
from annotation.worker.scheduler import Scheduler
from annotation.workspace import Workspace
from db import jobs
from rncrf.errors import RncrfError
from rncrf.system.garbage import collect_rarely

LIVE_KINDS = [name for name, kind in JOB_KINDS.items() if kind.lane == "live"]
CANCEL_SECONDS = 30
_log = logging.getLogger("rncrf.worker")


def main(folder: str) -> None:
    collect_rarely()
    exit_with_parent()
    lower_priority()
    workspace = Workspace(folder)
    # A second server's worker waits here, and takes over if the first one goes.
    with FileLock(workspace.subfolder("locks") / "worker.lock").acquire(poll_interval=0.2):
        with workspace.database.read() as connection:
            orphans = jobs.in_state(connection, "running")
        for job in orphans:
            recover_aside(workspace, job.id)
        for step, pause in (
            (LongLane(workspace).step, 0.2),
            (Scheduler(workspace).step, 0.25),
            (lambda: _exit_if_stuck(workspace), 2.0),
            (lambda: tidy(workspace), 60.0),
            (lambda: back_up_daily(workspace), 60.0),
        ):
            threading.Thread(target=_repeat, args=(step, pause), daemon=True).start()
        try:
            warm_up(workspace)
        except Exception:
            _log.exception("The starter could not be loaded ahead of time")
        leave_a_core()
        _repeat(lambda: _run_live_jobs(workspace), 0.1)


def _run_live_jobs(workspace: Workspace) -> None:
    while job := running.claim(workspace, LIVE_KINDS):
        running.run(workspace, job)


def is_stuck(workspace: Workspace) -> bool:
    """Return whether all that runs is a live job that was cancelled, and has gone silent."""
    with workspace.database.read() as connection:
        busy = jobs.in_state(connection, "running")
    long_ago = workspace.clock() - CANCEL_SECONDS
    return bool(busy) and all(
        job.kind in LIVE_KINDS and job.cancel_requested and (job.heartbeat or 0) < long_ago
        for job in busy
    )


def _exit_if_stuck(workspace: Workspace) -> None:
    # A live job shares this process, so only the next worker can be rid of it.
    if is_stuck(workspace):
        os._exit(0)


def _repeat(step: Callable[[], None], pause: float) -> None:
    """Call `step` for ever. A failure, such as a full disk, is logged once and then retried."""
    last_failure = None
    while True:
        try:
            step()
            last_failure = None
        except Exception as error:
            if str(error) != last_failure:
                _log.error("%s", error, exc_info=not isinstance(error, RncrfError | OSError))
            last_failure = str(error)
        time.sleep(pause)


if __name__ == "__main__":
    main(*sys.argv[1:])
