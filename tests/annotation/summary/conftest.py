"""A project of reviews that the offline starter reads, and short ways to look at its summary."""

from uuid import uuid4

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling import saving
from annotation.projects.catalogue import change_settings
from annotation.summary import figures
from annotation.summary.predicting import update_summary
from annotation.summary.selection import read_summary
from rncrf.text.labels import Labels, Quad
from rncrf.text.sentences import Sentence
from tests.making import add

PARTS = ("links", "polarities")


def quad(text, aspect, opinion, polarity=None, category=None):
    ends = (term and (text.index(term), text.index(term) + len(term)) for term in (aspect, opinion))
    return Quad(*ends, category, polarity)


def said(aspect, opinion, polarity, category=None, **columns):
    """A sentence that people have labelled in full."""
    text = f"The {aspect} was {opinion}."
    labels = Labels.from_quads([quad(text, aspect, opinion, polarity, category)], parts=PARTS)
    return Sentence(text, labels=labels, columns=columns)


def save(shop, person, key, *quads):
    spans = Labels.from_quads(quads).spans
    submission = saving.Submission(uuid4().hex, key, spans, quads=quads, parts=frozenset(PARTS))
    saving.save(*shop.place, person, submission)


def counts(selection):
    """Each group's positive, neutral and negative mentions."""
    rows = figures.by_aspect(selection).itertuples()
    return {row.group: (row.positive, row.neutral, row.negative) for row in rows}


class Shop:
    def __init__(self, workspace, project):
        self.workspace, self.project = workspace, project
        self.place = workspace, project.id
        self.options = ("--workspace", workspace.folder, "--project", project.name)

    def add(self, *sentences, **source):
        rows = [Sentence(one) if isinstance(one, str) else one for one in sentences]
        add(self.workspace, self.project, rows, **source)

    def read(self):
        return read_summary(*self.place, OPERATOR)

    def update(self, *sentences):
        if sentences:
            self.add(*sentences)
        update_summary(*self.place)
        return self.read()


@pytest.fixture
def shop(workspace, project):
    return Shop(workspace, change_settings(workspace, project.id, OPERATOR, preset="offline"))
