"""Starting the app, and finding one's way round it."""

import sys
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from annotation.serving import APP
from pages.shell.screens import SCREENS
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to, press
from tests.browser.server import Server

HEAVY_LIBRARIES = ("torch", "spacy", "numba", "gensim", "tokenizers")


def test_streamlit_run_starts_safely_and_every_screen_opens_without_torch(workspace, new_context):
    server = Server(workspace.folder, env={"RNCRF_WORKSPACE": str(workspace.folder)})
    server.command = [sys.executable, "-m", "streamlit", "run", str(APP)]
    server.command += ["--server.port", str(server.port)]
    server.start()
    try:
        listening = [one for one in server.process.net_connections() if one.status == "LISTEN"]
        assert [one.laddr.ip for one in listening] == ["127.0.0.1"]
        page = new_context().new_page()
        hosts = set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(server.url)
        press(page, "Download and start")
        expect(page.get_by_role("alert")).to_contain_text("Restaurants_Train_v2.xml")
        expect(page.get_by_role("heading", level=1)).to_have_text("Welcome")
        press(page, "Start with the sample")
        page.get_by_label("Your name").fill("Ada")
        page.get_by_role("button", name="Continue").click()
        screen = Labeller(page).ready()
        screen.press("Enter")
        screen.wait_until_saved()

        for name in list(SCREENS)[1:]:
            go_to(page, name)

        assert hosts <= {"127.0.0.1", None}
        mapped = " ".join(region.path for region in server.process.memory_maps())
        assert "/numpy/" in mapped
        assert [library for library in HEAVY_LIBRARIES if f"/{library}/" in mapped] == []

        workers = server.process.children(recursive=True)
        server.process.terminate()
        _, alive = psutil.wait_procs([server.process, *workers], timeout=30)
        assert workers
        assert not alive
    finally:
        server.stop()
