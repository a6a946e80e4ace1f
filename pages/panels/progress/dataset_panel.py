"""The answer that Progress opens with: how good the finished dataset would be."""

from typing import Final

import streamlit as st

from annotation.auditing.report import Report
from annotation.learning.forecasting import Prospect
from annotation.learning.learning_curve import Standing
from annotation.wording import counted
from pages.panels.progress.timing import time_for
from pages.shell import screens
from pages.widgets.text import plain
from rncrf.active.forecast import FEWEST_LABELLED, headline, headline_name

GOALS: Final = (80, 85, 90, 92, 95, 96, 97, 98, 99)
USUAL_GOALS: Final = (90, 95, 98, 99)


def show(now: Standing, report: Report | None) -> None:
    train, prospect = now.train, now.prospect
    done = f"{train.complete:,} of {train.sentences:,} training sentences are labelled"
    measured = None
    if report and report.estimates:
        by_measure = {measure: each.f1.value for measure, each in report.estimates.items()}
        measured = headline(by_measure)
        _answer(f"{measured:.1f}")
        name = headline_name(list(by_measure))
        st.caption(
            f"Measured by the audit, on {name} labels. {done}, and {plain(report.audit.model)} "
            "fills in the rest."
        )
    elif prospect:
        # Only people's labels, or an audit, can say that nothing is wrong.
        _answer(f"{min(prospect.f1, 99):.0f}")
        name = prospect.name
        st.caption(
            f"The model's own estimate, for {name} labels. {done}, and it fills in the rest."
        )
    elif train.sentences and train.complete == train.sentences:
        st.success("Every training sentence is labelled.")
        screens.link("export", "Export the dataset")
    else:
        st.info(
            f"{done}. Once a model has learnt from {FEWEST_LABELLED}, this says how good the "
            "dataset would be if it filled in the rest."
        )
        screens.link("label", "Label some sentences")
    if prospect:
        _way_to_go(now, prospect, measured)


def _answer(f1: str) -> None:
    st.subheader(f"If you stop now, the finished dataset's F1 is about {f1}", anchor=False)


def _way_to_go(now: Standing, prospect: Prospect, measured: float | None) -> None:
    present = round(prospect.f1) if measured is None else measured
    goals = [goal for goal in GOALS if goal > present]
    if not goals:
        return
    usual = next(goal for goal in USUAL_GOALS if goal > present)
    with st.container(horizontal=True, vertical_alignment="center"):
        goal = st.selectbox(
            "The quality that you want",
            goals,
            goals.index(usual),
            "To reach {}".format,
            label_visibility="collapsed",
            width=160,
        )
        left = now.train.sentences - now.train.complete
        more = min(prospect.sentences_for(goal, measured), left)
        st.write(f"check about **{counted(more, 'more sentence')}**: {time_for(more, now)}.")
