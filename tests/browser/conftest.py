"""A real server and a real Chromium. One browser serves all of these tests."""

import os
import shutil
from contextlib import closing
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from annotation.workspace import Workspace
from pages.labeller import modes
from tests.browser.bench import Bench, project_with
from tests.browser.server import Server

PATIENCE_MS = int(os.environ.get("RNCRF_TEST_PATIENCE_MS", 60_000))

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    # The shell has no windows to draw, which saves time.
    executable = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if executable is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    """One server with a warm worker, for the tests that keep to a project of their own."""
    server = Server(tmp_path_factory.mktemp("served") / "workspace", env={"RNCRF_PARSER": "none"})
    yield server.start()
    server.stop()


@pytest.fixture
def served(server):
    """The workspace behind `server`."""
    with closing(Workspace(server.folder)) as workspace:
        yield workspace


@pytest.fixture
def serve(browser):
    """Start `rncrf serve` on a workspace folder, with any further arguments."""
    servers = []

    def start(folder, *arguments, env=None):
        servers.append(Server(folder, *arguments, env=env))
        return servers[-1].start()

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def new_context(browser):
    """Make browser profiles. An uncaught JavaScript error in one fails the test."""
    contexts, errors = [], []

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda problem: errors.append(problem.error.stack))
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def open_page(new_context):
    """Open a path in a profile of its own, which remembers `name` and `project` if given."""

    def open_(server, path="/", *, name=None, project=None, **options):
        context = new_context(**options)
        remembered = {"name": name, "project": project and project.id}
        context.add_cookies(
            [
                {
                    "name": f"rncrf-{what}-{server.uid}",
                    "value": quote(str(value)),
                    "url": server.url,
                }
                for what, value in remembered.items()
                if value
            ]
        )
        page = context.new_page()
        page.goto(server.url + path)
        return page

    return open_


@pytest.fixture
def bench(new_context, monkeypatch):
    """The component alone. The functions of `labeller` draw into it."""
    bench = Bench(new_context().new_page())
    monkeypatch.setattr(modes, "mount", lambda key, data: bench.render(data))
    monkeypatch.setattr(modes, "mount_display", lambda key, data: bench.render(data))
    monkeypatch.setattr(modes.session, "project", project_with)
    monkeypatch.setattr(modes, "_deal", lambda _project: "")
    return bench
