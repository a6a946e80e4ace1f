"""Downloading the labelled sentences."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

import streamlit as st

from annotation import jobs
from annotation.exporting.dataset import (
    BUNDLE,
    EXPORT_FORMATS,
    ExportOptions,
    ExportResult,
    ExportSplit,
    exported_bytes,
    file_name,
    lost_of_task,
    proposed_format,
)
from annotation.exporting.downloads import prepared, up_to_date
from annotation.labelling.flags import open_flags
from annotation.projects.catalogue import Status, change_settings, status
from annotation.wording import counted
from db.records import Project
from pages.shell import screens, session
from pages.widgets.job_status import show_job
from pages.widgets.text import message
from rncrf.text.labels import LABELS

PREVIEWED = 5
WRITTEN_IN_PAGE = 5000
"""A larger export is the worker's job."""
_SPLITS: dict[str, tuple[ExportSplit, bool]] = {
    "Train": ("train", False),
    "Train without dev": ("train", True),
    "Dev": ("dev", False),
    "Test": ("test", False),
}
_AS_TEXT = {"parquet": "tokens", "table-parquet": "table"}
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
    if lost := lost_of_task(project, options.format):
        st.warning(f"This format cannot hold {' or '.join(lost)}. JSON Lines holds everything.")
    if options.format == BUNDLE:
        _ask_for_card(project)
    count = _show_counts(state, options)
    if not count:
        st.info("No sentence fits these choices yet. Label some, or choose other labels.")
        screens.link("label", "Label sentences")
        return
    if options.predictions or count > WRITTEN_IN_PAGE:
        _offer_through_worker(project, options)
    else:
        write = partial(exported_bytes, workspace, project.id, actor, options)
        # It is written again at the click, as labels may have changed since the page was drawn.
        _offer(project, options, lambda: write()[0], write()[1])
    if options.format != BUNDLE and not options.predictions:
        st.subheader("Preview", anchor=False)
        shown = replace(options, format=_AS_TEXT.get(options.format, options.format))
        if count > WRITTEN_IN_PAGE:
            # Drawing dev reads every sentence.
            shown = replace(shown, split=shown.stored_split, without_dev=False)
        first, _ = exported_bytes(workspace, project.id, actor, shown, limit=PREVIEWED)
        st.code(first.decode("utf-8-sig"), language=None, height=360)


def _ask_options(state: Status) -> ExportOptions:
    with st.container(horizontal=True):
        proposed = list(EXPORT_FORMATS).index(proposed_format(state.project))
        format = st.selectbox("Format", EXPORT_FORMATS, proposed, EXPORT_FORMATS.__getitem__)
        labels = _LABELS[st.selectbox("Labelled for", _LABELS, width=220)]
        if format == BUNDLE:
            seed = st.number_input("Seed of the splits", 0, 2**32, width=160)
            return ExportOptions(format, labels=labels, seed=seed)
        split, without_dev = _SPLITS[st.selectbox("Split", _SPLITS, width=180)]
        seed = 0
        if split == "dev" or without_dev:
            seed = st.number_input("Seed of the splits", 0, 2**32, width=160)
    with st.container(horizontal=True, gap="large"):
        paper_tags = format in ("bio", "conllu", "tokens", "parquet") and st.checkbox(
            "The paper's tags (BA, IA, BO, IO)"
        )
        can_predict = state.model is not None and split != "dev" and not without_dev
        predictions = can_predict and st.checkbox(
            "The model's predictions instead",
            help="For the sentences that lack labels. The file is marked as predicted.",
        )
    return ExportOptions(format, split, labels, paper_tags, seed, predictions, without_dev)


def _ask_for_card(project: Project) -> None:
    settings = project.settings
    with st.form(f"card-{project.id}"):
        given = {
            "licence": st.text_input(
                "Licence", settings.licence or "", 200, placeholder="CC BY 4.0"
            ),
            "citation": st.text_area("Citation", settings.citation or "", max_chars=10_000),
        }
        if st.form_submit_button("Save for the card"):
            changes = {name: text.strip() or None for name, text in given.items()}
            change_settings(session.workspace(), project.id, session.actor(), **changes)
            st.toast("Saved", icon=":material/check:")


def _show_counts(state: Status, options: ExportOptions) -> int:
    """Return how many sentences there are to export."""
    by_split = {"train": state.train, "test": state.test}
    counts = state.total if options.format == BUNDLE else by_split[options.stored_split]
    labelled = counts.covering(options.labels)
    with st.container(horizontal=True):
        st.metric("Labelled", f"{labelled:,}", border=True)
        st.metric("Not labelled yet", f"{counts.sentences - labelled:,}", border=True)
        if counts.disputed:
            st.metric("In dispute", f"{counts.disputed:,}", border=True)
        flags = open_flags(session.workspace(), state.project.id, session.actor())
        if flagged := len({flag.sentence_key for flag in flags}):
            st.metric("Flagged", f"{flagged:,}", border=True)
    return counts.sentences - labelled if options.predictions else labelled


def _offer_through_worker(project: Project, options: ExportOptions) -> None:
    workspace, actor = session.workspace(), session.actor()
    remembered = f"export-{project.id}-{options}"
    job = jobs.get(workspace, st.session_state.get(remembered, 0))
    show_job(workspace, actor, job)
    if job and job.pending:
        return
    ready = job and prepared(workspace, actor, job)
    if job and ready:
        _offer(project, options, partial(up_to_date, workspace, actor, job), ready[1])
    title = "Prepare it again" if ready else "Prepare the file"
    if st.button(title, type="secondary" if ready else "primary"):
        job = jobs.request(workspace, project.id, actor, "export", asdict(options))
        st.session_state[remembered] = job.id
        st.rerun()


def _offer(
    project: Project,
    options: ExportOptions,
    content: Callable[[], bytes],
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
        st.caption(message(warning))
