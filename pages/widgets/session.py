"""Whose browser this is, and which project it has open."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Final
from urllib.parse import quote, unquote

import streamlit as st

from annotation.accounts.roles import is_researcher, person_named
from annotation.projects.catalogue import list_projects
from annotation.workspace import Workspace
from db.records import Person, Project
from pages.widgets import gate, screens
from pages.widgets.text import plain
from rncrf.errors import RncrfError

REMEMBERED: Final = ("name", "project")
COOKIE_SECONDS: Final = 365 * 24 * 3600


@cache
def workspace() -> Workspace:
    return Workspace()


def actor() -> Person | None:
    """Return who is there, or `None` if they have not signed in or given a name."""
    if gate.sign_in_required(workspace()):
        return gate.signed_in(workspace())
    name = _recall("name")
    try:
        return person_named(workspace(), name) if name else None
    except RncrfError:
        return None


def person() -> Person:
    """Return who is there, or else ask and stop the page."""
    if known := actor():
        return known
    if gate.sign_in_required(workspace()):
        st.rerun()  # Signed out since the page was drawn.
    _ask_for_name()
    st.stop()


def current_project() -> Project | None:
    projects = list_projects(workspace())
    chosen = (project for project in projects if str(project.id) == _recall("project"))
    return next(chosen, projects[0] if projects else None)


def project() -> Project:
    """Return the open project, or else say how to get one and stop the page."""
    if current := current_project():
        return current
    if is_researcher(workspace(), actor()):
        st.info("There is no project yet.")
        screens.link("start", "Start a project")
    else:
        st.info("There is no project yet. A researcher has to start one.")
    st.stop()


def choose_project(project: Project) -> None:
    _remember("project", str(project.id))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show a user's mistake as a message, and carry on after the block."""
    try:
        yield
    except RncrfError as error:
        st.error(plain(str(error)), icon=":material/error:")


def show_project_picker() -> None:
    current = current_project()
    if current is None:
        return
    projects = {project.id: project for project in list_projects(workspace())}
    st.session_state["project-picker"] = current.id
    st.selectbox(
        "Project",
        projects,
        format_func=lambda project_id: projects[project_id].name,
        key="project-picker",
        label_visibility="collapsed",
        on_change=lambda: _remember("project", str(st.session_state["project-picker"])),
    )


def show_name(person: Person) -> None:
    st.button(
        plain(person.name),
        icon=":material/person:",
        type="tertiary",
        help="Label under another name",
        on_click=_remember,
        args=("name", ""),
    )


def write_cookies() -> None:
    """Keep the name and the project through a reload, and through a restart of the server."""
    # `quote` leaves nothing that could end a string or a script.
    lines = "".join(
        f'document.cookie = "{_cookie(what)}={quote(_recall(what), safe="")}; '
        f'path=/; max-age={COOKIE_SECONDS}; samesite=lax";'
        for what in REMEMBERED
    )
    st.html(f"<script>{lines}</script>", unsafe_allow_javascript=True)


def _ask_for_name() -> None:
    with st.container(horizontal_alignment="center"), st.form("name", width=420):
        st.subheader("Who is labelling?", anchor=False)
        name = st.text_input("Your name", placeholder="It is saved with each label")
        if st.form_submit_button("Continue", type="primary", width="stretch"):
            with plain_errors():
                _remember("name", person_named(workspace(), name).name)
                st.rerun()


def _cookie(what: str) -> str:
    # Cookies ignore ports, so two workspaces on one host would otherwise share them.
    return f"rncrf-{what}-{workspace().uid}"


def _remember(what: str, value: str) -> None:
    st.session_state[_cookie(what)] = value


def _recall(what: str) -> str:
    cookie = _cookie(what)
    return str(st.session_state.get(cookie, unquote(st.context.cookies.get(cookie, ""))))
