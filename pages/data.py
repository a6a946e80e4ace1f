"""What the project holds, and adding to it."""

import streamlit as st

from annotation import jobs
from annotation.importing.erasing import WHAT_STAYS
from annotation.importing.removal import describe_removal, removed_files
from annotation.job_arguments import ChosenFile, ParseRequest
from annotation.notices import parser_notice
from annotation.project_state import awaits_trees
from annotation.projects.catalogue import Status, status
from annotation.wording import counted
from db.texts.imports import ImportedFile
from db.texts.removals import Removal
from pages.panels.data.import_form import show_import_form
from pages.panels.data.predictions_form import show_predictions_form
from pages.shell import screens, session
from pages.widgets.job_status import show_job, show_outcome
from pages.widgets.text import message, plain
from rncrf.parsers.loading import parser_choices
from rncrf.parsers.names import kind_of
from rncrf.text.labels import ASPECT, OPINION
from rncrf.text.languages import LANGUAGES

_PARSERS = {"conllu": "the trees in the files", "none": "no parser, so there are no trees"}
_FILE_JOBS = (*jobs.IMPORTING, "remove", "return", "erase")


def show() -> None:
    st.title("Data", anchor=False)
    workspace, project = session.workspace(), session.project()
    state = status(workspace, project.id)
    removed = removed_files(workspace, project.id)
    _show_latest_job(state, removed)
    if state.total.sentences:
        _show_counts(state)
    st.subheader("Import a file", anchor=False)
    if not state.total.sentences:
        st.caption("You see a preview before anything is added.")
    if show_import_form(state):
        st.rerun()
    if state.total.sentences:
        show_predictions_form(project)
    if state.files or removed:
        _show_files(state, removed)
    if state.files:
        _show_parser(state)


def _show_latest_job(state: Status, removed: list[Removal]) -> None:
    workspace = session.workspace()
    job = jobs.latest(workspace, state.project.id, *_FILE_JOBS)
    show_job(workspace, session.actor(), job)
    # A command may have removed the file since.
    if (
        job
        and job.state == "done"
        and all(one.removed_at <= (job.finished_at or 0) for one in removed)
    ):
        show_outcome(job)
        if job.kind != "remove":
            screens.link("label", "Start labelling")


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


def _show_files(state: Status, removed: list[Removal]) -> None:
    st.subheader("Files", anchor=False)
    for file in state.files:
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.markdown(f"**{plain(file.file_name)}** · {_contents(file)}")
                if file.credit:
                    st.caption(plain(file.credit))
            if st.button(
                "Remove", key=f"remove-{file.id}", icon=":material/delete:", type="tertiary"
            ):
                _confirm_removal(state.project.id, file)
    for file in (removal.file for removal in removed):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"{plain(file.file_name)} · {_contents(file)} · removed")
            if st.button(
                "Bring it back", key=f"return-{file.id}", icon=":material/undo:", type="tertiary"
            ):
                _request(state.project.id, "return", file)
            if st.button(
                "Erase", key=f"erase-{file.id}", icon=":material/delete_forever:", type="tertiary"
            ):
                _confirm_erasure(state.project.id, file)


def _contents(file: ImportedFile) -> str:
    size = counted(file.sentences, "sentence") if file.sentences else "labels only"
    return f"{file.splits} · {size}"


@st.dialog("Remove this file?")
def _confirm_removal(project_id: int, file: ImportedFile) -> None:
    with session.plain_errors():
        st.write(plain(describe_removal(session.workspace(), project_id, session.actor(), file)))
        st.caption("You can bring it all back on this screen.")
        with st.container(horizontal=True):
            if st.button("Keep it"):
                st.rerun()
            if st.button("Remove it", type="primary"):
                _request(project_id, "remove", file)


@st.dialog("Erase this file for good?")
def _confirm_erasure(project_id: int, file: ImportedFile) -> None:
    with session.plain_errors():
        st.write(f"{plain(file.file_name)} and all work on its sentences cannot be brought back.")
        st.caption(WHAT_STAYS)
        with st.container(horizontal=True):
            if st.button("Keep it"):
                st.rerun()
            if st.button("Erase it", type="primary"):
                _request(project_id, "erase", file)


def _request(project_id: int, kind: str, file: ImportedFile) -> None:
    jobs.request(session.workspace(), project_id, session.actor(), kind, ChosenFile(file.id))
    st.rerun()


def _show_parser(state: Status) -> None:
    workspace, actor, project = session.workspace(), session.actor(), state.project
    st.subheader("Trees", anchor=False)
    parser = project.parser or "none"
    language = LANGUAGES[project.settings.language]
    st.write(plain(f"This project uses {_PARSERS.get(kind_of(parser), parser)}."))
    st.caption(f"Its language is {language.name}. You can change that under Settings.")
    if notice := parser_notice(project):
        st.info(message(notice), icon=":material/info:")
    job = jobs.latest(workspace, project.id, "parse", *_FILE_JOBS)
    if job and job.kind == "parse":
        show_job(workspace, actor, job)
    if job and job.pending:
        return
    if awaits_trees(project):
        st.warning("Some sentences have no tree yet, so they are not in the queue.")
        if st.button("Finish parsing", type="primary"):
            jobs.request(workspace, project.id, actor, "parse", ParseRequest(finish=True))
            st.rerun()
    choices = parser_choices(language.code)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = choices.index(parser) if parser in choices else 0
        chosen = st.selectbox("Parser", choices, index, width=280)
        if st.button("Parse again", help="Every label is kept, and the model is trained afresh."):
            jobs.request(workspace, project.id, actor, "parse", ParseRequest(chosen))
            st.rerun()
