"""The first screen: three ways to start a project."""

import streamlit as st

from annotation import jobs
from annotation.importing import ready_made
from annotation.importing.uploads import Upload
from annotation.projects.catalogue import get_project, list_projects
from annotation.projects.deletion import deleted_projects
from annotation.projects.restoring import request_undo
from db.jobs import NO_PROJECT
from db.records import Job, Split
from pages.panels.data.import_form import show_import_form
from pages.panels.start.backup_upload import offer_project_in
from pages.panels.start.project_options import ProjectOptions, ask_options
from pages.shell import screens, session
from pages.widgets.job_status import STARTING, show_job
from pages.widgets.text import plain
from rncrf.datasets.sample import SAMPLE_DESCRIPTION
from rncrf.datasets.semeval import CORPORA

FAILURE_SECONDS = 600
"""How long this screen tells of a start that failed."""


def show() -> None:
    workspace = session.workspace()
    if list_projects(workspace):
        st.title("New project", anchor=False)
    else:
        st.title("Welcome", anchor=False)
        st.caption(
            "Mark what reviewers talk about and what they say of it. A model learns as you go, "
            "suggests the spans, and asks about the sentences it is least sure of."
        )
    if _follow_start():
        return
    options = ask_options()
    hint = st.empty()
    if options.lacks_categories and not options.file_has_categories:
        hint.info("Quads need categories. Choose a list above, or type your own.")
    sample, semeval = st.columns(2, border=True)
    with sample:
        _offer_sample(options)
    with semeval:
        _offer_semeval(options)
    with st.container(border=True):
        _offer_own_file(options)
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
        restored = job.kind in ("restore", "upload")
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


def _begin(job: Job) -> None:
    st.session_state[STARTING] = job.id
    st.rerun()


def _offer_sample(options: ProjectOptions) -> None:
    st.subheader(":material/bolt: The sample", anchor=False)
    st.write("See the whole loop in a minute, with no network.")
    if st.button("Start with the sample", type="primary", disabled=options.lacks_categories):
        job = ready_made.request_sample(session.workspace(), session.actor())
        options.apply_to(job.project_id)
        _begin(job)
    st.caption(plain(SAMPLE_DESCRIPTION))


def _offer_semeval(options: ProjectOptions) -> None:
    st.subheader(":material/school: SemEval", anchor=False)
    st.write("The aspects are given, and you add the opinions.")
    with st.container(horizontal=True):
        corpus = st.selectbox(
            "Corpus",
            CORPORA,
            format_func=lambda name: CORPORA[name].title,
            label_visibility="collapsed",
        )
        clicked = st.button("Download and start", disabled=options.lacks_categories)
    with st.container(gap=None):
        wanted: dict[Split, bool] = {
            "test": st.checkbox("Use the authors' test opinions, for a live F1", value=True),
            "train": st.checkbox("Use their training opinions too, to simulate or review"),
        }
    if clicked:
        splits = [split for split, chosen in wanted.items() if chosen]
        job = ready_made.request_semeval(session.workspace(), session.actor(), corpus, splits)
        options.apply_to(job.project_id)
        _begin(job)
    st.caption(plain(CORPORA[corpus].credit))


def _offer_own_file(options: ProjectOptions) -> None:
    st.subheader(":material/upload_file: Your own file, or a backup", anchor=False)
    ready = options.file_has_categories or not options.lacks_categories
    if job := show_import_form(None, ready=ready, if_backup=_offer_backup):
        options.apply_to(job.project_id)
        session.choose_project(get_project(session.workspace(), job.project_id))
        screens.go_to("data")


def _offer_backup(upload: Upload) -> None:
    if job := offer_project_in(upload):
        _begin(job)


def _offer_deleted() -> None:
    workspace, actor = session.workspace(), session.actor()
    for deleted in deleted_projects(workspace, actor):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f'"{deleted.name}" was deleted.'), width="content")
            if st.button("Bring it back", key=deleted.backup.name, icon=":material/undo:"):
                _begin(request_undo(workspace, actor, deleted))
