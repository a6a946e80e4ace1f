"""What `make` and pip install."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from scripts import install_cpu_torch
from tests.rncrf.loopback import dead_address, serving

ROOT = Path(__file__).parents[2]
PACKAGES = ("annotation", "db", "pages", "rncrf")


def normalised(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_package_that_the_product_imports_is_declared():
    imported = set()
    for path in ROOT / "app.py", *(p for name in PACKAGES for p in (ROOT / name).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    declared = {*map(normalised, [*lines, *extras["spacy"], *extras["dask"]]), "distributed"}
    providers = packages_distributions()
    assert [
        name
        for name in imported - sys.stdlib_module_names - {*PACKAGES, "_typeshed"}
        if not declared.intersection(map(normalised, providers.get(name, [name])))
    ] == []


@pytest.fixture
def index(monkeypatch):
    """A Linux computer with no GPU and pip as it comes, and the CPU builds' index."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "TORCH_INDEX"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(install_cpu_torch, "PLATFORM", "linux")
    monkeypatch.setattr(install_cpu_torch, "find_spec", lambda name: None)
    monkeypatch.setattr("shutil.which", lambda name: None)
    with serving({"torch/": b""}) as host:
        monkeypatch.setattr(install_cpu_torch, "CPU_INDEX", host.url)
        yield host


def test_without_a_gpu_the_pinned_torch_comes_from_the_cpu_index(index, monkeypatch):
    assert install_cpu_torch.cpu_index() == index.url
    ran = []
    monkeypatch.setenv("TORCH_INDEX", index.url)
    monkeypatch.setattr("subprocess.run", ran.append)
    install_cpu_torch.main()
    *_, option, url, pin = ran[0]
    assert (option, url) == ("--index-url", index.url)
    assert pin in (ROOT / "requirements.txt").read_text().splitlines()


@pytest.mark.parametrize("reason", ["gpu", "mirror", "mac", "chosen"])
def test_otherwise_that_index_is_not_even_asked(index, monkeypatch, reason):
    if reason == "gpu":
        monkeypatch.setattr("shutil.which", lambda name: name)
    elif reason == "mirror":
        monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/mirror")
    elif reason == "mac":
        monkeypatch.setattr(install_cpu_torch, "PLATFORM", "darwin")
    else:
        monkeypatch.setenv("TORCH_INDEX", "pip")
    assert (install_cpu_torch.cpu_index(), index.asked) == (None, [])


@pytest.mark.parametrize("silent", [False, True])
def test_an_index_that_cannot_be_reached_is_passed_over(index, monkeypatch, capsys, silent):
    monkeypatch.setattr(install_cpu_torch, "ANSWER_SECONDS", 0.1)
    with dead_address(silent=silent) as url:
        monkeypatch.setattr(install_cpu_torch, "CPU_INDEX", url)
        assert install_cpu_torch.cpu_index() is None
    assert "TORCH_INDEX" in capsys.readouterr().out


def test_make_run_sets_up_once_and_serves_even_if_that_fails(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    for name in "requirements.txt", "pyproject.toml", ".venv/bin/python", ".venv/.installed":
        (tmp_path / name).touch()
    (programs / "rncrf").write_text(
        '#!/bin/sh\necho "$*$PYTHONDONTWRITEBYTECODE" >> calls; [ "$1" = serve ]\n'
    )
    (programs / "rncrf").chmod(0o755)
    for _ in range(2):
        environment = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"}
        subprocess.run(["make", "run"], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "calls").read_text().split() == ["setup", "serve", "serve"]
