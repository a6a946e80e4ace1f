"""The job rows, through which the web process and the worker talk."""

from collections.abc import Iterable, Mapping
from typing import Any, Final

from sqlalchemy import ColumnElement, Row, delete, insert, select, update

from db.engine.database import Connection
from db.records import Job, JobState
from db.schema.jobs import jobs

NO_PROJECT: Final = 0
"""The `project_id` of a job of the whole workspace, or of one that outlived its project."""


def add(
    connection: Connection, project_id: int, kind: str, arguments: Mapping[str, Any], now: float
) -> Job:
    new = insert(jobs).values(
        project_id=project_id or None, kind=kind, arguments=dict(arguments), created_at=now
    )
    return _job(connection.execute(new.returning(jobs)).one())


def get(connection: Connection, job_id: int) -> Job | None:
    return next(iter(_newest_first(connection, jobs.c.id == job_id)), None)


def in_state(connection: Connection, *states: JobState) -> list[Job]:
    """Return the jobs of every project, oldest first."""
    return _newest_first(connection, jobs.c.state.in_(states))[::-1]


def recent(connection: Connection, project_id: int, kinds: Iterable[str], limit: int) -> list[Job]:
    chosen = _of(project_id) & jobs.c.kind.in_(list(kinds))
    return _newest_first(connection, chosen, limit)


def change(connection: Connection, job_id: int, **values: Any) -> None:
    connection.execute(update(jobs).where(jobs.c.id == job_id).values(values))


def drop_pending(connection: Connection, project_id: int) -> None:
    """Delete the project's unfinished jobs. One that is running takes that as a cancellation."""
    connection.execute(delete(jobs).where(_of(project_id), jobs.c.finished_at.is_(None)))


def forget_old(connection: Connection, job: Job, keep: int) -> None:
    """Delete the finished jobs of this project and kind, except the last few."""
    finished = select(jobs.c.id).where(
        _of(job.project_id),
        jobs.c.kind == job.kind,
        jobs.c.finished_at.is_not(None),
    )
    old = finished.order_by(jobs.c.id.desc()).offset(keep)
    connection.execute(delete(jobs).where(jobs.c.id.in_(old)))


def _newest_first(
    connection: Connection, condition: ColumnElement[bool], limit: int | None = None
) -> list[Job]:
    query = select(jobs).where(condition).order_by(jobs.c.id.desc()).limit(limit)
    return [_job(row) for row in connection.execute(query)]


def _of(project_id: int) -> ColumnElement[bool]:
    return jobs.c.project_id == (project_id or None)


def _job(row: Row[Any]) -> Job:
    return Job(**{**row._asdict(), "project_id": row.project_id or NO_PROJECT})
