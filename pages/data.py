"""What the project holds, and adding to it."""

import streamlit as st

from annotation import jobs
from annotation.notices import parser_notice
from annotation.project_state import awaits_trees
from annotation.projects.catalogue import Status, status
from annotation.wording import counted
from pages.widgets import screens, session
from pages.widgets.import_form import show_import_form
from pages.widgets.job_status import show_job
from pages.widgets.text import plain
from rncrf.parsers.install_spacy import installed_pipelines
from rncrf.spans import ASPECT, OPINION

_PARSERS = {"conllu": "the trees in the files", "none": "no parser, so there are no trees"}


def show() -> None:
    st.title("Data", anchor=False)
    workspace, project = session.workspace(), session.project()
    state = status(workspace, project.id)
    _show_latest_import(state)
    if state.total.sentences:
        _show_counts(state)
    st.subheader("Import a file", anchor=False)
    if not state.total.sentences:
        st.caption("This project has no sentences yet. You see a preview before anything is added.")
    if show_import_form(state):
        st.rerun()
    if state.files:
        _show_files(state)
        _show_parser(state)


def _show_latest_import(state: Status) -> None:
    workspace = session.workspace()
    job = jobs.latest(workspace, state.project.id, "import", "start")
    show_job(workspace, session.actor(), job)
    if job and job.state == "done":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(plain(job.result["summary"]), icon=":material/check_circle:")
            screens.link("label", "Start labelling")
        if warnings := job.result["warnings"]:
            st.warning("\n\n".join(map(plain, warnings)), icon=":material/warning:")


def _show_counts(state: Status) -> None:
    total = state.total
    figures = {
        "Training sentences": state.train.sentences,
        "Test sentences": state.test.sentences,
        "Labelled for aspects": total.labelled[ASPECT],
        "Labelled for opinions": total.labelled[OPINION],
    }
    with st.container(horizontal=True):
        for title, figure in figures.items():
            st.metric(title, f"{figure:,}", border=True)
    st.progress(
        total.complete / total.sentences,
        f"{total.complete:,} of {total.sentences:,} are labelled for both",
    )


def _show_files(state: Status) -> None:
    st.subheader("Files", anchor=False)
    for file in state.files:
        added = f"{counted(file.sentences, 'sentence')}" if file.sentences else "labels only"
        with st.container(gap=None):
            st.markdown(f"**{plain(file.file_name)}** · {file.split} · {added}")
            if file.credit:
                st.caption(plain(file.credit))


def _show_parser(state: Status) -> None:
    workspace, actor, project = session.workspace(), session.actor(), state.project
    st.subheader("Trees", anchor=False)
    parser = project.parser or "none"
    st.write(plain(f"This project uses {_PARSERS.get(parser, parser)}."))
    if notice := parser_notice(project):
        st.info(plain(notice), icon=":material/info:")
    job = jobs.latest(workspace, project.id, "parse", "import", "start")
    if job and job.kind == "parse":
        show_job(workspace, actor, job)
    if job and job.pending:
        return
    if awaits_trees(project):
        st.warning("Some sentences have no tree yet, so they are not in the queue.")
        if st.button("Finish parsing", type="primary"):
            jobs.request(workspace, project.id, actor, "parse", {"finish": True})
            st.rerun()
    choices = ["stanza", *(f"spacy:{name}" for name in sorted(installed_pipelines())), "none"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = choices.index(parser) if parser in choices else 0
        chosen = st.selectbox("Parser", choices, index, width=280)
        if st.button("Parse again", help="Every label is kept, and the model is trained afresh."):
            jobs.request(workspace, project.id, actor, "parse", {"parser": chosen})
            st.rerun()
