"""How far the Summary's figures can be trusted, and the way to check them."""

import streamlit as st

from annotation import jobs
from annotation.auditing.drawing import JOB_KIND
from annotation.summary import checking, provenance
from annotation.summary.selection import Selection
from pages.shell import screens, session
from pages.widgets.job_status import show_job
from pages.widgets.text import plain


def show_trust(selection: Selection) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(provenance.trust(selection)), width="stretch")
        if provenance.is_unchecked(selection):
            _offer_check(selection)
    job = jobs.latest(session.workspace(), selection.project.id, JOB_KIND)
    if job and job.state != "cancelled" and provenance.is_unchecked(selection):
        show_job(session.workspace(), session.actor(), job)
    if warning := provenance.warning(selection):
        st.warning(plain(warning), icon=":material/warning:")


def _offer_check(selection: Selection) -> None:
    workspace, project = session.workspace(), selection.project
    job = jobs.latest(workspace, project.id, JOB_KIND)
    if job and job.pending:
        return
    if progress := checking.under_way(workspace, project):
        screens.link("label", f"**Go on checking**: {progress[0]:,} of {progress[1]:,} done")
        return
    if not selection.facts.can_be_audited:
        st.caption(
            "They can be checked once the project's own model predicts polarities.", width="content"
        )
        return
    size = checking.CHECKED_AT_FIRST
    with (
        st.popover(f"Check {size} sentences", icon=":material/fact_check:"),
        st.container(width=360),
    ):
        st.markdown(
            f"{size} random sentences go to the head of the queue, without suggestions. Once all "
            "are labelled, the shares are corrected for the model's mistakes."
        )
        if project.settings.task == "terms":
            st.markdown(
                "That needs polarities, so the project will ask for triplets. You can go back to "
                "terms under Settings, which ends the check."
            )
        if checking.has_audit(workspace, project):
            st.markdown("This takes the place of the audit under Progress.")
        if st.button("Draw them", type="primary"):
            with session.plain_errors():
                checking.request_check(workspace, project.id, session.actor())
                st.rerun()
