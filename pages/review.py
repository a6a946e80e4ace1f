"""The Review screen: labels that the models disagree with, to keep or to fix."""

from math import exp

import streamlit as st

from annotation import jobs
from annotation.quality import suspects
from db.records import Job
from pages import labeller
from pages.shell import session
from pages.widgets.job_status import show_job
from rncrf.active.disagreement import FOLDS, WORTH_READING

IN_HAND = 40
"""Skipping goes round among these, as the browser does not tell the server of a skip."""


def show() -> None:
    workspace, project, person = session.workspace(), session.project(), session.person()
    queue = suspects.queue(workspace, project.id, person, IN_HAND)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Review", anchor=False, width="content")
        st.caption(
            "Labels that a model doubts, the least believable first. Test sentences are left out: "
            "correcting only those that it doubts would flatter its score.",
            width="stretch",
        )
        if st.button(
            "Check the labels",
            type="secondary" if queue.worth_reading else "primary",
            help=f"It trains {FOLDS} models, and each judges the sentences that it did not learn.",
        ):
            suspects.request_check(workspace, project.id, person)
    # The component keeps its place on the page, and so its focus, whether or not a job shows.
    with st.container():
        if job := jobs.latest(workspace, project.id, suspects.JOB_KIND):
            show_job(workspace, person, job)
        if queue.waiting:
            _say_where_to_stop(queue)

    comparisons = [_comparison(item) for item in queue.head]
    labeller.review(
        comparisons,
        key=f"review-{project.id}",
        remaining=queue.waiting,
        when_empty=_why_empty(job, queue),
    )


def _say_where_to_stop(queue: suspects.Queue) -> None:
    rest = queue.waiting - queue.worth_reading
    if queue.has_dried_up:
        st.success(
            f"**You can stop here.** You kept the last {suspects.KEPT_IN_A_ROW} labels as they "
            "were, and the rest are doubted less."
        )
    elif not queue.worth_reading:
        st.success(
            f"**You can stop here.** In the {rest:,} left, it is nearly always the model that errs."
        )
    elif rest:
        st.markdown(
            f"**Worth reading: the next {queue.worth_reading:,}**, whose labels get a chance below "
            f"{WORTH_READING:.0%}. In the other {rest:,}, it is nearly always the model that errs."
        )
    else:
        st.markdown(f"**All are worth reading:** their labels get below {WORTH_READING:.0%}.")


def _why_empty(job: Job | None, queue: suspects.Queue) -> tuple[str, str]:
    if job and job.pending:
        return "Checking the labels", "Those that the models disagree with will appear here."
    if queue.has_findings or (job and job.state == "done"):
        return (
            "Nothing to review",
            "Nothing is left from the last check. Check again for newer labels.",
        )
    return "Not checked yet", 'Press "Check the labels" to look for mistakes.'


def _comparison(item: suspects.Item) -> labeller.Comparison:
    labels, chance = item.sentence.labels, exp(-item.strength)
    versions = (
        labeller.Version("Label", labels),
        labeller.Version("Model", item.proposed),
    )
    bound = "at most " if item.doubts_quads else ""
    odds = "under 0.1%" if chance < 0.001 else f"{bound}{chance:.1%}"
    # A project can have quads that it does not ask for, as when they were imported.
    parts = labels.parts if item.doubts_quads else frozenset()
    note = f"The model gives this label a chance of {odds}."
    return labeller.Comparison(item.key, item.sentence, versions, note, parts, item.seen)
