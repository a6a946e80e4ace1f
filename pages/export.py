"""Downloading the labelled sentences, and publishing them as a release."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from annotation import jobs
from annotation.exporting.dataset import (
    BUNDLE,
    EXPORT_FORMATS,
    FLAGGED,
    WITHHELD,
    EmptyExportError,
    ExportOptions,
    ExportResult,
    ExportSplit,
    exported_bytes,
    file_name,
    formats_for,
)
from annotation.exporting.downloads import latest_job, prepared, up_to_date
from annotation.labelling.browsing import State
from annotation.project_state import has_base
from annotation.projects.catalogue import Status, status
from annotation.wording import counted
from db.records import Project
from pages.panels.export.release_panel import show_release
from pages.shell import screens, session
from pages.widgets.job_status import show_job
from pages.widgets.text import message
from rncrf.formats import aste, quads, target
from rncrf.formats.semeval.writing import NO_CATEGORY
from rncrf.formats.writing import DISPUTED
from rncrf.text.labels import LABELS

PREVIEWED = 5
WRITTEN_IN_PAGE = 5000
"""A larger export is the worker's job."""
_SPLITS: dict[str, tuple[ExportSplit, bool]] = {
    "Train": ("train", False),
    "Train without dev": ("train", True),
    "Dev": ("dev", False),
    "Test": ("test", False),
    "All three, as a zip": ("all", False),
}
_AS_TEXT = {"parquet": "tokens", "table-parquet": "table"}
_NAMED: dict[str, State] = {
    DISPUTED: "disputed",
    FLAGGED: "flagged",
    WITHHELD: "withheld",
    target.WIDENED: "inside a word",
    target.UNLINKED_SPANS: "unlinked",
    aste.UNLINKED_SENTENCES: "unlinked",
    quads.INCOMPLETE: "incomplete",
    NO_CATEGORY: "no category",
}
"""For a warning, the filter under Sentences that finds what it counts."""
_LABELS = {"Aspects and opinions": LABELS, "Aspects": LABELS[:1], "Opinions": LABELS[1:]}


def show() -> None:
    st.title("Export", anchor=False)
    state = status(session.workspace(), session.project().id)
    if not state.total.sentences:
        st.info("This project has no sentences yet.")
        screens.link("data", "Import sentences")
        return
    file, release = st.tabs(["A file", "A release"], key="export-tab", on_change="rerun")
    if release.open:
        with release:
            show_release(state)
    else:
        with file:
            _show_file(state)


def _show_file(state: Status) -> None:
    project, options = state.project, _ask_options(state)
    write = partial(exported_bytes, session.workspace(), project.id, session.actor())
    is_large = state.total.covering(options.labels) > WRITTEN_IN_PAGE
    needs_model = options.predictions or options.fill
    try:
        if needs_model or is_large:
            _offer_through_worker(project, options)
        else:
            # It is written again at the click, as labels may have changed since the page was drawn.
            _offer(project, options, lambda: write(options)[0], write(options)[1])
        # Drawing dev reads every sentence.
        draws_dev = options.split == "dev" or options.without_dev
        if not (options.is_archive or needs_model or (is_large and draws_dev)):
            shown = replace(options, format=_AS_TEXT.get(options.format, options.format))
            first, _ = write(shown, limit=PREVIEWED)
            st.code(first.decode("utf-8-sig"), language=None, height=300)
    except EmptyExportError as error:
        st.info(message(str(error)))
        screens.link("label", "Label sentences")


def _ask_options(state: Status) -> ExportOptions:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        format = st.selectbox("Format", formats_for(state.project), 0, EXPORT_FORMATS.__getitem__)
        labels = _LABELS[st.selectbox("Labelled for", _LABELS, width=210)]
        split, without_dev = _SPLITS[
            "All three, as a zip" if format == BUNDLE else st.selectbox("Split", _SPLITS, width=190)
        ]
        is_drawn = split in ("dev", "all") or without_dev
        with st.popover("More"):
            paper_tags = format in ("bio", "conllu", "tokens", "parquet") and st.checkbox(
                "The paper's tags (BA, IA, BO, IO)"
            )
            seed = st.number_input("Seed of the splits", 0, 2**32, disabled=not is_drawn)
    can_predict = state.model is not None and not is_drawn
    can_fill = (state.model or has_base(state.project)) and split == "train" and not without_dev
    with st.container(horizontal=True, gap="large"):
        fill = bool(can_fill) and st.checkbox(
            "Fill in the rest with the model",
            help="Every training sentence, each marked as checked or predicted. An audit, under "
            "Progress, measures how good the whole is.",
        )
        predictions = (can_predict and not fill) and st.checkbox(
            "The model's predictions instead",
            help="For the sentences that lack labels. The file is marked as predicted.",
        )
    return ExportOptions(
        format, split, labels, paper_tags, seed, predictions, without_dev, fill=fill
    )


def _offer_through_worker(project: Project, options: ExportOptions) -> None:
    workspace, actor = session.workspace(), session.actor()
    job = latest_job(workspace, project.id, options)
    show_job(workspace, actor, job)
    if job and job.pending:
        return
    if job and (ready := prepared(workspace, actor, job)):
        _offer(project, options, partial(up_to_date, workspace, actor, job), ready[1])
    elif st.button("Prepare the file", type="primary"):
        jobs.request(workspace, project.id, actor, "export", options)
        st.rerun()


def _offer(
    project: Project,
    options: ExportOptions,
    content: Callable[[], bytes],
    result: ExportResult,
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        # The click redraws the page, so that its counts are those of the file.
        st.download_button(
            f"Download {counted(result.written, 'sentence')}",
            content,
            file_name(project, options),
            "application/octet-stream",
            type="primary",
            icon=":material/download:",
        )
        if result.notes:
            st.caption(message(" ".join(result.notes)))
        elif result.left_out and not options.predictions:
            st.caption(f"{counted(result.left_out, 'sentence')} not labelled yet")
    for warning in result.warnings:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(message(warning), width="content")
            for state in (state for words, state in _NAMED.items() if warning.startswith(words)):
                address = {"state": state, "project": str(project.id)}
                st.page_link(screens.page("sentences"), label="Show them", query_params=address)
