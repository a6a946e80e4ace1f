"""The workspace's backups: making one, downloading one, and a warning when they fail."""

from pathlib import Path

import streamlit as st

from annotation import jobs
from annotation.projects.backups import backup_problem, list_backups
from db.jobs import NO_PROJECT
from pages.shell import session
from pages.shell.backup_route import address_of
from pages.widgets.job_status import show_job, show_outcome
from pages.widgets.text import message

_ASKED = "backup-job"


def warn_of_backups() -> None:
    # The place is always there, so that the screen below is not drawn anew when a warning comes.
    place = st.empty()
    if problem := backup_problem(session.workspace()):
        place.error(message(problem), icon=":material/backup:")


def show_backups() -> None:
    workspace, actor = session.workspace(), session.actor()
    st.subheader("Backups", anchor=False)
    st.caption(
        message(
            "One is made daily, and before an upgrade, a restore or a deletion. They are on the "
            "same disk as your work, so download one now and then. Upload one under New project "
            "to bring back a project, or run `rncrf restore FILE` for the whole workspace."
        )
    )
    job = jobs.get(workspace, st.session_state.get(_ASKED, 0))
    show_job(workspace, actor, job)
    if job and job.state == "done":
        show_outcome(job)
    if st.button("Back up now", icon=":material/backup:", disabled=bool(job and job.pending)):
        st.session_state[_ASKED] = jobs.request(workspace, NO_PROJECT, actor, "backup").id
        st.rerun()
    if backups := list_backups(workspace, actor):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.selectbox("Backup", backups, format_func=_described, width=480)
            st.link_button("Download", address_of(chosen), icon=":material/download:")


def _described(backup: Path) -> str:
    try:
        return f"{backup.name} · {backup.stat().st_size / 1e6:,.2f} MB"
    except FileNotFoundError:  # The worker has just rotated it away.
        return backup.name
