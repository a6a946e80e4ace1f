"""The Data screen's form for another system's predictions."""

import streamlit as st

from annotation import jobs
from annotation.importing.uploads import Upload
from annotation.names import LONGEST_NAME
from annotation.suggestions import files
from db.records import Project
from pages.panels.data.reading_form import ReadingForm
from pages.panels.data.reading_options import ask_about_labels, ask_about_texts, show_question
from pages.panels.model.suggestion_sources import show_outcome
from pages.shell import session
from pages.widgets import marked_text
from pages.widgets.job_status import show_job
from pages.widgets.upload_field import ask_for_file
from rncrf.errors import RncrfError
from rncrf.formats.files.source import ReadOptions

SHOWN = 4


def show_predictions_form(project: Project) -> None:
    workspace = session.workspace()
    # A new key is the only way to empty a file picker.
    turn = st.session_state.setdefault("predictions-begun", 0)
    with st.expander("Use another system's predictions as suggestions"):
        st.caption(
            "They are matched to this project's sentences by text, and become labels only when "
            "someone accepts them. The Model screen scores them."
        )
        job = jobs.latest(workspace, project.id, "predictions")
        show_job(workspace, session.actor(), job)
        show_outcome(project, job)
        with session.plain_errors():
            upload = ask_for_file(
                "Predictions, in any format that can be imported",
                f"predictions-{project.id}-{turn}",
            )
            if upload and _show_choices(project, upload):
                st.session_state["predictions-begun"] = turn + 1
                st.rerun()


def _show_choices(project: Project, upload: Upload) -> bool:
    workspace, actor = session.workspace(), session.actor()
    file = upload.file(workspace)
    form = ReadingForm(file)
    options = ask_about_texts(form, ReadOptions(keep_predictions=True))
    companion = None
    if options.format == "brat":
        with form.place("companion", in_doubt=True):
            companion = ask_for_file("The other file of the pair", f"companion-{upload.token}")
    second = companion.file(workspace) if companion else None
    options = ask_about_labels(form, options, second)
    try:
        rows = files.preview(workspace, actor, file, options, second)
    except RncrfError as error:
        show_question(form, options, error)
        return False
    marked = [row for row in rows if row.labels.spans]
    if marked:
        marked_text.add_style()
        with form.preview.container(border=True, gap="xsmall"):
            for row in marked[:SHOWN]:
                marked_text.show_marked(row.text, row.labels.spans)
                marked_text.show_quads(row.text, row.labels)
    else:
        form.preview.warning("Read this way, the start of the file has no predicted terms.")
    with form.actions:
        name = st.text_input(
            "Name of the source",
            upload.name[:LONGEST_NAME],
            max_chars=LONGEST_NAME,
            key=f"source-{upload.token}",
            width=320,
        )
        if not st.button("Use as suggestions", type="primary", key=f"use-{upload.token}"):
            return False
    files.request_taking(
        workspace, project.id, actor, upload, options, name.strip() or None, companion
    )
    return True
