"""No command writes over what cannot be made again."""

import json
import os
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from annotation.cli.main import MODULES, cli
from tests.annotation.cli.test_commands import ROWS


@pytest.fixture
def imported(tmp_path, monkeypatch):
    def run(line):
        return CliRunner().invoke(cli, line.split(), catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RNCRF_WORKSPACE", "workspace")
    monkeypatch.setenv("RNCRF_PARSER", "none")
    Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    assert run("import rows.jsonl --project p").exit_code == 0
    return run


def refuses(run, line, file, message):
    before = Path(file).read_bytes()
    result = run(line)
    assert (result.exit_code, Path(file).read_bytes()) == (1, before)
    assert message in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        "export --project p -o",
        "summary --project p --html",
        "release --project p -o",
        "tag rows.jsonl -o",
        "parse rows.jsonl -o",
    ],
)
def test_the_workspace_and_its_source_are_never_replaced(imported, line):
    Path("link").symlink_to("workspace/rncrf.sqlite3")
    for database in ("workspace/rncrf.sqlite3", "link"):
        refuses(imported, f"{line} {database}", database, "own files of the workspace")
    assert "own files" in imported(f"{line} workspace/backups/new").stderr
    refuses(imported, f"{line} rows.jsonl", "rows.jsonl", "Write to another file")


def test_a_source_is_known_after_an_edit_or_a_move_and_forgotten_once_deleted(imported):
    Path("rows.jsonl").rename("moved.jsonl")
    refuses(imported, "export --project p -o moved.jsonl", "moved.jsonl", "was imported")
    Path("rows.jsonl").write_text('{"text": "A later row"}\n')
    refuses(imported, "export --project p -o rows.jsonl", "rows.jsonl", "was imported")
    Path("rows.jsonl").unlink()
    assert [imported("export --project p -o rows.jsonl").exit_code for _ in range(2)] == [0, 0]


def test_an_upload_is_known_by_its_name_and_age(imported):
    Path("elsewhere").mkdir()
    os.utime(upload := shutil.copy("rows.jsonl", "elsewhere"), (0, 0))
    refuses(imported, f"export --project p -o {upload}", upload, "was imported")


def test_an_earlier_export_is_replaced_in_its_mode_but_never_by_nothing(imported):
    assert imported("export --project p -o workspace/out.bio").exit_code == 0
    Path("workspace/out.bio").chmod(0o640)
    assert imported("export --project p -o workspace/out.bio").exit_code == 0
    assert Path("workspace/out.bio").stat().st_mode & 0o777 == 0o640
    line = "export --project p --split test -o workspace/out.bio"
    refuses(imported, line, "workspace/out.bio", "nothing to export")


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.JSONL", b'{"id"'),
        ("a.xml", b"<?xml"),
        ("a.parquet", b"PAR1"),
        ("a.zip", b"PK"),
        ("a.txt", "😀\tO".encode()),
        ("a.table.csv", '\ufeff"aspect"'.encode()),
    ],
)
def test_the_suffix_chooses_the_format(imported, name, start):
    assert imported(f"export --project p -o {name}").exit_code == 0
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize("line", ["export --project p", "tag rows.jsonl", "parse rows.jsonl"])
def test_a_suffix_that_would_not_be_true_is_refused(imported, line):
    assert "writes no .xlsx file" in imported(f"{line} -o a.xlsx").stderr
    assert not Path("a.xlsx").exists()


def test_every_output_option_is_checked():
    options = [
        option
        for name in MODULES
        for option in cli.get_command(click.Context(cli), name).params
        if isinstance(option.type, click.Path)
        and {"-o", "--to", "--html", "--table"} & {*option.opts}
    ]
    assert len(options) > 10
    assert [option.name for option in options if not option.type.writable] == []
