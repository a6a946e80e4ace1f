"""A project of made-up reviews that trains in a moment."""

from dataclasses import replace

from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.projects.catalogue import change_settings
from rncrf.text.labels import Labels
from tests.rncrf.active.made_up import reviews

GOLD = reviews(220)


def fill(workspace, project, rows, split="train"):
    change_settings(workspace, project.id, OPERATOR, preset="offline", retrain_every=0)
    import_sentences(workspace, project.id, OPERATOR, rows, ImportOrigin("a.jsonl", split), "none")


def unlabelled(rows):
    return [replace(one, labels=Labels()) for one in rows]


def without_first_span(one):
    return replace(one, labels=one.labels.with_spans(one.labels.spans[1:]))
