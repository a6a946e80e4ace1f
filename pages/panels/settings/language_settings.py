"""Changing a project's language and encoder."""

import streamlit as st

from annotation import jobs
from annotation.job_arguments import ParseRequest, arguments_of
from annotation.learning.bases import starter_notice
from annotation.learning.training_options import check_hub_name
from annotation.notices import parser_notice
from annotation.projects.catalogue import change_settings
from db.records import Job, Project
from pages.shell import session
from pages.widgets.job_status import show_job
from pages.widgets.language_choice import select_language
from pages.widgets.text import message
from rncrf.model.settings import preset_settings
from rncrf.text.languages import LANGUAGES


def show_language_settings(project: Project) -> None:
    workspace, actor, settings = session.workspace(), session.actor(), project.settings
    job = jobs.latest(workspace, project.id, "parse")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = select_language(settings.language, f"language-{project.id}-{settings.language}")
        idle = chosen == settings.language or bool(job and job.pending)
        if st.button("Change the language", disabled=idle):
            jobs.request(workspace, project.id, actor, "parse", ParseRequest(language=chosen))
            st.rerun()
    st.caption(
        "It selects the parser and the encoder, and how words are searched and grouped. A change "
        "parses every sentence again and trains the model afresh. Every label is kept."
    )
    if job and arguments_of(job, ParseRequest).language:
        _show_change(job, project)
    for notice in filter(None, [parser_notice(project), starter_notice(project)]):
        st.info(message(notice), icon=":material/info:")
    _show_encoder(project)


def _show_change(job: Job, project: Project) -> None:
    """The project says how it ended: Cancel may have come just too late."""
    language = project.settings.language
    if job.pending or job.state == "failed":
        show_job(session.workspace(), session.actor(), job)
    elif arguments_of(job, ParseRequest).language == language:
        changed = f"The language was changed to {LANGUAGES[language].name}."
        st.success(changed, icon=":material/check_circle:")
    elif job.state == "cancelled":
        kept = f"The change was cancelled. The project is still in {LANGUAGES[language].name}."
        st.info(kept, icon=":material/block:")


def _show_encoder(project: Project) -> None:
    settings = project.settings
    with st.form(f"encoder-{project.id}", border=False, width=720):
        encoder = st.text_input(
            "Hugging Face encoder for retraining",
            settings.encoder or "",
            placeholder=preset_settings("default", language=settings.language).encoder,
            help="The default preset uses it from the next retrain on. Clear it for the "
            "language's own. The starter works with no other.",
        ).strip()
        if st.form_submit_button("Save the encoder") and encoder != (settings.encoder or ""):
            check_hub_name(encoder, "rncrf settings")
            workspace, actor = session.workspace(), session.actor()
            change_settings(workspace, project.id, actor, encoder=encoder or None)
            st.rerun()
