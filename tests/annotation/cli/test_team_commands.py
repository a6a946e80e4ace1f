import json

import pytest
from click.testing import CliRunner

from annotation.accounts.sessions import sign_in
from annotation.cli.main import cli
from tests.annotation.crew import PASSWORD, from_markup


@pytest.fixture
def rncrf(workspace):
    def run(*arguments, code=0, **options):
        line = [*map(str, arguments), "--workspace", str(workspace.folder)]
        result = CliRunner().invoke(cli, line, catch_exceptions=False, **options)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def two_annotators(rncrf, tmp_path):
    work = {
        "a": ["{Hot} [soup].", "Very {cold} [tea]."],
        "b": ["{Hot} [soup].", "{Very cold} [tea]."],
    }
    for name, markups in work.items():
        rows = [
            {
                "text": sentence.text,
                "spans": [
                    dict(zip(("start", "end", "label"), span.identity, strict=True))
                    for span in sentence.labels.spans
                ],
            }
            for sentence in map(from_markup, markups)
        ]
        path = tmp_path / f"{name}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        rncrf("import", path, "--project", "p", "--annotator", name, "--parser", "none")


def test_agreement_reports_work_that_was_done_elsewhere(rncrf, two_annotators):
    figures = json.loads(rncrf("agreement", "--project", "p", "--json").stdout)
    assert figures["span_f1"] == {"ASPECT": 100, "OPINION": 50}
    assert figures["overlap_f1"]["OPINION"] == 100
    # Of 7 tokens, both marked 2, b alone 1 and neither 4.
    assert figures["kappa"]["OPINION"] == pytest.approx(16 / 23)
    assert figures["alpha"]["OPINION"] == pytest.approx(32 / 45)
    assert figures["disputed_words"]["OPINION"] == [
        {"word": "very", "disputed": 1, "occurrences": 1}
    ]
    assert "a and b: Exact F1 50.0" in rncrf("agreement", "--project", "p").stdout


def test_the_export_leaves_a_dispute_out_until_one_side_is_excluded(rncrf, two_annotators):
    export = ("export", "--project", "p", "--format", "jsonl")
    held_back = rncrf(*export)
    assert len(held_back.stdout.splitlines()) == 1
    assert "disput" in held_back.stderr
    rncrf("user", "exclude", "b", "--project", "p")
    assert len(rncrf(*export).stdout.splitlines()) == 2
    rncrf("user", "include", "b", "--project", "p")
    assert rncrf(*export).stdout == held_back.stdout


def test_agreement_with_nothing_to_compare_is_null_and_says_why(rncrf, project):
    result = rncrf("agreement", "--project", project.name, "--json")
    assert json.loads(result.stdout)["span_f1"] == {"ASPECT": None, "OPINION": None}
    assert "--annotator" in result.stderr


def test_accounts_are_managed_from_the_terminal(rncrf, workspace, two_annotators):
    rncrf("user", "add", "a", input=f"{PASSWORD}\n")
    rncrf("user", "add", "c", input=f"{PASSWORD}\n{PASSWORD}\n")
    rncrf("user", "claim", "b", "--for", "c")
    rncrf("user", "role", "c", "researcher")
    rncrf("user", "disable", "a")
    rncrf("user", "password", "c", input="another password")
    assert sign_in(workspace, "c", "another password", "here")
    rncrf("user", "sign-out", "c")
    assert json.loads(rncrf("user", "list", "--json").stdout) == [
        {"name": "a", "role": "researcher", "disabled": True, "sentences": 2, "sessions": 0},
        {"name": "c", "role": "researcher", "disabled": False, "sentences": 2, "sessions": 0},
    ]
    assert "Nobody is called" in rncrf("user", "enable", "z", code=1).stderr
    assert "password needs" in rncrf("user", "add", "z", input="", code=1).stderr
