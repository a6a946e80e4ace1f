"""Accounts, and the labels made before there were any."""

from collections.abc import Sequence

import streamlit as st

from annotation.accounts import management
from annotation.accounts.management import ROLES, Member
from annotation.accounts.passwords import SHORTEST_PASSWORD
from annotation.quality import authorship
from annotation.wording import command_line, counted
from db.records import Person
from pages.shell import session
from pages.widgets.text import plain
from rncrf.errors import RncrfError

_PASSWORD = f"Password, of {SHORTEST_PASSWORD} characters or more"


def show() -> None:
    st.title("People", anchor=False)
    if done := st.session_state.pop("people-done", None):
        st.toast(plain(done), icon=":material/check:")
    members = management.members(session.workspace(), session.actor())
    holders = [member for member in members if member.person.has_account]
    if not holders:
        _offer_first_account()
        return
    listing, form = st.columns([2, 1], gap="medium")
    with listing:
        st.subheader("Accounts", anchor=False)
        for member in holders:
            _show_account(member)
        if unclaimed := [member for member in members if not member.person.has_account]:
            _show_unclaimed(unclaimed, [member.person for member in holders])
    with form:
        _offer_account()


def _offer_first_account() -> None:
    st.write(
        "This workspace has no accounts, so whoever opens it on this machine may do everything. "
        "Once it has one, everyone signs in. Make the first in a terminal:"
    )
    st.code(command_line("rncrf user add NAME", session.workspace().folder), "bash")
    st.write("If you have labelled here, use that name to keep your work. Then reload this page.")


def _show_account(member: Member) -> None:
    workspace, actor, person = session.workspace(), session.actor(), member.person
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", key=f"person-{person.id}"
    ):
        with st.container(gap=None):
            colour = {"researcher": "violet", "annotator": "gray", "disabled": "red"}[
                member.standing
            ]
            st.markdown(f"{plain(person.name)} :{colour}-badge[{member.standing.capitalize()}]")
            signed_in = " · signed in" if member.sessions else ""
            st.caption(f"{counted(member.sentences, 'sentence')}{signed_in}")
        other = next(role for role in ROLES if role != person.role)
        change_role, switch = f"Make {other}", "Enable" if person.disabled else "Disable"
        choice = st.menu_button(
            "Manage",
            [change_role, "Set a password", "Sign out everywhere", switch],
            key=f"manage-{person.id}",
        )
    with session.plain_errors():
        if choice == "Set a password":
            _ask_for_password(person)
        elif choice == change_role:
            management.set_role(workspace, actor, person.name, other)
            _finish(f"{person.name} now has the role {other}.")
        elif choice == switch:
            management.set_disabled(workspace, actor, person.name, not person.disabled)
            _finish(f"{person.name} is {switch.lower()}d.")
        elif choice:
            management.sign_out_everywhere(workspace, actor, person.name)
            _finish(f"{person.name} is signed out.")


@st.dialog("Set a password")
def _ask_for_password(person: Person) -> None:
    with st.form("set-password", border=False):
        st.write(f"This signs {plain(person.name)} out everywhere.")
        password = st.text_input(_PASSWORD, type="password")
        if st.form_submit_button("Save", type="primary"):
            with session.plain_errors():
                management.set_password(session.workspace(), session.actor(), person.name, password)
                _finish(f"{person.name} has a new password.")


def _offer_account() -> None:
    st.subheader("Add an account", anchor=False)
    # A new key empties the form, which a refused one should not be.
    with st.form(f"add-account-{st.session_state.get('accounts-added', 0)}"):
        name = st.text_input("Name", autocomplete="off")
        password = st.text_input(_PASSWORD, type="password", help="They can change it later.")
        role = st.radio(
            "Role",
            ROLES,
            format_func=str.capitalize,
            captions=["Labels, and sees their own work", "Sees and manages everything"],
        )
        if st.form_submit_button("Add", type="primary"):
            with session.plain_errors():
                added = management.add_account(
                    session.workspace(), session.actor(), name, password, role
                )
                st.session_state["accounts-added"] = added.id
                _finish(f"Added {added.name}.")


def _show_unclaimed(unclaimed: Sequence[Member], holders: Sequence[Person]) -> None:
    st.subheader("Labels without an account", anchor=False)
    st.caption(
        "An account of the same name takes them over. Or give them to another account, which "
        "cannot be undone: where both labelled a sentence, the later labels count."
    )
    for member in unclaimed:
        old = member.person
        with (
            st.form(f"claim-{old.id}"),
            st.container(horizontal=True, vertical_alignment="center"),
        ):
            with st.container(gap=None):
                st.markdown(plain(old.name))
                st.caption(f"{counted(member.sentences, 'sentence')}")
            account = st.selectbox(
                "Account",
                [holder.name for holder in holders],
                index=None,
                width=200,
                placeholder="Choose an account",
                label_visibility="collapsed",
            )
            if st.form_submit_button("Give"):
                with session.plain_errors():
                    if account is None:
                        raise RncrfError("Choose an account first.")
                    authorship.claim(session.workspace(), session.actor(), old.name, account)
                    _finish(f"The labels of {old.name} now belong to {account}.")


def _finish(message: str) -> None:
    st.session_state["people-done"] = message
    st.rerun()
