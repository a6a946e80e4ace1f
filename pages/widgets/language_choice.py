"""Choosing a project's language."""

import streamlit as st

from db.records import Project
from rncrf.text.languages import ENGLISH, LANGUAGES, Language


def ask_language(key: str, proposal: Language | None, project: Project | None) -> str:
    """Ask for the language of a first file. One that was set for the project comes first."""
    code = project.settings.language if project else ENGLISH
    code = proposal.code if proposal and code == ENGLISH else code
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # A new proposal, as after another column was chosen, gets a new box.
        chosen = select_language(code, f"language-{key}-{code}")
        if proposal and proposal.code == chosen != ENGLISH:
            st.caption("Told from the text.")
    return chosen


def select_language(code: str, key: str) -> str:
    chosen: str = st.selectbox(
        "Language",
        LANGUAGES,
        list(LANGUAGES).index(code),
        format_func=lambda one: LANGUAGES[one].name,
        key=key,
        width=240,
    )
    return chosen
