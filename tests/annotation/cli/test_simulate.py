import json

import pytest
from click.testing import CliRunner

from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.learning.simulations import studies
from annotation.projects.catalogue import get_project
from rncrf.formats.writing import write_sentences
from rncrf.model.settings import PRESETS
from tests.annotation.made_up_project import GOLD, fill, unlabelled
from tests.rncrf.active.made_up import QUICK


@pytest.fixture
def simulate(workspace, monkeypatch):
    monkeypatch.setitem(PRESETS, "offline", QUICK)

    def run(*arguments):
        line = ["simulate", "--seeds", 1, "--up-to", 2, *arguments, "--workspace", workspace.folder]
        return CliRunner().invoke(cli, list(map(str, line)), catch_exceptions=False)

    return run


@pytest.fixture
def write(tmp_path):
    def jsonl(name, rows):
        with (tmp_path / name).open("wb") as out:
            write_sentences(rows, out, "jsonl")
        return tmp_path / name

    return jsonl


def test_a_file_is_simulated_and_the_decoding_is_named(simulate, write):
    files = write("train.jsonl", GOLD[:60]), "--test", write("test.jsonl", GOLD[60:90])
    result = simulate(*files, "--preset", "offline", "--parser", "none", "--aspects-given")
    assert result.stdout.startswith("A pool of 60")
    assert "The finished dataset's opinion F1" in result.stdout
    assert "Opinion F1, decoded with the aspects given." in result.stdout
    assert all(word in result.stdout for word in ("Tokens", "Sentences", "Corrections", "random"))


def test_a_project_is_simulated_without_being_changed(simulate, workspace, project):
    fill(workspace, project, GOLD[:60] + unlabelled(GOLD[60:70]))
    before = get_project(workspace, project.id)
    result = simulate("--project", project.name, "--strategy", "margin", "--json")
    assert [curve["strategy"] for curve in json.loads(result.stdout)["curves"]] == ["margin"]
    assert get_project(workspace, project.id) == before
    (study,) = studies(workspace, project.id, OPERATOR)
    assert (study.sentences, study.test_sentences) == (48, 12)


def test_mistakes_get_one_message(simulate, write, project):
    gold, raw = write("gold.jsonl", GOLD[:60]), write("raw.jsonl", unlabelled(GOLD[60:99]))
    for arguments, message in [
        ((), "either a labelled FILE or --project"),
        ((gold, "--project", project.name), "either a labelled FILE or --project"),
        (("--project", project.name, "--test", gold), "go with FILE"),
        (("--project", project.name), "too few"),
        ((raw, "--parser", "none"), "too few"),
        ((gold, "--test", raw, "--parser", "none"), "raw.jsonl has no sentence with the labels"),
    ]:
        result = simulate(*arguments)
        assert result.exit_code != 0
        assert message in result.stderr
