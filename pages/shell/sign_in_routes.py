"""The two forms that set the session cookie. Streamlit's own widgets cannot set an HttpOnly one."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Final
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from annotation.accounts import management, sessions
from annotation.accounts.passwords import (
    SHORTEST_PASSWORD,
    TooManyAttemptsError,
    WrongPasswordError,
)
from annotation.accounts.roles import NotAllowedError
from annotation.names import LONGEST_NAME
from annotation.workspace import Workspace
from db.engine.database import StorageError
from pages.shell.screens import SCREENS
from rncrf.errors import RncrfError

SIGN_IN: Final = "sign-in"
FIRST_ACCOUNT: Final = "first-account"
TRIED_NAME: Final = "rncrf-tried-name"
"""A brief cookie that fills the name in again. In the address it would reach logs."""
PROBLEMS: Final = {
    "wrong": str(WrongPasswordError()),
    "throttled": str(TooManyAttemptsError()),
    "differ": "The two passwords differ.",
    "invalid": f"Give a name, and a password of at least {SHORTEST_PASSWORD} characters.",
}
"""The address carries only a key, so that a link cannot put words on the sign-in page."""

_FIELD_BYTES: Final = 16_384
Form = Mapping[str, str]


def app_path(tail: str = "") -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/{tail}" if base else f"/{tail}"


def cookie_name(workspace: Workspace) -> str:
    # Cookies ignore ports, so two workspaces on one host would otherwise share one.
    return f"rncrf-session-{workspace.uid}"


class SignInRoutes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def routes(self) -> list[BaseRoute]:
        return [
            Route(app_path(name), partial(_receive, handle), methods=["POST"], name=name)
            for name, handle in ((SIGN_IN, self._sign_in), (FIRST_ACCOUNT, self._first_account))
        ]

    def _sign_in(self, request: Request, form: Form) -> Response:
        screen = form["screen"] if form.get("screen") in SCREENS else ""
        view = dict(parse_qsl(form.get("view", ""), keep_blank_values=True))
        name, password = form.get("username", ""), form.get("password", "")
        address = request.client.host if request.client else ""
        try:
            token = sessions.sign_in(self._workspace, name, password, address)
        except WrongPasswordError:
            return _ask_again(form, screen, view | {"problem": "wrong"})
        except TooManyAttemptsError:
            return _ask_again(form, screen, view | {"problem": "throttled"})
        sessions.sign_out(self._workspace, request.cookies.get(cookie_name(self._workspace), ""))
        response = _go_to(screen, view)
        response.set_cookie(
            cookie_name(self._workspace),
            token,
            max_age=sessions.SESSION_SECONDS,
            path=app_path(),
            # The browser's own word for it holds behind any proxy.
            secure=request.headers.get("origin", str(request.url)).startswith("https:"),
            httponly=True,
            samesite="lax",
        )
        return response

    def _first_account(self, request: Request, form: Form) -> Response:
        token, password = form.get("setup", ""), form.get("password", "")
        if password != form.get("again"):
            return _ask_again(form, "", {"setup": token, "problem": "differ"})
        try:
            management.add_first_account(self._workspace, token, form.get("username", ""), password)
        except NotAllowedError:
            return _go_to("", {"setup": token})
        except StorageError:
            raise
        except RncrfError:
            return _ask_again(form, "", {"setup": token, "problem": "invalid"})
        return self._sign_in(request, form)


async def _receive(handle: Callable[[Request, Form], Response], request: Request) -> Response:
    if not _sent_by_our_page(request):
        return PlainTextResponse("This form was sent from another site, so it is refused.", 403)
    async with request.form(max_files=0, max_fields=8, max_part_size=_FIELD_BYTES) as fields:
        form = {name: str(value) for name, value in fields.items()}
    try:
        return await run_in_threadpool(handle, request, form)
    except StorageError as error:
        logging.getLogger(__name__).error("%s", error)
        return PlainTextResponse("The server cannot use its database. Its log says why.", 503)


def _sent_by_our_page(request: Request) -> bool:
    """Browsers set both headers themselves, but the first only over HTTPS or on localhost."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == request.headers.get("host")


def _ask_again(form: Form, screen: str, query: Mapping[str, str]) -> Response:
    response = _go_to(screen, query)
    name = quote(form.get("username", "")[:LONGEST_NAME], safe="")
    response.set_cookie(TRIED_NAME, name, max_age=60, path=app_path(), httponly=True)
    return response


def _go_to(screen: str, query: Mapping[str, str]) -> Response:
    return RedirectResponse(app_path(screen) + (f"?{urlencode(query)}" if query else ""), 303)
