import os
import shutil
import sqlite3
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.importing.removal import remove_file, return_file
from annotation.labelling import flags
from annotation.labelling.browsing import Wanted, browse
from annotation.labelling.queue import next_tasks
from annotation.labelling.saving import save
from annotation.projects import deletion
from annotation.projects.backups import (
    DAILY_KEPT,
    DAY,
    back_up,
    back_up_daily,
    backup_problem,
    list_backups,
    missing_files,
)
from annotation.projects.catalogue import (
    change_settings,
    create_project,
    get_project,
    list_projects,
    status,
)
from annotation.projects.deletion import delete_project, deleted_projects, project_to_fill
from annotation.projects.project_restoring import restore_project
from annotation.projects.restoring import restore_workspace, undo_deletion
from annotation.worker.housekeeping import tidy
from annotation.workspace import Workspace
from db import schema
from db.backups.backup import faults
from db.engine.database import DamagedError, StorageError
from rncrf.errors import RncrfError
from rncrf.text.labels import OPINION, Span
from tests import released
from tests.making import add, label_next, marked, stored, submission, unlabelled


@pytest.fixture
def labelled(workspace, project, first):
    add(workspace, project, unlabelled(5))
    label_next(workspace, project, first, Span(12, 16, OPINION))
    (workspace.project_folder(project.id, "notes") / "kept.txt").write_text("kept")
    return stored(workspace, project)


def test_a_backup_made_during_a_write_restores_elsewhere(workspace, project, labelled, tmp_path):
    with workspace.database.write() as connection:
        connection.exec_driver_sql("DELETE FROM sentences")
        backup = back_up(workspace, OPERATOR, tmp_path / "backup.zip")
    assert restore_workspace(tmp_path / "elsewhere", backup) is None
    with closing(Workspace(tmp_path / "elsewhere")) as restored:
        assert stored(restored, project) == labelled
        assert (restored.project_folder(project.id, "notes") / "kept.txt").read_text() == "kept"


def test_a_restore_during_use_can_itself_be_undone(workspace, project, labelled, first):
    backup = back_up(workspace, OPERATOR)
    add(workspace, project, unlabelled(2, start=5))
    label_next(workspace, project, first)
    later = stored(workspace, project)
    kept = restore_workspace(workspace.folder, backup)
    assert stored(workspace, project) == labelled
    add(workspace, project, unlabelled(1, start=9))
    assert stored(workspace, project)[-1].key > later[-1].key
    restore_workspace(workspace.folder, kept)
    assert stored(workspace, project) == later


def test_a_damaged_database_says_so_and_can_be_restored(workspace, project, labelled):
    backup = back_up(workspace, OPERATOR)
    workspace.close()
    workspace.database.path.write_bytes(b"scratched" * 999)
    with pytest.raises(RncrfError, match="damaged"):
        Workspace(workspace.folder)
    aside = restore_workspace(workspace.folder, backup)
    assert (aside / "rncrf.sqlite3").read_bytes().startswith(b"scratched")
    assert stored(workspace, project) == labelled


@pytest.mark.parametrize("kind", ["text", "other zip", "cut short"])
def test_what_is_not_a_backup_changes_nothing(workspace, project, labelled, tmp_path, kind):
    wrong = tmp_path / "wrong.zip"
    if kind == "other zip":
        zipfile.ZipFile(wrong, "w").close()
    else:
        whole = back_up(workspace, OPERATOR).read_bytes()
        wrong.write_bytes(b"hello" if kind == "text" else whole[: len(whole) // 2])
    with pytest.raises(RncrfError, match=r"wrong\.zip is damaged, or not a backup"):
        restore_workspace(workspace.folder, wrong)
    assert stored(workspace, project) == labelled


@pytest.mark.parametrize("purged", [False, True])
def test_a_deletion_is_undone_without_touching_other_projects(
    workspace, project, labelled, first, purged
):
    before = status(workspace, project.id)
    delete_project(workspace, project.id, OPERATOR)
    assert list_projects(workspace) == list_backups(workspace, OPERATOR) == []
    if purged:
        tidy(workspace)
        assert not (workspace.folder / "projects" / str(project.id)).exists()
    namesake = create_project(workspace, OPERATOR, project.name)
    add(workspace, namesake, unlabelled(2))
    label_next(workspace, namesake, first, Span(12, 16, OPINION))
    (deleted,) = deleted_projects(workspace, OPERATOR)
    assert undo_deletion(workspace, OPERATOR, deleted).name == "reviews 2"
    assert stored(workspace, project) == labelled
    assert status(workspace, project.id).total == before.total
    assert len(browse(workspace, project.id, OPERATOR, Wanted("bread")).sentences) == 5
    assert status(workspace, namesake.id).total.complete == 1
    assert deleted_projects(workspace, OPERATOR) == []
    with workspace.database.read() as connection:
        assert faults(connection) == []


def test_there_is_one_backup_a_day_for_a_week(workspace, labelled, clock):
    counts = []
    for _ in range(2 * DAILY_KEPT + 4):
        earlier = set(list_backups(workspace, OPERATOR))
        back_up_daily(workspace)
        for new in set(list_backups(workspace, OPERATOR)) - earlier:
            os.utime(new, (clock.now, clock.now))
        counts.append(len(list_backups(workspace, OPERATOR)))
        clock.now += DAY / 2
    assert (counts[:4], counts[-1]) == ([1, 1, 2, 2], DAILY_KEPT)


def test_no_backup_is_begun_that_would_fill_the_disk(workspace, project, labelled, monkeypatch):
    usage = shutil.disk_usage(workspace.folder)._replace(free=2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(StorageError, match="too full for a backup"):
        back_up(workspace, OPERATOR)
    delete_project(workspace, project.id, OPERATOR)
    with pytest.raises(StorageError, match="too full for a backup"):
        tidy(workspace)
    assert "too full" in backup_problem(workspace)
    assert list_backups(workspace, OPERATOR) == []
    undo_deletion(workspace, OPERATOR, *deleted_projects(workspace, OPERATOR))
    assert stored(workspace, project) == labelled


def test_a_full_disk_is_a_plain_message_and_the_label_can_be_sent_again(
    workspace, project, labelled, first
):
    def limit_pages(pages):
        with workspace.database.read() as connection:
            connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    task = next_tasks(workspace, project.id, first, 1)[0]
    sent = submission(task, uid="needs new pages " * 9000)
    limit_pages(1)
    with pytest.raises(StorageError, match="the disk is full"):
        save(workspace, project.id, first, sent)
    with pytest.raises(RncrfError, match="the disk is full"):
        add(workspace, project, unlabelled(2000, start=5))
    assert stored(workspace, project) == labelled
    limit_pages(10**6)
    save(workspace, project.id, first, sent)
    assert status(workspace, project.id).total.complete == 2


def zero_a_page(workspace):
    workspace.close()
    with closing(sqlite3.connect(workspace.database.path)) as connection:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'spans'"
        ((page,),) = connection.execute(query)
    with workspace.database.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def test_a_damaged_database_never_replaces_a_sound_backup(workspace, project, labelled, clock):
    back_up_daily(workspace)
    (sound,) = list_backups(workspace, OPERATOR)
    assert backup_problem(workspace) is None
    zero_a_page(workspace)
    clock.now = max(clock.now, sound.stat().st_mtime)
    for _ in range(DAILY_KEPT + 1):
        clock.now += 2 * DAY
        with pytest.raises(DamagedError, match=r"rncrf\.sqlite3 is damaged, so it was not backed"):
            back_up_daily(workspace)
    assert "earlier backups were kept" in backup_problem(workspace)
    with pytest.raises(DamagedError):
        back_up(workspace, OPERATOR)
    assert list_backups(workspace, OPERATOR) == [sound]
    # The workspace stays open, as a running app's would.
    restore_workspace(workspace.folder, sound)
    assert (stored(workspace, project), backup_problem(workspace)) == (labelled, None)
    add(workspace, project, unlabelled(1, start=5))
    with closing(Workspace(workspace.folder)) as reopened:
        assert len(stored(reopened, project)) == 6


@pytest.mark.parametrize("left", [b"", b"S", None])
def test_an_empty_or_missing_database_is_not_a_new_workspace(workspace, project, labelled, left):
    back_up_daily(workspace)
    (backup,) = list_backups(workspace, OPERATOR)
    workspace.close()
    workspace.database.path.unlink()
    if left is not None:
        workspace.database.path.write_bytes(left)
    for _ in range(2):
        with pytest.raises(DamagedError, match=r"(empty|missing)\. `rncrf restore"):
            Workspace(workspace.folder)
    restore_workspace(workspace.folder, backup)
    assert stored(workspace, project) == labelled


def test_files_named_by_path_are_in_the_backup(workspace, project, labelled, tmp_path):
    named = {"lexicon": tmp_path / "a" / "words.txt", "vectors": tmp_path / "b" / "words.txt"}
    for setting, path in named.items():
        path.parent.mkdir()
        path.write_text(setting)
        change_settings(workspace, project.id, OPERATOR, **{setting: str(path)})
    backup = back_up(workspace, OPERATOR)
    assert get_project(workspace, project.id).settings.lexicon == str(named["lexicon"])
    assert missing_files(workspace) == []
    for path in named.values():
        path.unlink()
    assert len(missing_files(workspace)) == 2
    restore_workspace(tmp_path / "elsewhere", backup)
    with closing(Workspace(tmp_path / "elsewhere")) as restored:
        settings = get_project(restored, project.id).settings
        for setting in named:
            assert (restored.folder / getattr(settings, setting)).read_text() == setting


def test_a_backup_of_the_first_format_restores_whole_or_as_one_project(tmp_path):
    zipfile.ZipFile(Path(released.__file__).with_name("format-1.zip")).extractall(tmp_path)
    backup = Path(shutil.make_archive(tmp_path / "old", "zip", tmp_path / "workspace"))
    restore_workspace(tmp_path / "new", backup)
    with closing(Workspace(tmp_path / "new")) as workspace:
        project = get_project(workspace, 1)
        before = every_row(workspace)
        assert all(before[table] for table in ("sentences", "spans", "flags", "models"))
        delete_project(workspace, project.id, OPERATOR)
        restore_project(workspace, OPERATOR, backup, project.name)
        assert every_row(workspace) == before


def every_row(workspace):
    """Leaves out what only held at the time, and the tallies of states that no sentence is in."""
    with workspace.database.read() as connection:
        rows = {
            table.name: sorted(map(repr, connection.execute(table.select())))
            for table in schema.metadata.sorted_tables
            if table.name not in ("jobs", "leases")
        }
    return {**rows, "tallies": [row for row in rows["tallies"] if not row.endswith(" 0)")]}


def test_a_deleted_project_returns_with_every_row_and_its_removed_files(
    workspace, project, labelled, first
):
    other = create_project(workspace, OPERATOR, "other")
    add(workspace, other, [marked("{Fine} [soup]", columns={"stars": "4"})])
    add(workspace, project, [marked("{Cold} [tea]", columns={"stars": "1"})], file_name="late")
    flags.flag(workspace, project.id, first, labelled[0].key, "Why?", "flag")
    late = status(workspace, project.id).files[-1]
    remove_file(workspace, project.id, OPERATOR, late.id)
    before = every_row(workspace)
    delete_project(workspace, project.id, OPERATOR)
    tidy(workspace)
    assert len(every_row(workspace)["projects"]) == 1
    undo_deletion(workspace, OPERATOR, *deleted_projects(workspace, OPERATOR))
    assert every_row(workspace) == before
    return_file(workspace, project.id, OPERATOR, late.id)
    assert len(browse(workspace, project.id, OPERATOR, Wanted("tea")).sentences) == 1


def test_a_namesake_made_before_the_backup_is_not_taken_for_the_deleted_project(
    workspace, project, labelled
):
    delete_project(workspace, project.id, OPERATOR)
    create_project(workspace, OPERATOR, project.name)
    tidy(workspace)
    assert (
        undo_deletion(workspace, OPERATOR, *deleted_projects(workspace, OPERATOR)).id == project.id
    )
    assert stored(workspace, project) == labelled


def test_first_imports_at_the_same_moment_all_arrive_though_one_fails(tmp_path):
    together = threading.Barrier(4, timeout=60)

    def run(number):
        together.wait()
        with closing(Workspace(tmp_path / "new")) as workspace:
            together.wait()
            with project_to_fill(workspace, OPERATOR, "reviews") as project:
                add(workspace, project, unlabelled(3, start=3 * number), "none" if number else "?")

    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(run, number) for number in range(4)]
    assert [bool(one.exception()) for one in runs] == [True, False, False, False]
    with closing(Workspace(tmp_path / "new")) as workspace:
        (project,) = list_projects(workspace)
        assert len(stored(workspace, project)) == 9


def test_a_first_import_that_waited_for_a_failing_one_makes_the_project_again(
    workspace, monkeypatch
):
    waiting, find = threading.Event(), deletion.find_or_create_project

    def find_and_tell(*arguments):
        found = find(*arguments)
        waiting.set()
        return found

    def second():
        with project_to_fill(workspace, OPERATOR, "reviews") as project:
            add(workspace, project, unlabelled(2))
            return project

    with ThreadPoolExecutor(1) as pool:
        with suppress(KeyboardInterrupt), project_to_fill(workspace, OPERATOR, "reviews"):
            monkeypatch.setattr(deletion, "find_or_create_project", find_and_tell)
            later = pool.submit(second)
            waiting.wait()
            raise KeyboardInterrupt
        assert len(stored(workspace, later.result())) == 2
