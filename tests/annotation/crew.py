"""Projects and labels written as markup: [aspect] and {opinion}, with + or - for a polarity."""

import re
from uuid import uuid4

from annotation.accounts.roles import OPERATOR, person_named
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.labelling import saving
from db import projects
from db.texts import sentences
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence

PASSWORD = "correct horse battery"
_MARK = re.compile(r"([\[{])(.*?)([+-]?)[\]}]")
_POLARITIES = {"+": "positive", "-": "negative", "": None}


def from_markup(markup, covers=BOTH):
    spans = []
    for found in _MARK.finditer(markup):
        start = len(_MARK.sub(r"\2", markup[: found.start()]))
        label = ASPECT if found[1] == "[" else OPINION
        spans.append(Span(start, start + len(found[2]), label, _POLARITIES[found[3]]))
    return Sentence(_MARK.sub(r"\2", markup), labels=Labels(tuple(spans), frozenset(covers)))


def to_markup(text, spans):
    for span in reversed(spans):
        opening, closing = "[]" if span.label == ASPECT else "{}"
        text = (
            f"{text[: span.start]}{opening}{text[span.start : span.end]}{closing}{text[span.end :]}"
        )
    return text


class Crew:
    """People at work in one project. A sentence is found by its text."""

    def __init__(self, workspace, project):
        self.workspace, self.project = workspace, project
        self.place = workspace, project.id

    def bring(self, *markups, covers=(), annotator=None):
        source = ImportOrigin("file.jsonl", annotator=annotator and self.person(annotator))
        rows = [from_markup(markup, covers) for markup in markups]
        import_sentences(*self.place, OPERATOR, rows, source, "none")

    def person(self, name):
        return person_named(self.workspace, name)

    def stored(self, markup):
        with self.workspace.database.read() as connection:
            project = projects.get(connection, self.project.id)
            found = list(sentences.where(connection, project, sentences.visible(project)))
        return next(one for one in found if one.sentence.text == from_markup(markup).text)

    def key(self, markup):
        return self.stored(markup).key

    def labels(self, markup):
        return self.stored(markup).sentence.labels

    def current(self, markup):
        sentence = self.stored(markup).sentence
        return to_markup(sentence.text, sentence.labels.spans)

    def submission(self, markup, links=(), **more):
        labels = from_markup(markup).labels
        if links:
            more["quads"] = labels.with_links(links).quads
        return saving.Submission(uuid4().hex, self.key(markup), labels.spans, **more)

    def label(self, name, markup, **more):
        saving.save(*self.place, self.person(name), self.submission(markup, **more))
