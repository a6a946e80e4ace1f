"""Copies and wide rows cost no more than others. Work is counted in SQLite's steps and calls."""

import json
import sqlite3
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.importing import staging
from annotation.importing.removal import remove_file, return_file
from annotation.projects.catalogue import create_project, get_project
from annotation.workspace import Workspace
from db.labels import queue
from db.texts import sentences
from rncrf.text.sentences import Sentence
from tests import released
from tests.db.test_scaling import steps_of
from tests.making import add, marked, stored


def work_of(action):
    calls = count()
    sys.setprofile(lambda *_: next(calls))
    try:
        steps = steps_of(action)
    finally:
        sys.setprofile(None)
    return steps, next(calls)


def work_on_copies(folder, size):
    with closing(Workspace(folder)) as workspace:
        project = create_project(workspace, OPERATOR, "reviews")
        copies = [marked("{Great}!")] * size

        def bring(rows, **origin):
            return lambda: add(workspace, project, rows, **origin)

        def read(query, *arguments):
            with workspace.database.read() as connection:
                list(query(connection, get_project(workspace, project.id), *arguments))

        actions = {
            "first": bring([replace(row, id=f"a{n}") for n, row in enumerate(copies)]),
            "other ids": bring([Sentence("Great!", f"b{n}") for n in range(size)]),
            "no ids": bring(copies),
            "one id": bring([Sentence(f"Table {n}", "same") for n in range(size)]),
            "one row": bring([marked("{Fine}", id="1")] * size),
            "training": lambda: read(sentences.trainable),
            "ranking": lambda: read(queue.open_at_random, "train", 9999),
            "test": bring(copies, split="test"),
            "training again": lambda: read(sentences.trainable),
            "removal": lambda: remove_file(workspace, project.id, OPERATOR, 1),
            "return": lambda: return_file(workspace, project.id, OPERATOR, 1),
        }
        return {name: work_of(action) for name, action in actions.items()}


def test_work_on_identical_texts_is_linear(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "ROWS_AT_ONCE", 10)
    monkeypatch.setattr("annotation.importing.moving.MOVED_AT_ONCE", 10)
    # The ranking's own cost is tested with the ranking.
    monkeypatch.setattr("annotation.importing.files.rank_without_model", lambda *_: None)
    small, large = (work_on_copies(tmp_path / str(size), size) for size in (60, 240))
    growth = {
        name: max(after / before for before, after in zip(small[name], large[name], strict=True))
        for name in small
    }
    assert {name: ratio for name, ratio in growth.items() if ratio > 4.4} == {}


def cells(workspace):
    query = """SELECT json_extract(cells, '$.stars'), count(DISTINCT row_id), count(*)
        FROM sentences JOIN source_rows ON source_rows.id = row_id GROUP BY 1"""
    with closing(sqlite3.connect(workspace.database.path)) as connection:
        return connection.execute(query).fetchall()


STARS = ["5"] * 7 + [None, "5", "1", "1"]


def test_a_reviews_columns_are_stored_and_read_once(workspace, project, monkeypatch):
    monkeypatch.setattr(staging, "ROWS_AT_ONCE", 3)
    columns = [{"stars": stars, "é": '"'} if stars else {} for stars in STARS]
    add(workspace, project, [Sentence(f"Line {n}", columns=one) for n, one in enumerate(columns)])
    found = [one.sentence.columns for one in stored(workspace, project)]
    assert found == columns
    assert found[0] is found[6]
    assert cells(workspace) == [("1", 1, 2), ("5", 2, 8)]


@pytest.fixture
def format_1(tmp_path):
    zipfile.ZipFile(Path(released.__file__).with_name("format-1.zip")).extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "workspace" / "rncrf.sqlite3")) as connection:
        connection.isolation_level = None
        yield connection


def test_the_first_formats_columns_arrive_whole_and_once(format_1, tmp_path):
    columns = [{"stars": stars, "é": '"'} if stars else {} for stars in STARS]
    format_1.execute("UPDATE sentences SET other_columns = NULL")
    format_1.executemany(
        "UPDATE sentences SET other_columns = ? WHERE id = ?",
        [(json.dumps(one).encode(), key) for key, one in enumerate(columns, 1) if one],
    )
    with closing(Workspace(tmp_path / "workspace")) as workspace:
        project = get_project(workspace, 1)
        assert [one.sentence.columns for one in stored(workspace, project)[:12]] == [*columns, {}]
        assert cells(workspace) == [("1", 1, 2), ("5", 2, 8)]
        assert project.reset_revision == 0


def test_a_first_format_model_that_learnt_later_test_texts_is_disowned(format_1, tmp_path):
    format_1.executescript(
        """UPDATE sentences SET text_hash = 7 WHERE covers > 0;
        UPDATE imports SET created_at = 1e10 WHERE split = 'test'"""
    )
    with closing(Workspace(tmp_path / "workspace")) as workspace:
        project = get_project(workspace, 1)
        assert project.reset_revision == project.label_revision > 0
