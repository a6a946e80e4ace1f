"""Asking the worker for something, and following it."""

from typing import TYPE_CHECKING, Any, Final

from annotation.accounts.roles import require_researcher
from annotation.job_arguments import as_json
from annotation.job_kinds import JOB_KINDS
from annotation.workspace import Workspace
from db import deletions, jobs, projects
from db.engine.database import Connection
from db.jobs import NO_PROJECT
from db.records import Job, JobState, Person

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

IMPORTING: Final = ("import", "start")
"""The kinds of job whose files are taken back if they do not finish."""
UNSTOPPABLE: Final = ("remove", "return", "erase", "restore")
"""The kinds that cannot be cancelled once begun."""


def request(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    kind: str,
    arguments: "DataclassInstance | None" = None,
) -> Job:
    """Queue a job, unless the very same one is already waiting. Its project may be `NO_PROJECT`."""
    require_researcher(workspace, actor)
    if kind not in JOB_KINDS:
        raise ValueError(f"unknown job kind {kind!r}")
    stored = as_json(arguments or {})
    with workspace.database.write() as connection:
        if project_id != NO_PROJECT:
            projects.get(connection, project_id)
        for job in jobs.in_state(connection, "queued"):
            same = (job.project_id, job.kind, job.arguments) == (project_id, kind, stored)
            if same and not job.cancel_requested:
                return job
        return jobs.add(connection, project_id, kind, stored, workspace.clock())


def cancel(workspace: Workspace, actor: Person | None, job_id: int) -> None:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        job = jobs.get(connection, job_id)
        if job is None or not can_cancel(job):
            return
        # One that has run before may have left something for the worker to undo.
        if job.attempts:
            jobs.change(connection, job_id, cancel_requested=True)
        else:
            end(connection, job, "cancelled", workspace.clock())


def can_cancel(job: Job) -> bool:
    return job.pending and not (job.attempts and job.kind in UNSTOPPABLE)


def end(connection: Connection, job: Job, state: JobState, now: float, **outcome: Any) -> None:
    """Record how a job ended. A project that was made for it goes if nothing came of it."""
    jobs.change(connection, job.id, state=state, finished_at=now, **outcome)
    if state == "done" or not (job.kind == "start" or job.arguments.get("first")):
        return
    awaited = any(other.pending for other in jobs.recent(connection, job.project_id, IMPORTING, 20))
    if not awaited and deletions.hide_if_empty(connection, job.project_id):
        # The job stays, so that a screen can say what happened.
        jobs.change(connection, job.id, project_id=None)


def get(workspace: Workspace, job_id: int) -> Job | None:
    with workspace.database.read() as connection:
        return jobs.get(connection, job_id)


def recent(workspace: Workspace, project_id: int, *kinds: str, limit: int = 20) -> list[Job]:
    """Return the project's jobs of these kinds, newest first."""
    with workspace.database.read() as connection:
        return jobs.recent(connection, project_id, kinds, limit)


def latest(workspace: Workspace, project_id: int, *kinds: str) -> Job | None:
    """Return the job to show: the one that is running, else the newest."""
    found = recent(workspace, project_id, *kinds)
    return next((job for job in found if job.state == "running"), found[0] if found else None)
