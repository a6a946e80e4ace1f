"""A sentence's earlier labels and its flags."""

from datetime import UTC, datetime, timedelta

import streamlit as st

from annotation.labelling import corrections
from annotation.labelling.versions import OUTCOMES
from annotation.workspace import Workspace
from db.records import Annotation, Person, Seen
from pages.shell import session
from pages.widgets import marked_text
from pages.widgets.text import plain
from rncrf.text.labels import BOTH

_DEEDS = {"import": "Imported from", "person": "Labelled by", "adjudication": "Adjudicated by"}
_STANDINGS = {
    "disputed": "This sentence is in dispute until a researcher settles it.",
    "overruled": "Your labels count, except where a researcher has decided otherwise.",
    "excluded": "Your labels are excluded from this project, so they do not count.",
}


def show_history(
    workspace: Workspace, project_id: int, person: Person, key: int, sees_all: bool
) -> None:
    history = corrections.history(workspace, project_id, person, key)
    if not history.versions and not history.flags:
        return
    marked_text.add_style()
    st.subheader("History", anchor=False)
    if history.outcome in ("overruled", "excluded") or (
        history.outcome == "disputed" and not sees_all
    ):
        st.info(_STANDINGS[history.outcome], icon=":material/info:")
    for flag in history.flags:
        state = " (closed)" if flag.resolved else ""
        said = f"Flagged by {flag.author}, {_when(flag.created_at)}{state}. {flag.comment}"
        st.caption(f":material/flag: {plain(said)}")
    for version in history.versions:
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            with st.container(gap=None):
                st.caption(plain(_describe(version)))
                marked_text.show_marked(history.text, version.whole.spans)
                marked_text.show_quads(history.text, version.whole)
            if version.id == history.current_id:
                st.badge("Current", color="green")
            elif version.id in history.restorable:
                # The arguments are those of the screen that was drawn, not of the rerun.
                st.button(
                    "Restore",
                    key=f"restore-{version.id}",
                    icon=":material/history:",
                    on_click=_restore,
                    args=(workspace, project_id, person, key, version.id, history.seen),
                )


def _restore(
    workspace: Workspace, project_id: int, person: Person, key: int, version_id: int, seen: Seen
) -> None:
    with session.plain_errors():
        if corrections.restore(workspace, project_id, person, key, version_id, seen) == "outdated":
            st.toast(OUTCOMES["outdated"])


def _describe(version: Annotation) -> str:
    deed = "Corrected by" if version.is_fix else _DEEDS[version.kind]
    parts = [f"{deed} {version.author}", _when(version.created_at)]
    if version.kind == "person" and version.started_from:
        parts += [f"{label.lower()}s as given" for label in version.started_from.covers]
    elif version.labels.covers != BOTH:
        parts += [f"{label.lower()}s only" for label in version.labels.covers]
    if version.excluded:
        parts.append("excluded")
    return " · ".join(parts)


def _when(timestamp: float) -> str:
    local = datetime.fromtimestamp(timestamp, UTC) - timedelta(
        minutes=st.context.timezone_offset or 0
    )
    return f"{local:%Y-%m-%d %H:%M}"
