"""Whether a browser has to sign in, and who it is signed in as."""

from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

import streamlit as st
from starlette.requests import Request
from starlette.routing import BaseRoute

from annotation.accounts import management, sessions
from annotation.accounts.roles import OPERATOR, has_accounts, is_researcher
from annotation.serving import is_loopback
from annotation.wording import command_line
from annotation.workspace import Workspace
from db.records import Person
from pages.shell.sign_in_routes import SignInRoutes, app_path, cookie_name

_PROXY_HEADERS = ("forwarded", "x-forwarded-for")


def routes(workspace: Workspace) -> list[BaseRoute]:
    return SignInRoutes(workspace).routes()


def announce(workspace: Workspace) -> None:
    """Print the link that makes the first account, where nobody could get in without one."""
    address = st.get_option("server.address")
    if is_loopback(address) or has_accounts(workspace):
        return
    host = "localhost" if address in (None, "", "0.0.0.0", "::") else address
    host = f"[{host}]" if ":" in host else host
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    query = urlencode({"setup": management.issue_setup_token(workspace, OPERATOR)})
    add = command_line("rncrf user add NAME", workspace.folder)
    print(
        "\n  Other machines can reach this server, so everyone has to sign in.\n"
        f"  Make the first account with `{add}`,\n"
        f"  or open this link. It works once, within {management.SETUP_LINK_HOURS} hours:\n\n"
        f"  {scheme}://{host}:{st.get_option('server.port')}{app_path()}?{query}\n",
        flush=True,
    )


def sign_in_required(workspace: Workspace, headers: Mapping[str, str] | None = None) -> bool:
    """Only a browser on this machine, in a workspace with no accounts, gets in without."""
    bound_locally = is_loopback(st.get_option("server.address"))
    outside = _came_from_outside(st.context.headers if headers is None else headers)
    return not bound_locally or outside or has_accounts(workspace)


def is_from_researcher(workspace: Workspace, request: Request) -> bool:
    """The check for a route, which has no Streamlit session to ask."""
    if not sign_in_required(workspace, request.headers):
        return True
    person = sessions.session_owner(workspace, request.cookies.get(cookie_name(workspace), ""))
    return person is not None and is_researcher(workspace, person)


def signed_in(workspace: Workspace) -> Person | None:
    """Look the session up afresh, so that revoking it reaches a page that is already open."""
    return sessions.session_owner(workspace, session_token(workspace))


def session_token(workspace: Workspace) -> str:
    return str(st.context.cookies.get(cookie_name(workspace), ""))


def _came_from_outside(headers: Mapping[str, str]) -> bool:
    """A proxy, or a public name that resolves to this machine, opens up a local server too."""
    if any(name in headers for name in _PROXY_HEADERS):
        return True
    addresses = ("//" + headers.get("host", "localhost"), headers.get("origin", "//localhost"))
    return not all(is_loopback(urlsplit(address).hostname) for address in addresses)
