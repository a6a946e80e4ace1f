import os
import shutil
import zipfile
from contextlib import closing

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling.browsing import browse
from annotation.labelling.queue import next_tasks
from annotation.labelling.saving import save
from annotation.projects.backups import DAILY_KEPT, DAY, back_up, back_up_daily, list_backups
from annotation.projects.catalogue import create_project, list_projects, status
from annotation.projects.deletion import delete_project, deleted_projects
from annotation.projects.restoring import restore_workspace, undo_deletion
from annotation.worker.housekeeping import tidy
from annotation.workspace import Workspace
from db.backup import faults
from db.database import StorageError
from db.search import Search
from rncrf.errors import RncrfError
from rncrf.spans import OPINION, Span
from tests.making import add, label_next, stored, submission, unlabelled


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
    assert list_projects(workspace) == []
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
    assert len(browse(workspace, project.id, OPERATOR, Search("bread")).sentences) == 5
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
        delete_project(workspace, project.id, OPERATOR)
    assert stored(workspace, project) == labelled
    assert list(workspace.subfolder("backups").iterdir()) == []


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
