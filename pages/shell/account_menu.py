"""The signed-in person's own menu."""

import streamlit as st

from annotation.accounts import sessions
from annotation.workspace import Workspace
from db.records import Person
from pages.shell import session
from pages.shell.gate import session_token
from pages.widgets.text import plain
from rncrf.errors import RncrfError


def show_account(person: Person) -> None:
    workspace = session.workspace()
    with st.popover(plain(person.name), icon=":material/person:", type="tertiary"):
        st.caption(f"Signed in as {'a' if person.role == 'researcher' else 'an'} {person.role}")
        if st.button("Change password", icon=":material/key:", type="tertiary"):
            _change_password(workspace)
        st.button(
            "Sign out",
            icon=":material/logout:",
            type="tertiary",
            on_click=sessions.sign_out,
            args=(workspace, session_token(workspace)),
        )


@st.dialog("Change password")
def _change_password(workspace: Workspace) -> None:
    with st.form("own-password", border=False, clear_on_submit=True):
        current = st.text_input(
            "Current password", type="password", autocomplete="current-password"
        )
        new = st.text_input("New password", type="password")
        again = st.text_input("New password again", type="password")
        if st.form_submit_button("Save", type="primary"):
            with session.plain_errors():
                if new != again:
                    raise RncrfError("The two passwords differ.")
                sessions.change_own_password(workspace, session_token(workspace), current, new)
                st.success("Your password is changed, and your other browsers are signed out.")
