"""Drawing an audit, following it, and reading what it found."""

from collections.abc import Sequence
from typing import Final

import pandas as pd
import streamlit as st

from annotation import jobs
from annotation.auditing import drawing
from annotation.auditing.drawing import LARGEST_DRAW, USUAL_SIZE
from annotation.auditing.report import Checked, Report
from annotation.learning.learning_curve import Standing
from annotation.project_state import has_base
from annotation.wording import counted
from db.records import Project
from pages.panels.progress.timing import time_for
from pages.shell import screens, session
from pages.widgets import marked_text
from pages.widgets.job_status import show_job
from pages.widgets.text import plain
from rncrf.metrics.audit import Interval
from rncrf.text.labels import Labels

MISTAKES_A_PAGE: Final = 10
SMALLEST_USUAL_SIZE: Final = 30


def show(project: Project, now: Standing, report: Report | None) -> None:
    st.subheader("Audit", anchor=False)
    workspace, actor = session.workspace(), session.actor()
    job = jobs.latest(workspace, project.id, drawing.JOB_KIND)
    show_job(workspace, actor, job)
    if job and job.pending:
        return
    unchecked = now.train.sentences - now.train.complete
    if report is None or report.state == "ended":
        if report:
            st.warning(plain(report.standing))
        _offer(project, now, unchecked)
        return
    st.write(plain(report.standing))
    if report.state == "finished":
        _result(report)
    elif report.disputed:
        screens.link("adjudicate", "Settle the disputes")
    with st.container(horizontal=True, vertical_alignment="center"):
        if report.state == "finished":
            screens.link("export", "Export the filled dataset")
        elif report.answered + report.disputed < report.size:
            screens.link("label", "Label the audit's sentences")
        with st.popover("Change the audit"):
            _changes(project, report)
    if report.skipped:
        st.caption("A skipped sentence waits for somebody else, or for “Bring back” under Label.")


def _offer(project: Project, now: Standing, unchecked: int) -> None:
    if not (project.model_id or has_base(project)):
        st.caption("Once there is a model, an audit measures the sentences that it fills in.")
        return
    if not (unchecked or project.settings.parts):
        st.caption("The model has nothing to fill in, so there is nothing to audit.")
        return
    st.write("To measure it, label a random sample of what the model fills in, with no help.")
    with st.container(horizontal=True, vertical_alignment="center"):
        size = _ask_size("Sentences in the audit", _usual_size(unchecked or now.train.sentences))
        if st.button(f"Audit {counted(size, 'sentence')}", type="primary"):
            _draw(project, size, more=False)
        st.caption(f"It takes {time_for(size, now)}.")


def _usual_size(unchecked: int) -> int:
    """A fifth of a small project already gives a narrow interval."""
    return max(min(unchecked, USUAL_SIZE, max(unchecked // 5, SMALLEST_USUAL_SIZE)), 1)


def _changes(project: Project, report: Report) -> None:
    size = _ask_size("Sentences to draw", USUAL_SIZE // 2, visible=True)
    if report.can_grow and st.button("Add them to this audit", help="For a narrower interval."):
        _draw(project, size, more=True)
    if st.button("Start a new audit", help="The latest model then fills in the dataset."):
        _draw(project, size, more=False)
    # The id is that of the audit on screen, which another person may have replaced since.
    place = session.workspace(), project.id, session.actor(), report.audit.id
    st.button("Discard this audit", help="Its labels stay.", on_click=drawing.discard, args=place)


def _ask_size(name: str, usual: int, *, visible: bool = False) -> int:
    size: int = st.number_input(
        name,
        1,
        LARGEST_DRAW,
        usual,
        step=10,
        label_visibility="visible" if visible else "collapsed",
        width=160,
    )
    return size


def _draw(project: Project, size: int, *, more: bool) -> None:
    with session.plain_errors():
        drawing.request_draw(session.workspace(), project.id, session.actor(), size, more)
        st.rerun()


def _result(report: Report) -> None:
    def cell(interval: Interval) -> str:
        return f"{interval.value:.1f} ({interval.low:.1f} to {interval.high:.1f})"

    rows = {
        f"{measure.capitalize()}s": [cell(each.precision), cell(each.recall), cell(each.f1)]
        for measure, each in report.estimates.items()
    }
    st.table(pd.DataFrame.from_dict(rows, "index", columns=["Precision", "Recall", "F1"]))
    later = counted(report.labelled_since, "sentence")
    st.caption(
        "For the whole filled dataset, with 95% intervals. People's labels count as right."
        + (f" It allows for the {later} labelled since the draw." if report.labelled_since else "")
    )
    if mistakes := [one for one in report.checked if one.is_mistake]:
        with st.expander(f"The {counted(len(mistakes), 'sentence')} that the model got wrong"):
            _mistakes(mistakes)


def _mistakes(mistakes: Sequence[Checked]) -> None:
    marked_text.add_style()
    st.caption("The dataset has people's labels for these. Correcting them changes no figure.")
    starts = range(0, len(mistakes), MISTAKES_A_PAGE)
    first = 0
    if len(starts) > 1:
        first = st.selectbox("From", starts, format_func=lambda n: f"Sentence {n + 1}", width=200)
    for column, title in zip(st.columns(2), ("People", "The model"), strict=True):
        column.markdown(f"**{title}**")
    for one in mistakes[first : first + MISTAKES_A_PAGE]:
        for column, labels in zip(st.columns(2), (one.labels, one.predicted), strict=True):
            with column:
                _labelled(one.text, labels)


def _labelled(text: str, labels: Labels) -> None:
    marked_text.show_marked(text, labels.spans)
    marked_text.show_quads(text, labels)
