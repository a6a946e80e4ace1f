"""Asking the worker for something, and following it."""

from collections.abc import Mapping
from typing import Any

import orjson

from annotation.accounts.roles import require_researcher
from annotation.job_kinds import JOB_KINDS
from annotation.workspace import Workspace
from db import jobs, projects
from db.records import Job, Person


def request(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    kind: str,
    arguments: Mapping[str, Any] | None = None,
) -> Job:
    """Queue a job, unless the very same one is already waiting."""
    require_researcher(workspace, actor)
    if kind not in JOB_KINDS:
        raise ValueError(f"unknown job kind {kind!r}")
    arguments = orjson.loads(orjson.dumps(dict(arguments or {})))
    with workspace.database.write() as connection:
        projects.get(connection, project_id)
        for job in jobs.in_state(connection, "queued"):
            if (job.project_id, job.kind, job.arguments) == (project_id, kind, arguments):
                return job
        return jobs.add(connection, project_id, kind, arguments, workspace.clock())


def cancel(workspace: Workspace, actor: Person | None, job_id: int) -> None:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        job = jobs.get(connection, job_id)
        if job and job.state == "queued":
            jobs.change(connection, job_id, state="cancelled", finished_at=workspace.clock())
        elif job and job.state == "running":
            jobs.change(connection, job_id, cancel_requested=True)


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
