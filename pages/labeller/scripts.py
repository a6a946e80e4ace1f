"""Serves the labeller's JavaScript, as the ES modules that it is written in.

Streamlit takes a component's script as one text, from which no relative import can be resolved.
So that text only imports `main.js` from here. Every import is static: once the component has
started, it needs the server for nothing but saving.
"""

from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from json import dumps
from pathlib import Path
from typing import Final

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from pages.shell.sign_in_routes import app_path

FOLDER: Final = Path(__file__).parent


def scripts_route() -> Route:
    return Route(app_path("labeller/{digest}/{name:path}"), _send, name="labeller")


def entry_script() -> str:
    address = dumps(app_path(f"labeller/{_digest()}/main.js"))
    return (
        f"const main = await import(new URL({address}, location.href));\n"
        "export default main.default;\n"
    )


def style_sheet() -> str:
    sheets = sorted((FOLDER / "css").glob("*.css"))
    return "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


@cache
def modules() -> Mapping[str, bytes]:
    """Return each module by its path under `js`."""
    root = FOLDER / "js"
    paths = sorted(root.rglob("*.js"))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


@cache
def _digest() -> str:
    """A changed script has a new address, so a browser can keep them and never mixes versions."""
    return sha256(repr(modules()).encode()).hexdigest()[:16]


async def _send(request: Request) -> Response:
    source = modules().get(request.path_params["name"])
    if source is None or request.path_params["digest"] != _digest():
        return PlainTextResponse("There is no such script.", 404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(source, media_type="text/javascript", headers=headers)
