"""The first screen: three ways to start a project."""

import streamlit as st

from annotation import jobs
from annotation.importing import ready_made
from annotation.project_state import first_base
from annotation.projects.catalogue import change_settings, get_project, list_projects
from annotation.projects.deletion import deleted_projects
from annotation.projects.restoring import request_undo
from db.jobs import NO_PROJECT
from db.records import Job, ProjectTask, Split
from pages.panels.data.import_form import show_import_form
from pages.panels.settings.task_settings import ask_task
from pages.shell import screens, session
from pages.widgets.job_status import STARTING, show_job
from pages.widgets.text import plain
from rncrf.datasets.sample import SAMPLE_DESCRIPTION
from rncrf.datasets.semeval import CORPORA
from rncrf.starter.models import STARTER

FAILURE_SECONDS = 600
"""How long this screen tells of a start that failed."""


def show() -> None:
    workspace = session.workspace()
    st.title("New project" if list_projects(workspace) else "Welcome", anchor=False)
    st.caption(
        "Mark what reviewers talk about and what they say of it. A model learns as you go, "
        "suggests the spans, and asks about the sentences it is least sure of."
    )
    if _follow_start():
        return
    with st.expander("Label more than terms: links, polarities and categories"):
        task = ask_task("new-task")
    sample, semeval = st.columns(2, border=True)
    with sample:
        _offer_sample(task)
    with semeval:
        _offer_semeval(task)
    with st.container(border=True):
        st.subheader(":material/upload_file: Your own file", anchor=False)
        if first_base() == STARTER:
            st.caption(
                "A starter model makes suggestions from the first sentence. You can choose "
                "another under Model."
            )
        if job := show_import_form(None):
            session.choose_project(get_project(workspace, _with_task(job, task).project_id))
            screens.go_to("data")
    _offer_deleted()


def _follow_start() -> bool:
    """Show how a project is coming along, and return whether it still is."""
    workspace = session.workspace()
    job = jobs.get(workspace, st.session_state.get(STARTING, 0))
    if job and job.pending:
        show_job(workspace, session.actor(), job)
        return True
    st.session_state.pop(STARTING, None)
    if job and job.state == "done":
        restored = job.kind == "restore"
        project_id = job.result["project"] if restored else job.project_id
        session.choose_project(get_project(workspace, project_id))
        screens.go_to("data" if restored else "label")
    show_job(workspace, session.actor(), job or _recent_failure())
    return False


def _recent_failure() -> Job | None:
    """A first import that fails takes its project along, so only this screen can tell of it."""
    workspace = session.workspace()
    made = [project.created_at for project in list_projects(workspace)]
    since = max([workspace.clock() - FAILURE_SECONDS, *made])
    ended = jobs.recent(workspace, NO_PROJECT, *jobs.IMPORTING)
    return next((job for job in ended if (job.finished_at or 0) > since), None)


def _with_task(job: Job, task: ProjectTask) -> Job:
    change_settings(session.workspace(), job.project_id, session.actor(), task=task)
    return job


def _begin(job: Job) -> None:
    st.session_state[STARTING] = job.id
    st.rerun()


def _offer_sample(task: ProjectTask) -> None:
    st.subheader(":material/bolt: The sample", anchor=False)
    st.write("See the whole loop in a minute, with no network.")
    if st.button("Start with the sample", type="primary"):
        _begin(_with_task(ready_made.request_sample(session.workspace(), session.actor()), task))
    st.caption(plain(SAMPLE_DESCRIPTION))


def _offer_semeval(task: ProjectTask) -> None:
    st.subheader(":material/school: SemEval", anchor=False)
    st.write("The aspects are given, and you add the opinions.")
    with st.container(horizontal=True):
        corpus = st.selectbox(
            "Corpus",
            CORPORA,
            format_func=lambda name: CORPORA[name].title,
            label_visibility="collapsed",
        )
        clicked = st.button("Download and start")
    with st.container(gap=None):
        wanted: dict[Split, bool] = {
            "test": st.checkbox("Use the authors' test opinions, for a live F1", value=True),
            "train": st.checkbox("Use their training opinions too, to simulate or review"),
        }
    if clicked:
        splits = [split for split, chosen in wanted.items() if chosen]
        job = ready_made.request_semeval(session.workspace(), session.actor(), corpus, splits)
        _begin(_with_task(job, task))
    st.caption(plain(CORPORA[corpus].credit))


def _offer_deleted() -> None:
    workspace, actor = session.workspace(), session.actor()
    for deleted in deleted_projects(workspace, actor):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f'"{deleted.name}" was deleted.'), width="content")
            if st.button("Bring it back", key=deleted.backup.name, icon=":material/undo:"):
                _begin(request_undo(workspace, actor, deleted))
