"""Keeps downloads to researchers. Streamlit serves them to whoever knows their address."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from annotation.workspace import Workspace
from pages.shell.gate import is_from_researcher
from pages.shell.sign_in_routes import app_path


class MediaGate:
    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._app, self._workspace = app, workspace

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        is_download = scope["type"] == "http" and scope["path"].startswith(app_path("media/"))
        if is_download and not await run_in_threadpool(
            is_from_researcher, self._workspace, Request(scope)
        ):
            answer = PlainTextResponse("Sign in as a researcher to download this.", 403)
        await answer(scope, receive, send)
