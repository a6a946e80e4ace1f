"""Upload a file, see what it holds, and import it."""

import re
from collections import Counter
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
from pages.panels.data.reading_form import ReadingForm
from pages.panels.data.reading_options import (
    WIDTH,
    ask_about_labels,
    ask_about_texts,
    show_question,
)
from pages.shell import session
from pages.widgets import marked_text
from pages.widgets.language_choice import ask_language
from pages.widgets.text import message, plain
from pages.widgets.upload_field import ask_for_file
from rncrf.errors import RncrfError
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.registry import READ_FORMATS
from rncrf.text.column_polarity import TEXT_COLUMN
from rncrf.text.labels import LABELS
from rncrf.text.languages import ENGLISH, LANGUAGES

SHOWN = 5
PROPOSED_TEST_PERCENT = 10
FORMATS = (
    "Text, CSV, Excel, JSON, Parquet, SemEval XML, BIO, CoNLL-U, triplets or quads, or another "
    "labelling tool's export"
)
_COMPANIONS = {
    "brat": "The other file of the pair: the .txt for an .ann",
    "semeval": "An opinion list for this file, with one line of terms a sentence",
}
_NAMED_TEST = re.compile(r"(?<![a-z])test(?![a-z])", re.IGNORECASE)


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
    project = state.project if state else None
    form = ReadingForm(upload.file(workspace))
    reading = ask_about_texts(form)
    companion = _ask_for_companion(form, reading)
    reading = ask_about_labels(form, reading, companion.file(workspace) if companion else None)
    if project is None or project.parser is None:
        proposal = uploads.proposed_language(workspace, upload, reading, companion)
        with form.place("language", in_doubt=proposal is not None and proposal.code != ENGLISH):
            reading = replace(reading, language=ask_language(upload.token, proposal, project))
    options = _ask_where(form, reading)
    project_id = project.id if project else None
    try:
        preview = uploads.preview(workspace, project_id, actor, upload, options, companion)
    except RncrfError as error:
        show_question(form, reading, error)
        return None
    form.raise_doubts(preview.doubts)
    with form.preview:
        _show_preview(preview, reading)
    with form.actions:
        if project is None:
            proposed = unused_name(workspace, PurePath(upload.name).stem[: LONGEST_NAME - 4])
            name = st.text_input("Project name", proposed, key=f"name-{upload.token}", width=320)
        if options.split is None and reading.format != "opinions":
            options = replace(options, test_share=_ask_for_test_share(state, upload.token))
        if not st.button("Import", type="primary", icon=":material/upload:", disabled=not ready):
            return None
    project = project or create_project(workspace, actor, name)
    return uploads.request_import(
        workspace, project.id, actor, upload, options, companion, first=state is None
    )


def _ask_for_companion(form: ReadingForm, reading: ReadOptions) -> Upload | None:
    if reading.format not in _COMPANIONS:
        return None
    with form.place("companion", in_doubt=reading.format == "brat"):
        return ask_for_file(_COMPANIONS[reading.format], f"companion-{form.key}")


def _ask_where(form: ReadingForm, reading: ReadOptions) -> ImportOptions:
    may_be_for_testing = bool(_NAMED_TEST.search(form.file.name))
    split = form.place("split", in_doubt=may_be_for_testing).selectbox(
        "Split", ("Train", "Test"), key=f"goes-{form.key}", width=WIDTH
    )
    annotator = form.place("annotator").text_input(
        "Labelled by",
        placeholder="The file itself",
        key=f"by-{form.key}",
        help="Name a person to count the file's labels as theirs, for agreement.",
        width=WIDTH,
    )
    return ImportOptions(
        reading, split="test" if split == "Test" else None, annotator=annotator.strip() or None
    )


def _ask_for_test_share(state: Status | None, key: str) -> float:
    percent = st.number_input(
        "Set aside for testing (%)",
        min_value=0,
        max_value=90,
        value=0 if state and state.test.sentences else PROPOSED_TEST_PERCENT,
        step=5,
        key=f"share-{key}",
        help="Test sentences measure the model, which never learns from them. "
        "Choose 0 if you have a test file of your own.",
        width=WIDTH,
    )
    return percent / 100


def _show_preview(preview: Preview, reading: ReadOptions) -> None:
    rows = preview.sentences
    size, format = counted(len(rows), "sentence"), READ_FORMATS[reading.format or ""].description
    parts = [f"**{size}**" if preview.is_whole_file else f"**The first {size}**", format]
    if reading.language:
        parts.append(LANGUAGES[reading.language].name)
    by_column = Counter(row.columns[TEXT_COLUMN] for row in rows if TEXT_COLUMN in row.columns)
    parts += [plain(f'{count:,} from "{name}"') for name, count in by_column.items()]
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
