"""Whose browser this is, and which project it has open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Final
from urllib.parse import quote, unquote
from uuid import uuid4

import streamlit as st

from annotation.accounts.roles import is_researcher, person_named
from annotation.importing.advice import on_screen
from annotation.projects.catalogue import list_projects
from annotation.workspace import Workspace
from db.records import Person, Project
from pages.shell import gate, screens
from pages.widgets.text import message, plain
from rncrf.errors import RncrfError

REMEMBERED: Final = ("name", "project")
COOKIE_SECONDS: Final = 365 * 24 * 3600
DRAWN: Final = "drawn-screen-and-project"
PICKER: Final = "project-picker"
PROJECT: Final = "project"
"""The entry of the address that names the project."""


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
    """Return the project that this browser has open, or else the first."""
    projects = list_projects(workspace())
    return _chosen(projects) or next(iter(projects), None)


def project() -> Project:
    """Return the project that the screen was drawn for, or else say why not and stop the page."""
    projects = list_projects(workspace())
    if chosen := _chosen(projects):
        return chosen
    if _open_id():
        st.warning(
            "This screen's project has been deleted, so nothing was done."
            + (" Choose another in the sidebar." if projects else ""),
            icon=":material/folder_off:",
        )
    elif is_researcher(workspace(), actor()):
        st.info("There is no project yet.")
    else:
        st.info("There is no project yet. A researcher has to start one.")
    if is_researcher(workspace(), actor()):
        screens.link("start", "Start a project")
    st.stop()


def open_project(screen: str) -> None:
    """Show the project picker, and keep a click from acting on a project that nobody saw.

    Streamlit runs a page again to act on a click. So a screen keeps its project, even a deleted
    one, until the person leaves or picks another, and a pick drops any click that came with it.
    A link keeps its project too, so that it never shows another's figures.
    """
    projects = list_projects(workspace())
    drawn_screen, drawn_project = st.session_state.get(DRAWN, (None, ""))
    was_drawn = screen == drawn_screen and drawn_project and screens.needs_project(screen)
    _remember("project", _open_id())
    if not (was_drawn or _addressed() or _chosen(projects)):
        _remember("project", str(projects[0].id) if projects else "")
    if projects:
        _pick(projects, is_new_session=drawn_screen is None and not _addressed())
    st.session_state[DRAWN] = (screen, _open_id())
    if was_drawn and drawn_project != _open_id():
        st.rerun()


def choose_project(project: Project) -> None:
    _choose(str(project.id))


def project_entry() -> dict[str, str]:
    """Return what an address needs to name the open project."""
    return {PROJECT: _open_id()} if _open_id() else {}


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show a user's mistake as a message, and carry on after the block."""
    try:
        yield
    except RncrfError as error:
        st.error(message(error.worded(on_screen)), icon=":material/error:")


def show_name(person: Person) -> None:
    st.button(
        plain(person.name),
        icon=":material/person:",
        type="tertiary",
        help="Label under another name",
        on_click=_remember,
        args=("name", ""),
    )


def remember_in_browser(screen: str) -> None:
    """Keep the name and the project through a reload or a restart, and the project in a link."""
    # `quote` leaves nothing that could end a string or a script.
    lines = "".join(
        f'document.cookie = "{_cookie(what)}={quote(_recall(what), safe="")}; '
        f'path=/; max-age={COOKIE_SECONDS}; samesite=lax";'
        for what in REMEMBERED
    )
    if screens.needs_project(screen) and _open_id() and not _addressed():
        # `st.query_params` would add a step to the browser's history, and Back would seem stuck.
        # The comment differs each time, as a script that is unchanged does not run again.
        lines += (
            f'{{ const url = new URL(location); url.searchParams.set("{PROJECT}", '
            f'"{quote(_open_id(), safe="")}"); if (url.pathname.endsWith("/{screen}")) '
            f'history.replaceState({{}}, "", url); }} /* {uuid4().hex} */'
        )
    st.html(f"<script>{lines}</script>", unsafe_allow_javascript=True)


def _addressed() -> str:
    return st.query_params.get(PROJECT, "")


def _open_id() -> str:
    return _addressed() or _recall("project")


def _choose(project_id: str) -> None:
    """The rest of the address was about the last project."""
    _remember("project", project_id)
    if st.query_params:
        st.query_params.from_dict({PROJECT: project_id})


def _chosen(projects: Sequence[Project]) -> Project | None:
    return next((one for one in projects if str(one.id) == _open_id()), None)


def _pick(projects: Sequence[Project], is_new_session: bool) -> None:
    names = {str(one.id): one.name for one in projects}
    chosen = _open_id() if _chosen(projects) else None
    # After a restart the picker still holds this tab's project, and the cookie any tab's.
    if not is_new_session:
        st.session_state[PICKER] = chosen
    picked = st.selectbox(
        "Project",
        names,
        index=list(names).index(chosen) if is_new_session and chosen else 0,
        format_func=names.__getitem__,
        key=PICKER,
        placeholder="Choose a project",
        label_visibility="collapsed",
        on_change=_take_pick,
    )
    if is_new_session and picked:
        _remember("project", picked)


def _take_pick() -> None:
    if picked := st.session_state[PICKER]:
        _choose(picked)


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
