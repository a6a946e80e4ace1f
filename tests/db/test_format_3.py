"""What format 2 stored in several ways, written as it wrote it."""

import json
import random
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.current_labels import resolve
from annotation.labelling.guidelines import DEFAULT_GUIDELINES, guidelines_of
from annotation.projects.catalogue import get_project
from annotation.quality import suspects
from annotation.workspace import Workspace
from db.labels import annotations
from db.learning import rankings
from db.packing import covers_code, pack_labels, unpack_labels
from db.predictions import suggestions, summaries
from db.texts import sentences
from rncrf.text.labels import ASPECT, BOTH, OPINION, PARTS, Labels, Quad, QuadConfidence, Span
from tests import released
from tests.rncrf.formats.examples import random_sentences, with_quads

SOUP, HOT = Span(0, 1, ASPECT, "negative"), Span(2, 3, OPINION)
LINK = Quad(SOUP.extent, HOT.extent, None, "negative")
SPAN_ROWS = [[*SOUP.identity, "negative", None], [*HOT.identity, None, None]]


def blob(value):
    return json.dumps(value).encode()


def write_a_link_to_a_given_aspect(run, key):
    """The link has no polarity of its own, and the aspect is only among the kept spans."""
    new = "INSERT INTO annotations (project_id, created_at, sentence_id, kind, person_id, covers, "
    new += "basis, basis_covers) VALUES (1, 0, ?, ?, ?, ?, ?, ?)"
    file = run(new, (key, "import", None, 1, None, None)).lastrowid
    own = run(new, (key, "person", 1, 2, blob([SPAN_ROWS[:1], [], []]), 1)).lastrowid
    span = 'INSERT INTO spans (annotation_id, start, "end", label, polarity) VALUES (?,?,?,?,?)'
    run(span, (file, *SPAN_ROWS[0][:4]))
    run(span, (own, *SPAN_ROWS[1][:4]))
    run("INSERT INTO quads VALUES (NULL, ?, 0, 1, 2, 3, NULL, NULL)", (own,))
    current = blob([SPAN_ROWS, [[0, 1, 2, 3, None]], []])
    run("UPDATE sentences SET labels = ?, covers = 3 WHERE id = ?", (current, key))


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-2")
    zipfile.ZipFile(Path(released.__file__).with_name("format-2.zip")).extractall(folder)
    with closing(sqlite3.connect(folder / "workspace/rncrf.sqlite3")) as connection, connection:
        run = connection.execute
        free = "SELECT id FROM sentences WHERE id NOT IN (SELECT sentence_id FROM annotations)"
        keys = [key for (key,) in run(free).fetchall()[:2]]
        run("DELETE FROM exclusions")
        run("UPDATE projects SET settings = json_remove(settings, '$.guidelines')")
        doubted = {"spans": SPAN_ROWS, "quads": [[0, 1, 2, 3, None, "positive"]]}
        for score, key, proposal in zip((2, 1), keys, (doubted, SPAN_ROWS[:1]), strict=True):
            write_a_link_to_a_given_aspect(run, key)
            run(
                "INSERT INTO suspects SELECT id, 1, revision, ?, ? FROM sentences WHERE id = ?",
                (score, blob(proposal), key),
            )
    with closing(Workspace(folder / "workspace")) as workspace:
        yield workspace, get_project(workspace, 1), keys[0]


def test_a_link_keeps_the_polarity_that_it_borrowed(upgraded):
    workspace, project, key = upgraded
    with workspace.database.read() as connection:
        stored = sentences.by_keys(connection, project, [key])[key].sentence.labels
        history = annotations.histories(connection, project, [key])[key]
    assert stored == resolve(history) == Labels((SOUP, HOT), BOTH, (LINK,))
    assert history[-1].whole.quads == (LINK,)


def test_review_keeps_its_proposals(upgraded):
    of_quads, of_spans = suspects.queue(upgraded[0], 1, OPERATOR, 5).head
    assert (of_quads.doubts_quads, of_spans.doubts_quads) == (True, False)
    assert of_quads.proposed.quads == (replace(LINK, polarity="positive"),)
    assert [span.identity for span in of_spans.proposed.spans] == [SOUP.identity]


def test_the_queue_and_the_summary_keep_their_predictions_with_confidence(upgraded):
    workspace, project, _ = upgraded
    with workspace.database.read() as connection:
        queued = rankings.entries(connection, project, range(1000)).values()
        tagged = list(summaries.read_tagged(connection, project))
        assert [source.kind for source in suggestions.listed(connection, project)] == ["file"]
    for found in ([one.suggested for one in queued], [one.prediction for one in tagged]):
        quads = [quad for labels in found for quad in labels.quads]
        assert len(quads) > 100
        assert all(0 < quad.confidence.link <= 1 for quad in quads)
    assert all(one.is_fresh for one in tagged)


def test_a_project_keeps_its_task_and_the_guidelines_that_it_began_with(upgraded):
    settings = upgraded[1].settings
    assert (settings.task, settings.parts) == ("quads", set(PARTS))
    assert "{not fresh}" in guidelines_of(settings)
    assert "{not fresh}" not in DEFAULT_GUIDELINES


def test_packed_labels_come_back_whole():
    generator = random.Random(0)
    for sentence in [*random_sentences(1, 100), *with_quads(random_sentences(2, 100))]:
        sure = QuadConfidence(generator.random(), None, generator.random())
        labels = replace(
            sentence.labels,
            spans=tuple(replace(one, confidence=0.25) for one in sentence.labels.spans),
            quads=tuple(replace(one, confidence=sure) for one in sentence.labels.quads),
            disputed=generator.choice([(), (HOT,)]),
            disputed_quads=generator.choice([(), (LINK,)]),
        )
        back = unpack_labels(pack_labels(labels), covers_code(labels.covers))
        assert back == labels
        assert all(quad.confidence == sure for quad in back.quads)
