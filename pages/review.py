"""The Review screen: labels that the models disagree with, to keep or to fix."""

from functools import partial
from math import exp

import streamlit as st

from annotation import jobs
from annotation.quality import suspects
from pages.widgets import labeller, session
from pages.widgets.job_status import show_job
from rncrf.active.disagreement import FOLDS

IN_HAND = 40
"""Skipping goes round among these, as the browser does not tell the server of a skip."""


def show() -> None:
    st.title("Review")
    workspace, project, person = session.workspace(), session.project(), session.person()
    queue = suspects.queue(workspace, project.id, person, IN_HAND)

    explanation, action = st.columns([3, 1], vertical_alignment="center")
    explanation.write(
        f"Find labels that may be wrong. A check trains {FOLDS} models, and each judges the "
        "sentences that it did not learn from. The labels that they believe least come first. "
        "The models make mistakes too."
    )
    if action.button(
        "Check the labels", type="secondary" if queue.waiting else "primary", width="stretch"
    ):
        suspects.request_check(workspace, project.id, person)
    # The component keeps its place on the page, and so its focus, whether or not a job shows.
    with st.container():
        if job := jobs.latest(workspace, project.id, suspects.JOB_KIND):
            show_job(workspace, person, job)

    decide = partial(suspects.decide, workspace, project.id, person)
    comparisons = [_comparison(item) for item in queue.head]
    labeller.review(comparisons, decide, decide, key="review", remaining=queue.waiting)


def _comparison(item: suspects.Item) -> labeller.Comparison:
    labels, chance = item.sentence.labels, exp(-item.strength)
    versions = (
        labeller.Version("Label", labels.spans, labels.links),
        labeller.Version("Model", item.proposal, item.proposed_links),
    )
    odds = "under 0.1%" if chance < 0.001 else f"{chance:.1%}"
    note = f"The model gives this label a chance of {odds}."
    return labeller.Comparison(item.key, item.sentence, versions, note)
