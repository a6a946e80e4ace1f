"""Downloading the labelled sentences."""

from collections.abc import Callable
from dataclasses import asdict

import streamlit as st

from annotation import jobs
from annotation.exporting.dataset import (
    BUNDLE,
    EXPORT_FORMATS,
    ExportOptions,
    ExportResult,
    exported_bytes,
    file_name,
    prepared,
)
from annotation.projects.catalogue import Status, status
from annotation.wording import counted
from db.records import Project, Split
from pages.widgets import screens, session
from pages.widgets.job_status import show_job
from pages.widgets.text import plain
from rncrf.spans import LABELS

PREVIEWED = 5
WRITTEN_IN_PAGE = 5000
"""A larger export is the worker's job."""
_LABELS = {"Aspects and opinions": LABELS, "Aspects": LABELS[:1], "Opinions": LABELS[1:]}


def show() -> None:
    st.title("Export", anchor=False)
    workspace, actor, project = session.workspace(), session.actor(), session.project()
    state = status(workspace, project.id)
    if not state.total.sentences:
        st.info("This project has no sentences yet.")
        screens.link("data", "Import sentences")
        return
    options = _ask_options(state)
    count = _show_counts(state, options)
    if not count:
        st.info("No sentence fits these choices yet. Label some, or choose other labels.")
        screens.link("label", "Label sentences")
        return
    if options.predictions or count > WRITTEN_IN_PAGE:
        _offer_through_worker(project, options)
    else:
        content, result = exported_bytes(workspace, project.id, actor, options)
        _offer(project, options, content, result)
    if options.format != BUNDLE and not options.predictions:
        st.subheader("Preview", anchor=False)
        first, _ = exported_bytes(workspace, project.id, actor, options, limit=PREVIEWED)
        st.code(first.decode("utf-8-sig"), language=None, height=360)


def _ask_options(state: Status) -> ExportOptions:
    with st.container(horizontal=True):
        format = st.selectbox("Format", EXPORT_FORMATS, format_func=EXPORT_FORMATS.__getitem__)
        labels = _LABELS[st.selectbox("Labelled for", _LABELS, width=220)]
        if format == BUNDLE:
            seed = st.number_input("Seed of the splits", 0, 2**32, width=160)
            return ExportOptions(format, labels=labels, seed=seed)
        is_test = st.selectbox("Split", ("Train", "Test"), width=120) == "Test"
    with st.container(horizontal=True, gap="large"):
        paper_tags = format in ("bio", "conllu") and st.checkbox(
            "The paper's tags (BA, IA, BO, IO)"
        )
        predictions = state.model is not None and st.checkbox(
            "The model's predictions instead",
            help="For the sentences that lack labels. The file is marked as predicted.",
        )
    split: Split = "test" if is_test else "train"
    return ExportOptions(format, split, labels, paper_tags, predictions=predictions)


def _show_counts(state: Status, options: ExportOptions) -> int:
    """Return how many sentences there are to export."""
    by_split = {"train": state.train, "test": state.test}
    counts = state.total if options.format == BUNDLE else by_split[options.split]
    labelled = counts.covering(options.labels)
    with st.container(horizontal=True):
        st.metric("Labelled", f"{labelled:,}", border=True)
        st.metric("Not labelled yet", f"{counts.sentences - labelled:,}", border=True)
        if counts.disputed:
            st.metric("In dispute", f"{counts.disputed:,}", border=True)
    return counts.sentences - labelled if options.predictions else labelled


def _offer_through_worker(project: Project, options: ExportOptions) -> None:
    workspace, actor = session.workspace(), session.actor()
    remembered = f"export-{project.id}-{options}"
    job = jobs.get(workspace, st.session_state.get(remembered, 0))
    show_job(workspace, actor, job)
    if job and job.pending:
        return
    if ready := job and prepared(workspace, actor, job):
        path, result = ready
        _offer(project, options, path.read_bytes, result)
    title = "Prepare it again" if ready else "Prepare the file"
    if st.button(title, type="secondary" if ready else "primary"):
        job = jobs.request(workspace, project.id, actor, "export", asdict(options))
        st.session_state[remembered] = job.id
        st.rerun()


def _offer(
    project: Project,
    options: ExportOptions,
    content: bytes | Callable[[], bytes],
    result: ExportResult,
) -> None:
    st.download_button(
        f"Download {counted(result.written, 'sentence')}",
        content,
        file_name(project, options),
        "application/octet-stream",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    for warning in result.warnings:
        st.caption(plain(warning))
