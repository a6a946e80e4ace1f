import sqlite3
from contextlib import closing

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.projects.backups import list_backups
from annotation.workspace import Workspace
from db import migrations
from rncrf.errors import RncrfError
from tests.making import add, marked, stored


@pytest.mark.parametrize(
    ("pragma", "cause"), [("user_version = 99", "newer"), ("application_id = 7", "another program")]
)
def test_a_newer_or_foreign_database_is_refused_untouched(workspace, pragma, cause):
    workspace.close()
    with closing(sqlite3.connect(workspace.database.path)) as connection:
        connection.execute(f"PRAGMA {pragma}")
    before = {path: path.read_bytes() for path in workspace.folder.iterdir()}
    with pytest.raises(RncrfError, match=cause):
        Workspace(workspace.folder)
    assert {path: path.read_bytes() for path in workspace.folder.iterdir()} == before


def test_a_migration_is_backed_up_first_and_is_all_or_nothing(workspace, project, monkeypatch):
    def add_column(connection):
        connection.exec_driver_sql("ALTER TABLE projects ADD COLUMN colour TEXT")

    def fail(_connection):
        raise KeyboardInterrupt

    add(workspace, project, [marked("{Warm} [bread]")])
    before = stored(workspace, project)
    released, version = list(migrations.STEPS), migrations.current_version()
    monkeypatch.setattr(migrations, "STEPS", [*released, add_column, fail])
    with pytest.raises(KeyboardInterrupt):
        Workspace(workspace.folder)
    assert migrations.stored_version(workspace.database.path) == version
    monkeypatch.setattr(migrations, "STEPS", [*released, add_column])
    with closing(Workspace(workspace.folder)) as migrated:
        assert stored(migrated, project) == before
        assert migrations.stored_version(migrated.database.path) == version + 1
        assert migrations.stored_version(list_backups(migrated, OPERATOR)[0]) == version
