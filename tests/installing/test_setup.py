"""`rncrf setup`, on a computer whose downloads all go to loopback."""

import sqlite3
import sys

import pytest
from click.testing import CliRunner

from annotation import installation
from annotation.cli.setup import command
from db.engine import sqlite_support
from rncrf.errors import UnavailableError
from rncrf.model import vectors
from rncrf.model.encoders import source
from rncrf.parsers import loading


@pytest.fixture
def bare(monkeypatch):
    """No spaCy, no encoder and no way to get them. Returns what was asked for."""
    asked = []

    def refuse(name):
        asked.append(name)
        raise UnavailableError(f"No {name} today.")

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(loading, "installed_pipelines", list)
    monkeypatch.setattr(loading, "install", lambda progress, pipeline: refuse("spaCy"))
    monkeypatch.setattr(installation, "_encoder", lambda language: "owner/absent")
    monkeypatch.setattr(installation, "sentence_encoder_name", lambda language: "owner/small")
    monkeypatch.setattr(source, "_download", lambda *arguments: refuse("encoder"))
    return asked


def report(*arguments):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    lines = (line.partition(":") for line in result.stdout.splitlines())
    return result.exit_code, {name: state.strip() for name, _, state in lines}


def test_with_no_network_it_says_what_is_missing_and_does_the_rest(bare):
    status, states = report()
    assert status == 1
    assert states["Parser"].startswith("missing. Stanza's English models could not be downloaded")
    assert states["Parser"].endswith("No spaCy today.")
    assert states["Encoder"] == states["Summary"] == "missing. No encoder today."
    assert states["Kernels"].endswith(" compiled")
    assert states["SQLite"] == sqlite3.sqlite_version
    assert not sys.dont_write_bytecode


def test_a_check_asks_for_nothing(bare):
    status, states = report("--check")
    assert (status, bare) == (1, [])
    assert "rncrf setup" in states["Parser"]
    assert "offline preset" in states["Encoder"]


def test_without_stanza_spacy_is_installed_and_a_new_project_gets_trees(
    spacy_parser, bare, monkeypatch
):
    def install(progress, pipeline):
        monkeypatch.setattr(loading, "installed_pipelines", lambda: ["en_core_web_md"])

    monkeypatch.setattr(loading, "install", install)
    assert loading.choose_parser()[0].name == "none"
    assert report()[1]["Parser"].startswith("spacy:en_core_web_md. Stanza's English models")
    assert loading.choose_parser()[0].name == report("--check")[1]["Parser"] == spacy_parser.name


def test_a_named_parser_is_not_replaced(bare, monkeypatch):
    monkeypatch.setenv("RNCRF_PARSER", "stanza:absent")
    assert report()[1]["Parser"].startswith("missing")
    assert "spaCy" not in bare


def test_without_gensim_only_what_needs_it_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(vectors, "find_spec", lambda name: None)
    (tmp_path / "v.txt").write_text("soup 1 2\n")
    (tmp_path / "v.bin").touch()
    assert vectors.load_vectors(str(tmp_path / "v.txt")).words == ("soup",)
    for work in (
        lambda: vectors.load_vectors(str(tmp_path / "v.bin")),
        lambda: vectors.train_on_sentences([]),
    ):
        with pytest.raises(UnavailableError, match="need gensim"):
            work()
    assert report("--check")[1]["gensim"].startswith("missing")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("OLDEST", (9, 1), "older than 9.1"),
        ("_EXTENSIONS", {"FTS9": "CREATE VIRTUAL TABLE t USING fts9(a)"}, "without FTS9"),
    ],
)
def test_an_sqlite_that_cannot_serve_is_named(monkeypatch, name, value, message):
    monkeypatch.setattr(sqlite_support, name, value)
    with pytest.raises(UnavailableError, match=message):
        sqlite_support.usable_sqlite.__wrapped__()
