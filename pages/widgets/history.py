"""A sentence's earlier labels and its flags."""

from datetime import UTC, datetime, timedelta

import streamlit as st

from annotation.labelling import corrections
from annotation.wording import counted
from annotation.workspace import Workspace
from db.records import Annotation, Person
from pages.widgets import marked_text, session
from pages.widgets.text import plain
from rncrf.spans import BOTH

_DEEDS = {"import": "Imported from", "person": "Labelled by", "adjudication": "Adjudicated by"}


def show_history(workspace: Workspace, project_id: int, person: Person, key: int) -> None:
    history = corrections.history(workspace, project_id, person, key)
    if not history.versions and not history.flags:
        return
    marked_text.add_style()
    st.subheader("History", anchor=False)
    for flag in history.flags:
        state = " (closed)" if flag.resolved else ""
        said = f"Flagged by {flag.author}, {_when(flag.created_at)}{state}. {flag.comment}"
        st.caption(f":material/flag: {plain(said)}")
    for version in history.versions:
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            with st.container(gap=None):
                st.caption(plain(_describe(version)))
                marked_text.show_marked(history.text, version.labels.spans)
            if version.id not in history.restorable:
                st.badge("Current", color="green")
            elif st.button("Restore", key=f"restore-{version.id}", icon=":material/history:"):
                with session.plain_errors():
                    corrections.restore(workspace, project_id, person, key, version.id)
                    st.rerun()


def _describe(version: Annotation) -> str:
    parts = [f"{_DEEDS[version.kind]} {version.author}", _when(version.created_at)]
    if version.labels.covers != BOTH:
        parts += [f"{label.lower()}s only" for label in version.labels.covers]
    if links := len(version.labels.links):
        parts.append(counted(links, "link"))
    if version.excluded:
        parts.append("excluded")
    return " · ".join(parts)


def _when(timestamp: float) -> str:
    local = datetime.fromtimestamp(timestamp, UTC) - timedelta(
        minutes=st.context.timezone_offset or 0
    )
    return f"{local:%Y-%m-%d %H:%M}"
