from pathlib import Path

import pytest
from click.testing import CliRunner

from annotation.cli.main import cli
from rncrf.model.vectors import load_vectors

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RNCRF_WORKSPACE", "workspace")
    monkeypatch.setenv("RNCRF_PARSER", "none")
    Path("reviews.csv").write_text("stars,body\n" + "5,Great crêpes.\n" * 3, encoding="cp1252")
    Path("train.txt").write_text("Great pizza\nGreat pizza!\nGreat pizza?\n")
    return lambda line: CliRunner().invoke(cli, line.split(), catch_exceptions=False)


def test_vectors_are_learnt_from_a_files_lower_cased_words(run):
    result = run("vectors reviews.csv --encoding cp1252 --text-column body --dimension 6 -o v.txt")
    assert result.stdout == "Saved 3 vectors of size 6 in v.txt.\n"
    assert set(load_vectors("v.txt").words) == {"great", "crêpes", "."}


def test_a_projects_vectors_know_nothing_of_its_test_text(run):
    Path("test.txt").write_text("secret secret secret\n")
    run("import train.txt --project p")
    run("import test.txt --project p --split test")
    assert run("vectors --project p --cbow -o v.txt").exit_code == 0
    assert set(load_vectors("v.txt").words) == {"great", "pizza"}


def test_general_vectors_are_the_start_and_their_other_words_are_kept(run):
    Path("general.txt").write_text("great 1 0 0\npizza 0 1 0\nlaptop 0 0 1\n")
    assert run("vectors train.txt --start-from general.txt -o v.txt").exit_code == 0
    vectors = load_vectors("v.txt")
    assert vectors.matrix[vectors.rows["laptop"]].tolist() == [0, 0, 3]
    assert [vectors.matrix[vectors.rows[word]].argmax() for word in ("great", "pizza")] == [0, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train.txt -o train.txt", "an input of this command"),
        ("train.txt -o v.bin", "plain text"),
        ("train.txt -o nowhere/v.txt", "no folder nowhere"),
        ("train.txt -o v.txt --minimum-count 9", "Give more text"),
        ("-o v.txt", "either FILE or --project"),
        ("--project p --sheet 1 -o v.txt", "do not go with --project"),
    ],
)
def test_a_mistake_is_one_message_and_writes_nothing(run, line, message):
    result = run(f"vectors {line}")
    assert result.exit_code != 0
    assert message in result.stderr
    assert not list(Path().glob("v.*"))
