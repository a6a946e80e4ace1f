"""The built wheel, run from outside the checkout."""

import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.labeller import Labeller
from tests.browser.navigation import press
from tests.browser.server import Server

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    return next(folder.glob("*.whl"))


def install(wheel, folder):
    """Make an environment with the wheel, which borrows its dependencies but not the checkout."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin" / "rncrf"


def test_the_wheel_installs_only_names_that_begin_with_rncrf(wheel):
    names = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert [name for name in names if not name.startswith("rncrf")] == []
    assert "rncrf" in names


def test_the_wheel_holds_the_data_files_too(wheel):
    packed = {name.removeprefix("rncrf_app/") for name in zipfile.ZipFile(wheel).namelist()}
    files = {
        path.relative_to(ROOT).as_posix()
        for package in ("annotation", "db", "pages", "rncrf")
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    # The launcher is packed at the top, under another name.
    assert files - packed <= {"annotation/cli/launcher.py"}


def test_the_installed_app_serves_and_its_worker_works(wheel, workspace, open_page, tmp_path):
    # The server starts in this folder, whose names must not be taken for ours.
    for name in ("db", "app", "pages"):
        (workspace.folder / f"{name}.py").write_text("raise SystemExit('Not ours')")
    server = Server(workspace.folder, env={"RNCRF_PARSER": "none", "PYTHONPATH": ""})
    server.command[0] = str(install(wheel, tmp_path / "environment"))
    server.start()
    try:
        assert str(tmp_path / "environment") in " ".join(server.process.cmdline()[1:])
        page = open_page(server, name="Ada")
        press(page, "Start with the sample")
        screen = Labeller(page).ready()
        screen.press("Enter")
        expect(screen.root).to_contain_text("1 by you")
    finally:
        server.stop()
