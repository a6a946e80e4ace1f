"""The Streamlit entry point: start-up and navigation."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from streamlit import net_util
from streamlit.navigation.page import Page

from annotation.accounts.roles import is_researcher
from annotation.accounts.teamwork import teamwork
from annotation.wording import runnable
from annotation.worker.supervisor import Supervisor
from annotation.workspace import Workspace, workspace_folder
from pages import labeller, sign_in
from pages.labeller.scripts import scripts_route
from pages.panels.settings.backup_panel import warn_of_backups
from pages.shell import gate, screens, session
from pages.shell.account_menu import show_account
from pages.shell.backup_route import backup_route
from pages.shell.media_gate import MediaGate
from rncrf.errors import RncrfError

SHELL = Path(__file__).parent / "pages" / "shell"


def main() -> None:
    """Every visit runs this first, also one by a direct link to a page."""
    logo = str(SHELL / "logo.svg")
    st.set_page_config(page_icon=logo, layout="wide", initial_sidebar_state=220)
    st.logo(logo, size="large")
    st.html(SHELL / "shell.css")
    with session.plain_errors():
        workspace, actor = session.workspace(), session.actor()
        signed_out = actor is None and gate.sign_in_required(workspace)
        researcher = not signed_out and is_researcher(workspace, actor)
        page = st.navigation(
            _menu(researcher), position="hidden" if signed_out else "sidebar", expanded=True
        )
        st.set_page_config(page_title=f"{page.title} · RNCRF Annotator")
        if signed_out:
            sign_in.show()
            return
        _sidebar(page.url_path)
        if researcher:
            warn_of_backups()
        if researcher or not page.url_path or screens.SCREENS[page.url_path].for_annotators:
            page.run()
        else:
            st.info("Only a researcher can open this screen.", icon=":material/lock:")


def _menu(researcher: bool) -> dict[str, list[Page]]:
    project = session.current_project()
    has_project, team = project is not None, teamwork(session.workspace(), project)

    def home() -> None:
        screens.go_to("start" if researcher and not has_project else "label")

    menu = {"": [st.Page(home, title="Welcome", default=True, visibility="hidden")]}
    for name, screen in screens.SCREENS.items():
        listed = (researcher or screen.for_annotators) and (has_project or not screen.needs_project)
        listed = listed and screen.is_useful(team)
        menu.setdefault(screen.section, []).append(screens.page(name, listed=listed))
    return menu


def _sidebar(screen: str) -> None:
    with st.sidebar.container(gap="xsmall"):
        session.open_project(screen)
        if person := session.actor():
            if person.has_account:
                show_account(person)
            else:
                session.show_name(person)
            labeller.deliver_unsent()
        session.remember_in_browser(screen)


def _open_workspace() -> Workspace:
    try:
        return session.workspace()
    except RncrfError as error:
        sys.exit(runnable(f"Error: {error}", workspace_folder()))


@asynccontextmanager
async def _lifespan(_app: st.App) -> AsyncIterator[None]:
    # Streamlit has no option against asking an outside service for this machine's address,
    # which it does whenever a page from another origin tries to connect.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    gate.announce(session.workspace())
    supervisor = Supervisor(session.workspace())
    supervisor.start()
    # A full collection stops every session. Keep the libraries' many objects out of it.
    gc.freeze()
    try:
        yield
    finally:
        supervisor.stop()


app = st.App(
    main,
    lifespan=_lifespan,
    routes=[*gate.routes(_open_workspace()), backup_route(_open_workspace()), scripts_route()],
    middleware=[Middleware(MediaGate, _open_workspace())],
)
