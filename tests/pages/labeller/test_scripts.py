import asyncio
import re

import pytest
import streamlit as st
from starlette.requests import Request

from pages.labeller.scripts import entry_script, scripts_route


def fetch(address):
    route = scripts_route()
    _, scope = route.matches({"type": "http", "method": "GET", "path": address})
    return asyncio.run(route.endpoint(Request({"type": "http", **scope})))


@pytest.mark.parametrize("base", ["", "tools/rncrf"])
def test_the_entry_script_is_served_under_the_apps_path_and_only_in_this_version(base, monkeypatch):
    monkeypatch.setattr(st, "get_option", {"server.baseUrlPath": base}.get)
    address = re.search(r'"(/.*)"', entry_script())[1]
    assert address.startswith(f"/{base}")
    answer = fetch(address)
    assert (answer.media_type, b"export default" in answer.body) == ("text/javascript", True)
    assert fetch(re.sub(r"\w+/main", "former/main", address)).status_code == 404
    assert fetch(address.replace("main.js", "../scripts.py")).status_code == 404
