"""Format 1's links, polarities and adjudications, written as it wrote them."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.current_labels import refresh_stale
from annotation.projects.catalogue import get_project
from annotation.quality import authorship
from annotation.workspace import Workspace
from db.labels import annotations
from db.packing import covers_code
from db.texts import sentences
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Link, Span
from tests import released

HOT, SOUP, TEA = Span(0, 1, OPINION), Span(2, 3, ASPECT), Span(4, 5, ASPECT)
LINK = Link(SOUP.extent, HOT.extent, "negative")
SIGNED = Span(*HOT.identity, "positive")


def by(name, *spans, links=(), covers=BOTH, kind="person", reason="random"):
    return (
        name,
        Labels(spans, frozenset(covers)).with_links(links),
        kind if name else "import",
        reason,
    )


FILE = by(None, SIGNED, SOUP, links=(LINK,))
HISTORIES = {
    "file": [FILE],
    "switched off": [FILE, by("one", HOT, SOUP)],
    "polarities": [by("one", SIGNED), by("two", Span(*HOT.identity, "negative"))],
    "given": [by(None, SOUP, covers=[ASPECT]), by("one", HOT, covers=[OPINION]), by("two", HOT)],
    "settled": [
        FILE,
        by("one", HOT),
        by("two", TEA),
        by("boss", HOT, SOUP, kind="adjudication", reason=None),
    ],
    "edited": [by("one", HOT, SOUP), by("boss", HOT, kind="adjudication", reason="edit")],
}
HISTORIES["corrected"] = [*HISTORIES["edited"], by("one", HOT, SOUP, TEA, reason="edit")]


def write(run, key, name, labels, kind, reason):
    person = run("SELECT id FROM people WHERE name = ?", [name]).fetchone() or [None]
    links = [(*link.aspect, *link.opinion, link.polarity) for link in labels.links]
    row = key, kind, person[0], covers_code(labels.covers), reason
    new = run(
        "INSERT INTO annotations (project_id, created_at, sentence_id, kind, person_id, covers,"
        " reason, links) VALUES (1, 0, ?, ?, ?, ?, ?, ?)",
        (*row, json.dumps(links).encode() if links else None),
    )
    for span in labels.spans:
        run(
            'INSERT INTO spans (annotation_id, start, "end", label, polarity) VALUES (?,?,?,?,?)',
            (new.lastrowid, *span.identity, span.polarity),
        )


@pytest.fixture
def upgraded(tmp_path):
    zipfile.ZipFile(Path(released.__file__).with_name("format-1.zip")).extractall(tmp_path / "old")
    folder = tmp_path / "old" / "workspace"
    with closing(sqlite3.connect(folder / "rncrf.sqlite3")) as connection, connection:
        run = connection.execute
        free = run("SELECT id FROM sentences WHERE id NOT IN (SELECT sentence_id FROM annotations)")
        keys = {name: key for name, (key,) in zip(HISTORIES, free.fetchall(), strict=False)}
        run("DELETE FROM exclusions")
        run("INSERT INTO people (name, folded_name) VALUES ('boss', 'boss')")
        for name, history in HISTORIES.items():
            for annotation in history:
                write(run, keys[name], *annotation)
    with closing(Workspace(folder)) as workspace:
        refresh_stale(workspace, 1)
        yield workspace, keys


def test_format_1_keeps_its_labels_but_for_the_work_that_it_ignored(upgraded):
    workspace, keys = upgraded
    project = get_project(workspace, 1)

    def now(name):
        with workspace.database.read() as connection:
            return sentences.by_keys(connection, project, [keys[name]])[keys[name]].sentence.labels

    with workspace.database.read() as connection:
        (file,) = annotations.histories(connection, project, [keys["file"]])[keys["file"]]
    assert file.labels == FILE[1]
    for name in ("switched off", "settled"):
        assert (now(name).spans, now(name).quads) == ((HOT, SOUP), ())
    assert now("edited") == Labels((HOT,), BOTH)
    assert now("corrected") == Labels((HOT, TEA), BOTH)
    assert now("given").disputed == (SOUP,)
    assert {quad.polarity for quad in now("polarities").disputed_quads} == {"positive", "negative"}

    authorship.set_excluded(workspace, 1, OPERATOR, "one", True)
    assert (now("edited"), now("settled").spans) == (Labels(), (HOT, SOUP))
