"""The life of one job: claimed, run, and finished or put back."""

import faulthandler
import logging
import os
import pkgutil
import sys
import time
from collections.abc import Callable, Collection
from typing import Any

from annotation.importing.advice import on_screen
from annotation.importing.removal import take_back_job
from annotation.job_kinds import JOB_KINDS
from annotation.jobs import IMPORTING, end
from annotation.workspace import Workspace
from db import jobs
from db.engine.database import StorageError
from db.records import Job, JobState
from rncrf.errors import RncrfError

MOST_ATTEMPTS = 3
REPORT_SECONDS = 0.25
HUNG_SECONDS = 15 * 60
"""A job that reports nothing for this long has its process ended, and is tried again."""
FINISHED_KEPT = 20
_log = logging.getLogger(__name__)


class _CancelledError(BaseException):
    """Not an `Exception`, so that no handler on the way mistakes it for a failure."""


def claim(workspace: Workspace, kinds: Collection[str]) -> Job | None:
    """Take the waiting job whose kind comes first, and of those the oldest."""
    order = list(kinds)
    with workspace.database.read() as connection:
        waiting = [job for job in jobs.in_state(connection, "queued") if job.kind in order]
    if not waiting:
        return None
    chosen = min(waiting, key=lambda job: order.index(job.kind))
    with workspace.database.write() as connection:
        job = jobs.get(connection, chosen.id)
        if job is None or job.state != "queued":
            return None
        jobs.change(
            connection,
            job.id,
            state="running",
            stage="Starting",
            progress=None,
            heartbeat=workspace.clock(),
            attempts=job.attempts + 1,
        )
    return job


def run(workspace: Workspace, job: Job) -> None:
    """Run a claimed job and record how it ended."""
    try:
        result = _call_handler(workspace, job)
    except _CancelledError:
        finish(workspace, job, "cancelled")
    except RncrfError as error:
        finish(workspace, job, "failed", error=_for_screen(workspace, error))
    except OSError as error:
        finish(workspace, job, "failed", error=f"The disk refused: {error.strerror or error}.")
    except Exception as error:
        _log.exception("The %s job failed", job.kind)
        message = (
            f"A fault in the program stopped it ({type(error).__name__}: {error}). "
            "Your labels are safe, and the server's terminal has the details."
        )
        finish(workspace, job, "failed", error=message)
    else:
        finish(workspace, job, "done", result=result)


def finish(workspace: Workspace, job: Job, state: JobState, **outcome: Any) -> None:
    """Take back what an unfinished import brought, and record the end."""

    def record() -> None:
        if state != "done" and job.kind in IMPORTING:
            take_back_job(workspace, job)
        with workspace.database.write() as connection:
            end(connection, job, state, workspace.clock(), **outcome)
            jobs.forget_old(connection, jobs.get(connection, job.id) or job, FINISHED_KEPT)

    _until_stored(record)


def recover(workspace: Workspace, job_id: int) -> None:
    """Deal with a job whose process has gone, if it had not finished. This may take long."""
    _until_stored(lambda: _recover(workspace, job_id))


def _recover(workspace: Workspace, job_id: int) -> None:
    with workspace.database.write() as connection:
        job = jobs.get(connection, job_id)
        if job is None or job.state != "running":
            return
        if not job.cancel_requested and job.attempts < MOST_ATTEMPTS:
            jobs.change(connection, job.id, state="queued")
            return
    if job.cancel_requested:
        finish(workspace, job, "cancelled")
    else:
        message = (
            f'Its process died {MOST_ATTEMPTS} times, last at "{job.stage}". It may lack memory, '
            f"or have made no progress for {HUNG_SECONDS // 60} minutes. Your labels are safe."
        )
        finish(workspace, job, "failed", error=message)


def _for_screen(workspace: Workspace, error: RncrfError) -> str:
    return error.worded(on_screen).replace(f"{workspace.folder}{os.sep}", "")


def _until_stored(step: Callable[[], None]) -> None:
    """Wait for the disk if it is full."""
    while True:
        try:
            return step()
        except StorageError:
            time.sleep(1)


def _call_handler(workspace: Workspace, job: Job) -> object:
    _wind_watchdog()
    try:
        handler = pkgutil.resolve_name(JOB_KINDS[job.kind].handler)
        with workspace.database.unreplaced():
            return handler(workspace, job, _Reporter(workspace, job))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _wind_watchdog() -> None:
    # This timer needs no GIL, so it also ends a job that hangs in C. It prints where that was.
    faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True, file=sys.__stderr__ or sys.stderr)


class _Reporter:
    """The `Progress` of a job: writes a few times a second, and notices a cancellation."""

    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace = workspace
        self._job_id = job.id
        self._due = 0.0

    def __call__(self, stage: str, share: float | None) -> None:
        # A stage with no share may be the last call before a long silence, or before the commit.
        if share is not None and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + REPORT_SECONDS
        _wind_watchdog()
        with self._workspace.database.write() as connection:
            now = self._workspace.clock()
            jobs.change(connection, self._job_id, stage=stage, progress=share, heartbeat=now)
            job = jobs.get(connection, self._job_id)
        if job is None or job.cancel_requested or job.state != "running":
            raise _CancelledError
