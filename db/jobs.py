"""The job rows, through which the web process and the worker talk."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, delete, insert, select, update

from db.database import Connection
from db.records import Job, JobState
from db.schema.jobs import jobs


def add(
    connection: Connection, project_id: int, kind: str, arguments: Mapping[str, Any], now: float
) -> Job:
    new = insert(jobs).values(
        project_id=project_id, kind=kind, arguments=dict(arguments), created_at=now
    )
    return Job(**connection.execute(new.returning(jobs)).one()._asdict())


def get(connection: Connection, job_id: int) -> Job | None:
    return next(iter(_newest_first(connection, jobs.c.id == job_id)), None)


def in_state(connection: Connection, *states: JobState) -> list[Job]:
    """Return the jobs of every project, oldest first."""
    return _newest_first(connection, jobs.c.state.in_(states))[::-1]


def recent(connection: Connection, project_id: int, kinds: Iterable[str], limit: int) -> list[Job]:
    chosen = (jobs.c.project_id == project_id) & jobs.c.kind.in_(list(kinds))
    return _newest_first(connection, chosen, limit)


def change(connection: Connection, job_id: int, **values: Any) -> None:
    connection.execute(update(jobs).where(jobs.c.id == job_id).values(values))


def forget_old(connection: Connection, job: Job, keep: int) -> None:
    """Delete the finished jobs of this project and kind, except the last few."""
    finished = select(jobs.c.id).where(
        jobs.c.project_id == job.project_id,
        jobs.c.kind == job.kind,
        jobs.c.finished_at.is_not(None),
    )
    old = finished.order_by(jobs.c.id.desc()).offset(keep)
    connection.execute(delete(jobs).where(jobs.c.id.in_(old)))


def _newest_first(
    connection: Connection, condition: ColumnElement[bool], limit: int | None = None
) -> list[Job]:
    query = select(jobs).where(condition).order_by(jobs.c.id.desc()).limit(limit)
    return [Job(**row._asdict()) for row in connection.execute(query)]
