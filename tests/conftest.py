"""Fixtures for every test, and a guard that keeps downloads on this machine."""

import os
import socket
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.projects.catalogue import create_project
from annotation.workspace import Workspace
from rncrf.parsers.install_spacy import installed_pipelines
from rncrf.parsers.loading import load_parser
from rncrf.system import downloads
from rncrf.system.garbage import collect_rarely
from tests.rncrf.parsers.stanza_stand_ins import write_stand_ins

TESTS = Path(__file__).parent
SHARED = TESTS.parents[1] / "shared"

# A test that needs one of these gets the marker `slow` too.
SLOW_FIXTURES = ("browser", "shared_data", "spacy_parser", "stanza_stand_ins")

# Bound but never listening, so it refuses at once. Set here so that subprocesses inherit it.
_CLOSED_PORT = socket.socket()
_CLOSED_PORT.bind(("127.0.0.1", 0))
NOWHERE = f"http://127.0.0.1:{_CLOSED_PORT.getsockname()[1]}"
_SCRATCH = tempfile.TemporaryDirectory(prefix="rncrf-tests-")
os.environ.update(
    STANZA_RESOURCES_URL=NOWHERE,
    STANZA_MODEL_URL=NOWHERE + "/{filename}",
    STANZA_RESOURCES_DIR=os.path.join(_SCRATCH.name, "stanza"),
    RNCRF_DATA_URL=NOWHERE,
    RNCRF_WORKSPACE=os.path.join(_SCRATCH.name, "workspace"),
    # A test that is about the starter asks for it: it would encode every project's sentences.
    RNCRF_START_FROM="none",
    # As in an activated environment, where messages name the command without its path.
    PATH=os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    NO_PROXY="127.0.0.1,localhost",
    # Tests run side by side, and threads that wait for a busy core slow them all.
    OMP_NUM_THREADS="1",
)
os.environ.pop("RNCRF_PARSER", None)
collect_rarely()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_make_parametrize_id(val, argname):
    # Every worker must give a test the same name, and gzip and zip files hold the time.
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not set(item.fixturenames).isdisjoint(SLOW_FIXTURES):
            item.add_marker("slow")
    items.sort(key=lambda item: item.get_closest_marker("first") is None)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the reference data is not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def stanza_stand_ins(tmp_path_factory):
    return write_stand_ins(tmp_path_factory.mktemp("stanza") / "stand-ins")


@pytest.fixture
def spacy_parser():
    if "en_core_web_md" not in installed_pipelines():
        pytest.skip("needs `make spacy`")
    return load_parser("spacy:en_core_web_md")


@pytest.fixture
def quick_downloads(monkeypatch):
    """As many tries as ever, with no pause between them."""
    monkeypatch.setattr(downloads, "RETRY_PAUSES", [0] * len(downloads.RETRY_PAUSES))


@pytest.fixture
def workspace(tmp_path):
    with closing(Workspace(tmp_path / "workspace")) as opened:
        yield opened


@pytest.fixture
def project(workspace):
    """An empty project."""
    return create_project(workspace, OPERATOR, "reviews")
