"""A background job on screen: its progress, a way to cancel it, or how it ended."""

import streamlit as st

from annotation import jobs
from annotation.job_kinds import JOB_KINDS
from annotation.projects.catalogue import list_projects
from annotation.wording import counted
from annotation.workspace import Workspace
from db.jobs import NO_PROJECT
from db.records import Job, Person
from pages.shell import screens, session
from pages.widgets.text import message, plain

SILENT_SECONDS = 60
STARTING = "starting-job"
"""The session's key for the job that the New project screen waits for."""


def show_job(workspace: Workspace, actor: Person | None, job: Job | None) -> None:
    """Follow a pending job, and rerun the page when it ends. A job that went well shows nothing."""
    if job is None:
        return
    title = JOB_KINDS[job.kind].title
    if job.pending:
        _follow(workspace, actor, job.id)
    elif job.state == "failed":
        st.error(message(f"{title} failed. {job.error}"), icon=":material/error:")
    elif job.state == "cancelled":
        st.info(f"{title} was cancelled.", icon=":material/block:")


def show_outcome(job: Job) -> None:
    """Show the summary and warnings of a job that went well."""
    st.success(plain(job.result["summary"]), icon=":material/check_circle:")
    if warnings := job.result["warnings"]:
        st.warning("\n\n".join(map(message, warnings)), icon=":material/warning:")


def rerun_when_started(workspace: Workspace, project_id: int, *kinds: str) -> None:
    """Rerun the page when somebody else, or the worker itself, starts such a job."""
    newest = jobs.recent(workspace, project_id, *kinds, limit=1)
    _watch(workspace, project_id, kinds, newest[0].id if newest else 0)


@st.fragment(run_every=2)
def _watch(workspace: Workspace, project_id: int, kinds: tuple[str, ...], known: int) -> None:
    if any(job.id > known for job in jobs.recent(workspace, project_id, *kinds, limit=1)):
        st.rerun()


@st.fragment(run_every=0.5)
def _follow(workspace: Workspace, actor: Person | None, job_id: int) -> None:
    job = jobs.get(workspace, job_id)
    if job is None or not job.pending:
        if job and job.kind in jobs.IMPORTING and job.project_id == NO_PROJECT:
            screens.go_to("start")  # Its project went with it, and that screen says why.
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        text = f"**{JOB_KINDS[job.kind].title}** · {plain(_stage(workspace, job))}"
        st.progress(min(max(job.progress or 0.0, 0.0), 1.0), text)
        if job.kind in jobs.IMPORTING and not job.cancel_requested:
            _offer_labelling(workspace, job)
        off = job.cancel_requested or not jobs.can_cancel(job)
        if st.button("Cancel", key=f"cancel-{job.id}", disabled=off):
            with session.plain_errors():
                jobs.cancel(workspace, actor, job.id)


def _offer_labelling(workspace: Workspace, job: Job) -> None:
    """People can begin on the first sentences while the rest are parsed."""
    ready = [
        one for one in list_projects(workspace) if one.id == job.project_id and one.last_parsed
    ]
    if ready and st.button("Label meanwhile", key=f"label-{job.id}", type="primary"):
        st.session_state.pop(STARTING, None)
        session.choose_project(ready[0])
        screens.go_to("label")


def _stage(workspace: Workspace, job: Job) -> str:
    if job.cancel_requested:
        return "Cancelling"
    if job.state == "queued":
        return "Waiting for its turn"
    silence = workspace.clock() - (job.heartbeat or 0)
    if silence >= SILENT_SECONDS:
        return f"{job.stage} · no progress for {counted(int(silence // 60), 'minute')}"
    return job.stage
