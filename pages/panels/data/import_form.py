"""Upload a file, see what it holds, and import it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from annotation.importing import uploads
from annotation.importing.opening import ImportOptions
from annotation.importing.uploads import Preview, Upload
from annotation.names import LONGEST_NAME
from annotation.projects.catalogue import Status, create_project, unused_name
from annotation.projects.unpacking import is_backup
from annotation.wording import counted
from db.records import Job
from pages.panels.data.reading_options import ask_about_labels, ask_about_texts, show_question
from pages.shell import session
from pages.widgets import marked_text
from pages.widgets.language_choice import ask_language
from pages.widgets.text import message
from pages.widgets.upload_field import ask_for_file
from rncrf.errors import RncrfError
from rncrf.formats.reading import READ_FORMATS, ReadOptions
from rncrf.text.labels import LABELS

SHOWN = 6
PROPOSED_TEST_PERCENT = 10
FORMATS = (
    "Text, CSV, Excel, JSON, Parquet, SemEval XML, BIO, CoNLL-U, triplets or quads, or another "
    "labelling tool's export"
)


def show_import_form(
    state: Status | None, ready: bool = True, if_backup: Callable[[Upload], None] | None = None
) -> Job | None:
    """Import into the project, or with `None` into a new one. Return the job once it exists."""
    # A new key is the only way to empty a file picker.
    turn = st.session_state.setdefault("imports-begun", 0)
    with session.plain_errors():
        upload = ask_for_file(FORMATS, f"file-{turn}")
        if upload and is_backup(upload.file(session.workspace()).path):
            if if_backup is None:
                raise RncrfError(f"{upload.name} is a backup. Upload it under New project.")
            if_backup(upload)
        elif upload and (job := _show_choices(state, upload, ready)):
            st.session_state["imports-begun"] = turn + 1
            return job
    return None


def _show_choices(state: Status | None, upload: Upload, ready: bool) -> Job | None:
    workspace, actor = session.workspace(), session.actor()
    file = upload.file(workspace)
    reading = ask_about_texts(file)
    companion = _ask_for_companion(upload, reading)
    reading = ask_about_labels(file, reading, companion.file(workspace) if companion else None)
    if state is None or state.project.parser is None:
        proposal = uploads.proposed_language(workspace, upload, reading, companion)
        language = ask_language(upload.token, proposal, state.project if state else None)
        reading = replace(reading, language=language)
    options = _ask_where(state, upload, reading)
    project = state.project if state else None
    project_id = project.id if project else None
    try:
        preview = uploads.preview(workspace, project_id, actor, upload, options, companion)
    except RncrfError as error:
        if show_question(file, reading, error):
            return None
        raise
    _show_preview(preview, READ_FORMATS[reading.format or ""].description)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if project is None:
            proposed = unused_name(workspace, PurePath(upload.name).stem[: LONGEST_NAME - 4])
            name = st.text_input("Project name", proposed, key=f"name-{upload.token}", width=320)
        if not st.button("Import", type="primary", icon=":material/upload:", disabled=not ready):
            return None
    project = project or create_project(workspace, actor, name)
    return uploads.request_import(
        workspace, project.id, actor, upload, options, companion, first=state is None
    )


def _ask_for_companion(upload: Upload, reading: ReadOptions) -> Upload | None:
    key = f"companion-{upload.token}"
    if reading.format == "brat":
        return ask_for_file("The other file of the pair: the .txt for an .ann", key)
    if reading.format == "semeval":
        with st.expander("Add the opinion list that goes with this file"):
            return ask_for_file("One line of terms a sentence", key)
    return None


def _ask_where(state: Status | None, upload: Upload, reading: ReadOptions) -> ImportOptions:
    key = upload.token
    with st.container(horizontal=True):
        split = st.selectbox("Split", ("Train", "Test"), key=f"goes-{key}")
        percent = 0
        if split == "Train" and reading.format != "opinions":
            percent = st.number_input(
                "Set aside for testing (%)",
                min_value=0,
                max_value=90,
                value=0 if state and state.test.sentences else PROPOSED_TEST_PERCENT,
                step=5,
                key=f"share-{key}",
                help="Test sentences measure the model, which never learns from them. "
                "Choose 0 if you have a test file of your own.",
            )
        annotator = st.text_input(
            "Labelled by",
            placeholder="The file itself",
            key=f"by-{key}",
            help="Name a person to count the file's labels as theirs, for agreement.",
        )
    return ImportOptions(
        reading,
        split="test" if split == "Test" else None,
        test_share=percent / 100,
        annotator=annotator.strip() or None,
    )


def _show_preview(preview: Preview, format: str) -> None:
    rows = preview.sentences
    size = counted(len(rows), "sentence")
    parts = [f"**{size}**" if preview.is_whole_file else f"**The first {size}**", format]
    for label in LABELS:
        covered = any(label in row.labels.covers for row in rows)
        spans = sum(len(row.labels.of(label)) for row in rows)
        term = label.lower()
        parts.append(counted(spans, term) if covered else f"{term}s still to label")
    if any("links" in row.labels.parts or "categories" in row.labels.parts for row in rows):
        parts.append(counted(sum(len(row.labels.quads) for row in rows), "quad"))
    marked_text.add_style()
    with st.container(border=True, gap="xsmall"):
        st.markdown(" · ".join(parts))
        for row in rows[:SHOWN]:
            marked_text.show_marked(row.text, row.labels.spans)
            marked_text.show_quads(row.text, row.labels)
    for warning in preview.warnings:
        st.warning(message(warning), icon=":material/warning:")
