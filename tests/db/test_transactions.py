import time
from contextlib import closing

from annotation.accounts.roles import OPERATOR
from annotation.projects.catalogue import create_project, list_projects
from annotation.workspace import Workspace
from db import projects


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_work_early(workspace, project):
    with closing(Workspace(workspace.folder)) as other, workspace.database.write() as connection:
        projects.add(connection, "unfinished", 0)
        assert list_projects(other) == [project]


def test_a_read_sees_one_state_throughout(workspace, project):
    with workspace.database.read() as connection:
        before = projects.listed(connection)
        create_project(workspace, OPERATOR, "later")
        assert projects.listed(connection) == before


def test_a_long_series_of_writes_leaves_the_lock_free_between_them(workspace, monkeypatch):
    with closing(Workspace(workspace.folder)) as other:
        monkeypatch.setattr(time, "sleep", lambda _: create_project(other, OPERATOR, "between"))
        with workspace.database.write_part() as connection:
            projects.add(connection, "part", 0)
    assert [project.name for project in list_projects(workspace)] == ["part", "between"]
