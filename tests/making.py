"""Short ways to make sentences and to label them."""

import re
import uuid

from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.labelling import queue, saving
from db import projects
from db.texts import sentences
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence


def marked(markup, covers=BOTH, **fields):
    """Read "{Great} [pizza]": braces hold an opinion, and brackets an aspect."""
    text, spans = "", []
    for piece in re.split(r"(\[.*?\]|\{.*?\})", markup):
        if label := {"[": ASPECT, "{": OPINION}.get(piece[:1]):
            piece = piece[1:-1]
            spans.append(Span(len(text), len(text) + len(piece), label))
        text += piece
    return Sentence(text, labels=Labels(tuple(spans), frozenset(covers)), **fields)


def unlabelled(count, start=0):
    return [
        Sentence(f"Table {number} had warm bread.", str(number))
        for number in range(start, start + count)
    ]


def add(workspace, project, rows, parser="none", **source):
    source = ImportOrigin(source.pop("file_name", "reviews.jsonl"), **source)
    return import_sentences(workspace, project.id, OPERATOR, rows, source, parser)


def stored(workspace, project):
    """Every visible sentence, in import order."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project.id)
        return list(sentences.where(connection, project, sentences.visible(project)))


def submission(task, *spans, **fields):
    """What a browser sends for a task to which the spans were added."""
    fields = {"uid": uuid.uuid4().hex, "reason": task.reason, **fields}
    spans = (*task.given.spans, *spans)
    return saving.Submission(key=task.key, spans=spans, given=task.given, **fields)


def label_next(workspace, project, person, *spans):
    (task,) = queue.next_tasks(workspace, project.id, person, 1)
    saving.save(workspace, project.id, person, submission(task, *spans))
    return task
