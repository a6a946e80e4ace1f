"""The fast preset reaches its figures on SemEval, through the commands and an outside scorer."""

import json
import random
import subprocess
import sys

import pytest
from click.testing import CliRunner

from annotation.cli.main import cli

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The tests share a workspace, and so its encoded sentences."""
    pytest.importorskip("en_core_web_md")
    folder = tmp_path_factory.mktemp("accuracy")
    env = {"RNCRF_WORKSPACE": str(folder), "RNCRF_PARSER": "spacy:en_core_web_md"}

    def invoke(*arguments):
        result = CliRunner().invoke(cli, list(map(str, arguments)), env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return invoke


def f1_on_test(run, project, data, folder):
    run("train", "--project", project, "--preset", "fast")
    gold, tagged = data / "gold" / "res14-test.jsonl", folder / "tagged.jsonl"
    run("tag", gold, "--project", project, "-o", tagged)
    scorer = [sys.executable, data.parent / "tools" / "score.py", gold, tagged]
    return json.loads(subprocess.check_output(scorer))


def test_all_the_labels_give_84_and_84(run, shared_data, tmp_path):
    run("import", shared_data / "gold" / "res14-train.jsonl", "--project", "all")
    f1 = f1_on_test(run, "all", shared_data, tmp_path)
    assert f1["ASPECT"]["f1"] >= 84
    assert f1["OPINION"]["f1"] >= 84


def test_given_aspects_and_150_labelled_sentences_give_83_and_77(run, shared_data, tmp_path):
    rows = (shared_data / "gold" / "res14-train.jsonl").read_bytes().splitlines()
    (tmp_path / "few.jsonl").write_bytes(b"\n".join(random.Random(0).sample(rows, 150)))
    run("import", shared_data / "semeval14" / "restaurants-train.xml", "--project", "few")
    run("import", tmp_path / "few.jsonl", "--project", "few")
    counts = json.loads(run("status", "--project", "few", "--json"))
    assert counts["labelled"] == {"ASPECT": 3041, "OPINION": 150}
    f1 = f1_on_test(run, "few", shared_data, tmp_path)
    assert f1["ASPECT"]["f1"] >= 83
    assert f1["OPINION"]["f1"] >= 77
