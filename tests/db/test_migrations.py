import re
import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from operator import methodcaller
from pathlib import Path

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.projects.backups import list_backups
from annotation.workspace import Workspace
from db.migrations import upgrading
from rncrf.errors import RncrfError
from tests import released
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
    steps, version = list(upgrading.STEPS), upgrading.current_version()
    monkeypatch.setattr(upgrading, "STEPS", [*steps, add_column, fail])
    with pytest.raises(KeyboardInterrupt):
        Workspace(workspace.folder)
    assert upgrading.stored_version(workspace.database.path) == version
    monkeypatch.setattr(upgrading, "STEPS", [*steps, add_column])
    with closing(Workspace(workspace.folder)) as migrated:
        assert stored(migrated, project) == before
        assert upgrading.stored_version(migrated.database.path) == version + 1
        assert upgrading.stored_version(list_backups(migrated, OPERATOR)[0]) == version


def rebuild_annotations(connection):
    """Create, copy, drop and rename, as any change of a constraint must."""
    run = connection.exec_driver_sql
    own = "SELECT sql FROM sqlite_master WHERE tbl_name = 'annotations' AND sql NOTNULL"
    table, *others = run(own + " ORDER BY type != 'table'").scalars()
    run(re.sub(r'"?annotations"?', "rebuilt", table, count=1))
    run("INSERT INTO rebuilt SELECT * FROM annotations")
    run("DROP TABLE annotations")
    run("PRAGMA legacy_alter_table = ON")
    run("ALTER TABLE rebuilt RENAME TO annotations")
    for statement in others:
        run(statement)


def query(workspace, statement):
    with closing(sqlite3.connect(workspace.database.path)) as connection:
        return connection.execute(statement).fetchall()


def test_rebuilding_a_parent_table_keeps_its_children_and_its_used_ids(
    workspace, project, monkeypatch
):
    add(workspace, project, [marked("{Warm} [bread]"), marked("{Cold} [tea]")])
    with workspace.database.write() as connection:
        connection.exec_driver_sql("DELETE FROM annotations WHERE id = 2")
    monkeypatch.setattr(upgrading, "STEPS", [*upgrading.STEPS, rebuild_annotations])
    with closing(Workspace(workspace.folder)) as migrated:
        assert query(migrated, 'SELECT start, "end" FROM spans') == [(0, 4), (5, 10)]
        assert query(migrated, "SELECT seq FROM sqlite_sequence WHERE name = 'annotations'") == [
            (2,)
        ]
        with migrated.database.write() as connection:
            assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


@pytest.mark.parametrize(
    ("statement", "harm"),
    [
        ("DELETE FROM spans WHERE label = 'ASPECT'", "spans would lose 1 of its rows"),
        ("DROP TABLE spans", "spans would lose 2 of its rows"),
        ("UPDATE parses SET sentence_id = 99", "1 of the rows in parses would refer to nothing"),
    ],
)
def test_a_step_that_would_lose_data_is_undone(workspace, project, monkeypatch, statement, harm):
    add(workspace, project, [marked("{Warm} [bread]")])
    step = methodcaller("exec_driver_sql", statement)
    monkeypatch.setattr(upgrading, "STEPS", [*upgrading.STEPS, step])
    with pytest.raises(RncrfError, match=harm):
        Workspace(workspace.folder)
    assert query(workspace, "SELECT count(*) FROM spans JOIN parses ON sentence_id = 1") == [(2,)]


KILLED_MIGRATION = """
import os, signal, sys
from annotation.workspace import Workspace
from db.migrations import upgrading

def step(connection):
    connection.exec_driver_sql("PRAGMA cache_size = 0")  # So that the half-done work is on disk.
    connection.exec_driver_sql("DROP TABLE annotations")
    os.kill(os.getpid(), signal.SIGKILL)

upgrading.STEPS.append(step)
Workspace(sys.argv[1])
"""


def test_a_kill_in_the_middle_leaves_the_earlier_format_whole(workspace, project):
    add(workspace, project, [marked("{Warm} [bread]")])
    workspace.close()
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, workspace.folder])
    assert killed.returncode == -signal.SIGKILL
    assert upgrading.stored_version(workspace.database.path) == upgrading.current_version()
    joined = "SELECT count(*) FROM spans JOIN annotations ON annotations.id = annotation_id"
    assert query(workspace, joined) == [(2,)]


def layout(workspace):
    """Every column, key, index and trigger, whatever their order and spacing."""
    each = "SELECT t.name, {} FROM sqlite_master t, {}(t.name) c".format
    columns = each('c.name, c.type, "notnull", dflt_value, pk', "pragma_table_info")
    keys = each('"from", "table", on_delete', "pragma_foreign_key_list")
    others = query(workspace, "SELECT sql FROM sqlite_master WHERE type != 'table' AND sql NOTNULL")
    return {
        *query(workspace, columns),
        *query(workspace, keys),
        *("".join(sql.split()) for (sql,) in others),
    }


def test_the_first_format_migrates_to_the_layout_of_a_new_database(workspace, tmp_path):
    zipfile.ZipFile(Path(released.__file__).with_name("format-1.zip")).extractall(tmp_path / "old")
    with closing(Workspace(tmp_path / "old" / "workspace")) as migrated:
        assert layout(migrated) == layout(workspace)
