import json
import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from annotation.cli.main import cli
from scripts import command_reference

ROWS = [
    {
        "id": "1",
        "text": "😀 Great pizza",
        "spans": [
            {"start": 2, "end": 7, "label": "OPINION"},
            {"start": 8, "end": 13, "label": "ASPECT"},
        ],
    },
    {"id": "2", "text": "Slow service."},
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RNCRF_WORKSPACE", "workspace")
    monkeypatch.setenv("RNCRF_PARSER", "none")
    Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    return lambda line: CliRunner().invoke(cli, line.split(), catch_exceptions=False)


def test_import_status_next_and_export(run):
    assert run("import rows.jsonl --project p").exit_code == 0
    state = json.loads(run("status --project p --json").stdout)
    assert (state["sentences"], state["labelled"]) == (2, {"ASPECT": 1, "OPINION": 1})
    assert json.loads(run("next --project p -n 5").stdout)["id"] == "2"
    exported = run("export --project p --format jsonl")
    assert json.loads(exported.stdout) == ROWS[0]
    assert "left out 1" in exported.stderr
    run("export --project p --format bio --labels Aspect -o out.bio")
    assert Path("out.bio").read_text() == "😀\tO\nGreat\tO\npizza\tB-ASPECT\n\n"


def test_settings_change_only_what_is_named(run):
    run("import rows.jsonl --project p")
    run("settings --project p --pairs --retrain-every 5")
    settings = json.loads(run("settings --project p --overlap-share 0.2").stdout)
    assert [settings[name] for name in ("pairs", "retrain_every", "overlap_share")] == [
        True,
        5,
        0.2,
    ]


def test_a_backup_restores_into_another_workspace(run):
    run("import rows.jsonl --project p")
    run("backup all.zip")
    run("restore all.zip --workspace other")
    assert run("export --project p --workspace other").stdout == run("export --project p").stdout
    assert "pizza" in run("export --project p --workspace other").stdout


def test_a_bad_file_leaves_no_project_behind(run):
    Path("bad.jsonl").write_text('{"text": "Fine."}\n{"text": \n')
    result = run("import bad.jsonl --project p")
    assert result.exit_code == 1
    assert re.search(r"bad\.jsonl, line 2.*Nothing was imported", result.stderr)
    assert 'no project "p"' in run("status --project p").stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("status --project q", 'It has "p"'),
        ("evaluate --project p", "no model yet"),
        ("export --project p --labels colour", "not aspect"),
        ("export --project p -o missing/out.bio", "no folder"),
        ("export --project p --format bundle", "-o"),
        ("import rows.jsonl --project p --split test --test-share 0.1", "test share"),
        ("import rows.jsonl --project p --encoding klingon", "klingon"),
        ("settings --project p --overlap-share 20", "from 0 to 1"),
        ("status --project p --workspace rows.jsonl/inside", "as a workspace"),
        ("backup rows.jsonl", "was imported"),
        ("restore rows.jsonl", "not a backup"),
    ],
)
def test_a_mistake_is_one_message_and_a_failure(run, line, cause):
    run("import rows.jsonl --project p")
    result = run(line)
    assert (result.exit_code != 0, result.stdout, cause in result.stderr) == (True, "", True)


def test_the_command_reference_is_current():
    written = command_reference.PAGE.read_text(encoding="utf-8")
    assert written == command_reference.page(), "python -m scripts.command_reference"


def test_every_command_and_option_says_what_it_does():
    for context in command_reference.commands(click.Context(cli, info_name="rncrf")):
        options = [one for one in context.command.params if isinstance(one, click.Option)]
        silent = [one.name for one in (context.command, *options) if not one.help]
        assert (context.command_path, silent) == (context.command_path, [])
