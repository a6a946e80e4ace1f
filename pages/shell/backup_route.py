"""Downloading a backup. Streamlit's own button would hold all of it in memory."""

from functools import partial
from pathlib import Path
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from annotation.accounts.roles import OPERATOR
from annotation.projects.backups import list_backups
from annotation.workspace import Workspace
from pages.shell import gate
from pages.shell.sign_in_routes import app_path


def backup_route(workspace: Workspace) -> Route:
    return Route(app_path("backups/{name}"), partial(_send, workspace), name="backup")


def address_of(backup: Path) -> str:
    return app_path(f"backups/{quote(backup.name)}")


def _send(workspace: Workspace, request: Request) -> Response:
    if not gate.is_from_researcher(workspace, request):
        return PlainTextResponse("Sign in as a researcher to download a backup.", 403)
    kept = {backup.name: backup for backup in list_backups(workspace, OPERATOR)}
    backup = kept.get(request.path_params["name"])
    if backup is None:
        return PlainTextResponse("There is no such backup.", 404)
    return FileResponse(backup, filename=backup.name, headers={"Cache-Control": "no-store"})
