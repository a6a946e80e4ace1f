"""The installer, with every command that it runs replaced."""

import sys
from importlib.metadata import EntryPoint, EntryPoints
from pathlib import Path
from types import SimpleNamespace

import pytest

from rncrf.errors import UnavailableError
from rncrf.parsers import install_spacy
from tests.rncrf.loopback import serving

WHEEL = "en_core_web_md-3.8.0/en_core_web_md-3.8.0-py3-none-any.whl"


@pytest.fixture
def computer(tmp_path, monkeypatch):
    state = SimpleNamespace(modules={"pip"}, pipelines=[], programs=[], failing=[], ran=[])

    def run(*command):
        state.ran.append(command)
        if "create" in command and "create" not in state.failing:
            packages = Path(command[command.index("--prefix") + 1], "site-packages")
            for name in ("en_core_web_md", "en_core_web_md-3.8.0.dist-info"):
                (packages / name).mkdir(parents=True)
        return not set(state.failing) & set(command)

    def entry_points(group):
        return EntryPoints(EntryPoint(name, name, group) for name in state.pipelines)

    monkeypatch.setattr(install_spacy, "_succeeds", run)
    monkeypatch.setattr(install_spacy, "entry_points", entry_points)
    monkeypatch.setattr(install_spacy, "find_spec", lambda name: name in state.modules or None)
    monkeypatch.setattr("shutil.which", lambda name: name if name in state.programs else None)
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    monkeypatch.delenv("CONDA_EXE", raising=False)
    with serving({WHEEL: b"wheel"}) as state.releases:
        monkeypatch.setattr(install_spacy, "_RELEASES_URL", state.releases.url)
        yield state


def test_nothing_is_run_when_all_is_there(computer):
    computer.modules.add("spacy")
    computer.pipelines.append("en_core_web_md")
    install_spacy.install()
    assert computer.ran == []


@pytest.mark.parametrize("conda", ["micromamba", "mamba", "conda"])
def test_the_pipeline_comes_from_conda_forge_where_it_can(computer, tmp_path, conda):
    computer.programs.append(conda)
    (tmp_path / "en_core_web_md/left-by-an-interrupted-run").mkdir(parents=True)
    install_spacy.install()
    pip, create = computer.ran
    assert pip[:4] == (sys.executable, "-m", "pip", "install")
    assert create[0] == conda
    assert "conda-forge" in create
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "en_core_web_md",
        "en_core_web_md-3.8.0.dist-info",
    ]


@pytest.mark.parametrize("programs", [[], ["conda"]])
def test_otherwise_it_comes_from_spacys_releases(computer, programs):
    computer.programs, computer.failing = programs, ["create"]
    install_spacy.install()
    assert computer.ran[-1][:4] == (sys.executable, "-m", "pip", "install")
    assert Path(computer.ran[-1][-1]).name == Path(WHEEL).name


def test_the_release_is_the_one_that_spacy_would_download():
    pytest.importorskip("spacy")
    from spacy.about import __download_url__
    from spacy.cli.download import get_model_filename

    assert __download_url__ == install_spacy._RELEASES_URL
    assert get_model_filename("en_core_web_md", "3.8.0") == WHEEL


def test_an_environment_without_pip_uses_uv(computer):
    computer.modules, computer.programs = set(), ["uv"]
    install_spacy.install()
    assert computer.ran[0][:5] == ("uv", "pip", "install", "--python", sys.executable)


def test_a_failure_says_what_to_do_by_hand(computer):
    computer.releases.files.clear()
    with pytest.raises(UnavailableError, match=r"status 404.*--parser spacy:FOLDER"):
        install_spacy.install()
