"""Exports that the worker prepares for the browser."""

import time
from pathlib import Path

from annotation import jobs
from annotation.accounts.roles import require_researcher
from annotation.exporting.dataset import ExportResult, state_of
from annotation.workspace import Workspace
from db.records import Job, Person
from rncrf.errors import RncrfError

PATIENCE_SECONDS = 170
"""Streamlit gives up on a download after three minutes."""


def prepared(
    workspace: Workspace, actor: Person | None, job: Job
) -> tuple[Path, ExportResult] | None:
    """Return what `run_export` wrote, unless it failed or the file has been cleared away."""
    require_researcher(workspace, actor)
    if job.state != "done" or not (path := workspace.folder / job.result["file"]).exists():
        return None
    return path, ExportResult(**job.result["result"])


def up_to_date(workspace: Workspace, actor: Person | None, job: Job) -> bytes:
    """Return a prepared export. If the project has changed since, the worker redoes it first."""
    ready = prepared(workspace, actor, job)
    if not ready or job.result.get("state") != state_of(workspace, job.project_id):
        again: Job | None = jobs.request(workspace, job.project_id, actor, "export", job.arguments)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while again and again.pending and time.monotonic() < deadline:
            time.sleep(0.2)
            again = jobs.get(workspace, again.id)
        ready = prepared(workspace, actor, again) if again else None
    if not ready:
        raise RncrfError("The export could not be brought up to date. Prepare it again.")
    return ready[0].read_bytes()
