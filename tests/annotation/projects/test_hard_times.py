"""Commands beside a restore, on a full or read-only disk, and on a machine with other users."""

import json
import os
import shutil
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.cli.options import open_project
from annotation.importing import moving
from annotation.projects.backups import back_up, back_up_daily
from annotation.projects.catalogue import status
from annotation.projects.restoring import restore_workspace
from annotation.projects.unpacking import unpacked
from annotation.workspace import Workspace
from db.engine.database import RestoredError, StorageError
from tests.making import add, marked, stored


@pytest.fixture
def filled(workspace, project):
    add(workspace, project, [marked("{Warm} [bread]")], file_name="kept")
    add(workspace, project, [marked("{Cold} [tea]"), marked("{Thin} [soup]")], file_name="wrong")


def run(workspace, *arguments):
    result = CliRunner().invoke(cli, [*map(str, arguments), "--workspace", str(workspace.folder)])
    assert result.exit_code == 0, result.output
    return result.stdout


def open_to_others(*paths):
    return [path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


def test_a_workspace_and_its_backups_are_private(workspace, filled, tmp_path):
    back_up_daily(workspace)
    backups = [back_up(workspace, OPERATOR, tmp_path / "out.zip"), back_up(workspace, OPERATOR)]
    restore_workspace(tmp_path / "elsewhere", backups[0])
    for folder in (workspace.folder, tmp_path / "elsewhere"):
        held = [path for path in folder.iterdir() if not path.name.endswith(".lock")]
        assert open_to_others(folder, *held, *folder.glob("backups/*"), *backups) == []


@pytest.mark.parametrize("shared", [False, True])
def test_an_older_workspace_becomes_private_but_not_what_else_its_folder_holds(
    workspace, filled, shared
):
    backup = back_up(workspace, OPERATOR)
    if shared:
        (workspace.folder / "notes.txt").touch()
    paths = [workspace.folder, *workspace.folder.iterdir(), backup]
    for path in paths:
        path.chmod(0o755)
    Workspace(workspace.folder).close()
    assert open_to_others(*paths) == (["workspace", "notes.txt"] if shared else [])


def test_a_command_stops_when_a_backup_is_restored_under_it(workspace, project, filled):
    backup = back_up(workspace, OPERATOR)
    with open_project(workspace.folder, project.name) as (opened, _):
        add(workspace, project, [marked("{Good} [rice]")])
        assert status(opened, project.id).total.sentences == 4
        restore_workspace(workspace.folder, backup)
        with pytest.raises(RestoredError, match="Run it again"):
            status(opened, project.id)
        with pytest.raises(RestoredError), opened.database.write():
            pass
    assert status(workspace, project.id).total.sentences == 3


def test_a_removal_that_meets_a_full_disk_says_what_happened(workspace, filled, monkeypatch):
    def full(*_arguments):
        raise StorageError("the disk is full")

    with monkeypatch.context() as patched:
        patched.setattr(moving, "_move_rows", full)
        assert "was removed" in run(workspace, "remove", "wrong", "--project", "reviews", "--yes")
    lines = run(workspace, "export", "--project", "reviews", "--format", "jsonl").splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Warm bread"]


@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_workspace_that_cannot_be_written_is_exported_and_backed_up(
    workspace, project, filled, tmp_path, monkeypatch, trouble
):
    def files():
        held = filter(os.path.isfile, workspace.folder.rglob("*"))
        return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in held}

    # The workspace stays open, so the newest labels are only in its log.
    (workspace.project_folder(project.id) / "model.txt").write_text("weights")
    usage, access, other = shutil.disk_usage, os.access, tmp_path / "other disk"
    other.mkdir()
    before = files()
    with monkeypatch.context() as patched:
        if trouble == "full":
            empty = usage(other)._replace(free=0)
            patched.setattr(
                shutil, "disk_usage", lambda at: empty if at == workspace.folder else usage(at)
            )
        else:
            patched.setattr(
                os, "access", lambda at, how: access(at, how) and at != workspace.folder
            )
        run(workspace, "export", "--project", "reviews", "--format", "jsonl", "-o", other / "a")
        run(workspace, "backup", other / "b.zip")
    assert files() == before
    assert sorted(path.name for path in other.iterdir()) == ["a", "b.zip"]
    assert len((other / "a").read_text().splitlines()) == 3
    restore_workspace(tmp_path / "new", other / "b.zip")
    with closing(Workspace(tmp_path / "new")) as restored:
        assert stored(restored, project) == stored(workspace, project)
        assert (restored.project_folder(project.id) / "model.txt").read_text() == "weights"


def test_the_folder_of_a_killed_restore_goes_but_not_that_of_a_running_one(workspace, filled):
    backup = back_up(workspace, OPERATOR)
    script = (
        "import os, sys, pathlib; from annotation.projects.unpacking import unpacked\n"
        "with unpacked(*map(pathlib.Path, sys.argv[1:])): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, backup, workspace.folder], check=True)
    (left,) = workspace.folder.glob(".restoring-*")
    Workspace(workspace.folder).close()
    assert not left.exists()
    with unpacked(backup, workspace.folder) as staged:
        Workspace(workspace.folder).close()
        assert staged.database.path.exists()
