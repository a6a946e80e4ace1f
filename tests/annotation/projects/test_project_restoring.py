import shutil
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import Integer

from annotation.accounts.roles import OPERATOR, everyone
from annotation.importing.removal import remove_file, removed_files, return_file
from annotation.labelling import corrections, flags
from annotation.labelling.browsing import Wanted, browse
from annotation.labelling.queue import next_tasks
from annotation.learning import model_versions
from annotation.projects.backups import back_up
from annotation.projects.catalogue import change_settings, create_project, list_projects, status
from annotation.projects.deletion import delete_project, deleted_projects
from annotation.projects.project_restoring import WhichProjectError, restore_project
from annotation.projects.restoring import restore_workspace
from annotation.worker.housekeeping import tidy
from annotation.workspace import Workspace
from db import schema
from db.access import accounts, people
from db.backups.backup import faults
from db.backups.renumbering import referred_table
from db.learning import models
from rncrf.text.labels import OPINION, Span
from tests import released
from tests.making import add, label_next, marked, stored, unlabelled


def contents(workspace, project):
    """What a project holds, with nothing that depends on an id."""
    with workspace.database.write() as connection:
        reader = people.named(connection, "reader") or people.add(connection, "reader")
        accounts.change_person(connection, reader.id, role="researcher", password_hash="x")
    state = status(workspace, project.id)
    histories = [
        corrections.history(workspace, project.id, reader, one.key)
        for one in stored(workspace, project)[:60]
    ]
    return {
        "sentences": [replace(one, key=0) for one in stored(workspace, project)],
        "versions": [[(one.author, one.whole) for one in past.versions] for past in histories],
        "flags": [[(one.author, one.comment) for one in past.flags] for past in histories],
        "counts": (state.train, state.test, [file.file_name for file in state.files]),
        "model": state.model and (state.model.version, state.model.figures),
        "queue": [
            (task.sentence.text, task.suggested.spans)
            for task in next_tasks(workspace, project.id, reader, 5)
        ],
    }


@pytest.fixture
def busy(workspace, project, first):
    """A project that takes the lowest ids, as the one in every backup does too."""
    add(workspace, project, unlabelled(3))
    task = label_next(workspace, project, first, Span(12, 16, OPINION))
    flags.flag(workspace, project.id, first, task.key, "Why?", "flag")
    return stored(workspace, project)


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_project_comes_whole_into_another_workspace(
    workspace, project, busy, tmp_path, version
):
    fixture = Path(released.__file__).with_name(f"format-{version}.zip")
    zipfile.ZipFile(fixture).extractall(tmp_path / "old")
    backup = Path(shutil.make_archive(tmp_path / "backup", "zip", tmp_path / "old" / "workspace"))
    with closing(Workspace(tmp_path / "old" / "workspace")) as old:
        original = list_projects(old)[0]
        expected = contents(old, original)
    for _ in range(2):
        copy = restore_project(workspace, OPERATOR, backup, original.name)
        assert contents(workspace, copy) == expected
        folder = model_versions.folder_of(workspace, status(workspace, copy.id).model)
        assert folder.is_relative_to(workspace.project_folder(copy.id))
        assert folder.is_dir()
    assert copy.name == f"{original.name} 2"
    assert stored(workspace, project) == busy
    with workspace.database.read() as connection:
        assert faults(connection) == []


def test_a_project_that_is_still_there_comes_back_as_a_copy(workspace, project, busy, first):
    add(workspace, project, [marked("{Cold} [tea]", columns={"stars": "1"})], file_name="late")
    remove_file(workspace, project.id, OPERATOR, status(workspace, project.id).files[-1].id)
    backup = back_up(workspace, OPERATOR)
    label_next(workspace, project, first)
    copy = restore_project(workspace, OPERATOR, backup, None)
    assert [status(workspace, one.id).total.complete for one in (project, copy)] == [2, 1]
    (removal,) = removed_files(workspace, copy.id)
    return_file(workspace, copy.id, OPERATOR, removal.file.id)
    add(workspace, copy, [marked("{Weak} [tea]")])
    found = [browse(workspace, one.id, OPERATOR, Wanted("tea")) for one in (project, copy)]
    assert [len(one.sentences) for one in found] == [0, 2]


def test_a_backup_brings_its_authors_but_no_account_and_no_path(
    workspace, project, staff, tmp_path
):
    add(workspace, project, unlabelled(1))
    label_next(workspace, project, staff[1])
    change_settings(workspace, project.id, OPERATOR, lexicon=str(tmp_path / "private.txt"))
    create_project(workspace, OPERATOR, "other")
    backup = back_up(workspace, OPERATOR)
    with closing(Workspace(tmp_path / "elsewhere")) as elsewhere:
        with pytest.raises(WhichProjectError) as asked:
            restore_project(elsewhere, OPERATOR, backup, None)
        assert (asked.value.names, list_projects(elsewhere)) == (["reviews", "other"], [])
        copy = restore_project(elsewhere, OPERATOR, backup, "reviews")
        known = [(one.name, one.has_account) for one in everyone(elsewhere, OPERATOR)]
        assert (known, copy.settings.lexicon) == ([("one", False)], None)


def test_a_model_of_a_backup_cannot_name_a_folder_outside_its_project(workspace, tmp_path):
    zipfile.ZipFile(Path(released.__file__).with_name("format-2.zip")).extractall(tmp_path / "old")
    with closing(Workspace(tmp_path / "old" / "workspace")) as old:
        original = list_projects(old)[0]
        with old.database.write() as connection:
            models.change(connection, original.model_id, folder="projects/1/../../backups")
        backup = back_up(old, OPERATOR)
    copy = restore_project(workspace, OPERATOR, backup, original.name)
    assert status(workspace, copy.id).model.folder is None


@pytest.mark.parametrize("whole", [False, True])
def test_a_restored_project_is_no_longer_listed_as_deleted(workspace, project, busy, whole):
    for _ in range(2):
        delete_project(workspace, project.id, OPERATOR)
        tidy(workspace)
        (deleted,) = deleted_projects(workspace, OPERATOR)
        if whole:
            restore_workspace(workspace.folder, deleted.backup)
        else:
            restore_project(workspace, OPERATOR, deleted.backup, deleted.name)
        assert deleted_projects(workspace, OPERATOR) == []


def test_every_column_that_holds_an_id_is_renumbered():
    unknown = [
        f"{table.name}.{column.name}"
        for table in schema.metadata.sorted_tables
        for column in table.c
        if isinstance(column.type, Integer)
        and (column.name.endswith("_id") or column.name.startswith("last_"))
        and referred_table(column) not in schema.metadata.tables
    ]
    assert unknown == []
