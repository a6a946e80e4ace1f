"""Exports that the worker prepares for the browser."""

import time
from pathlib import Path

from annotation import jobs
from annotation.accounts.roles import require_researcher
from annotation.exporting.dataset import ExportOptions, ExportResult, state_of
from annotation.job_arguments import arguments_of, as_json
from annotation.workspace import Workspace
from db.records import Job, Person
from rncrf.errors import RncrfError

PATIENCE_SECONDS = 170
"""Streamlit gives up on a download after three minutes."""


def latest_job(workspace: Workspace, project_id: int, options: ExportOptions) -> Job | None:
    """Return the newest job for these very choices."""
    found = jobs.recent(workspace, project_id, "export")
    return next((job for job in found if job.arguments == as_json(options)), None)


def prepared(
    workspace: Workspace, actor: Person | None, job: Job
) -> tuple[Path, ExportResult] | None:
    """Return what `run_export` wrote, unless it failed, is gone, or the project has changed."""
    require_researcher(workspace, actor)
    if job.state != "done" or not (path := workspace.folder / job.result["file"]).exists():
        return None
    if job.result.get("state") != state_of(workspace, job.project_id):
        return None
    return path, ExportResult(**job.result["result"])


def up_to_date(workspace: Workspace, actor: Person | None, job: Job) -> bytes:
    """Return a prepared export. If the project has changed since, the worker redoes it first."""
    if not prepared(workspace, actor, job):
        job = jobs.request(
            workspace, job.project_id, actor, "export", arguments_of(job, ExportOptions)
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while job.pending and time.monotonic() < deadline:
            time.sleep(0.2)
            job = jobs.get(workspace, job.id) or job
    if job.state != "done":
        raise RncrfError("The export could not be brought up to date. Prepare it again.")
    path: Path = workspace.folder / job.result["file"]
    return path.read_bytes()
