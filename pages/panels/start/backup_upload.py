"""Bringing back one project from a backup that was downloaded."""

import streamlit as st

from annotation import jobs
from annotation.importing.uploads import Upload, request_restore
from db.records import Job
from pages.shell import session
from pages.widgets.job_status import show_job


def offer_project_in(upload: Upload) -> Job | None:
    """Return the job once it has brought a project back. It first asks which, if it must."""
    workspace, actor = session.workspace(), session.actor()
    asked, listed = f"restoring-{upload.token}", f"projects-in-{upload.token}"
    job = jobs.get(workspace, st.session_state.get(asked, 0))
    if job and job.state == "done":
        del st.session_state[asked]
        if "project" in job.result:
            return job
        st.session_state[listed] = job.result["choices"]
    show_job(workspace, actor, job)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = None
        if names := st.session_state.get(listed):
            name = st.selectbox("The backup has several projects", names, width=420)
        busy = bool(job and job.pending)
        if st.button("Bring back the project", asked + "-button", type="primary", disabled=busy):
            st.session_state[asked] = request_restore(workspace, actor, upload, name).id
            st.rerun()
    st.caption("It is added beside the others, with its labels and models. Nothing is replaced.")
    return None
