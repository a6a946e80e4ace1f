"""Start the web app."""

import ipaddress
import os
from pathlib import Path
from typing import Final

APP: Final = Path(__file__).resolve().parent.parent / "app.py"
EVERY_INTERFACE: Final = ("0.0.0.0", "::")


def is_loopback(host: str | None) -> bool:
    """Return whether only this machine can reach the host. No host means every interface."""
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def serve(workspace: Path, host: str | None = None, port: int | None = None) -> None:
    """Do `streamlit run app.py` in this process, so both ways share settings and signals."""
    from streamlit.web.cli import main

    arguments = ["run", str(APP)]
    if host is not None:
        arguments += ["--server.address", host]
    if host not in (None, *EVERY_INTERFACE):
        arguments += ["--browser.serverAddress", str(host)]
    if port is not None:
        arguments += ["--server.port", str(port)]
    os.environ["RNCRF_WORKSPACE"] = str(workspace.resolve())
    main(arguments, prog_name="streamlit")
