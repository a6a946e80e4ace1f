from dataclasses import replace
from uuid import uuid4

import pytest
from click.testing import CliRunner

from annotation.accounts.roles import OPERATOR, person_named
from annotation.auditing.drawing import Draw, draw
from annotation.auditing.filling import fill
from annotation.auditing.report import report
from annotation.cli.main import cli
from annotation.labelling import queue, saving
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import get_project
from db.labels import audits
from db.texts import sentences
from rncrf.metrics.scoring import score
from rncrf.model.settings import PRESETS
from rncrf.text.labels import ASPECT, OPINION
from tests.annotation import made_up_project
from tests.annotation.made_up_project import GOLD, unlabelled
from tests.rncrf.active.made_up import QUICK

# The model learns the first 40, and so marks an opinion that people leave out of every fifth.
TRUTH = {
    one.text: one.labels.with_spans(one.labels.of(ASPECT)) if n >= 40 and n % 5 == 0 else one.labels
    for n, one in enumerate(GOLD)
}


class Study:
    """A project with 40 labelled sentences and a model, and 100 that have only their aspects."""

    def __init__(self, workspace, project):
        self.workspace, self.place = workspace, (workspace, project.id)
        given = [replace(one, labels=one.labels.only([ASPECT])) for one in GOLD[40:140]]
        made_up_project.fill(workspace, project, GOLD[:40] + given)
        made_up_project.fill(workspace, project, unlabelled(GOLD[140:150]), "test")
        self.train()

    def train(self):
        train_project(*self.place, TrainOptions())

    def draw(self, size, **more):
        return draw(*self.place, OPERATOR, Draw(size, **more), seed=1)

    def person(self, name):
        return person_named(self.workspace, name)

    def tasks(self, name, count):
        return queue.next_tasks(*self.place, self.person(name), count)

    def label(self, name, chosen, spans=None, save=saving.save, reason="audit"):
        for one in chosen:
            marked = TRUTH[one.sentence.text].spans if spans is None else spans
            submission = saving.Submission(uuid4().hex, one.key, marked, reason=reason)
            save(*self.place, self.person(name), submission)

    def read(self, query, *arguments):
        with self.workspace.database.read() as connection:
            return query(connection, get_project(*self.place), *arguments)

    @property
    def report(self):
        return report(*self.place, OPERATOR)

    @property
    def true_f1(self):
        labels = self.read(audits.training_labels) | dict(fill(*self.place).labels)
        stored = self.read(sentences.by_keys, labels)
        truth = [TRUTH[stored[key].sentence.text] for key in labels]
        return score(truth, [one.spans for one in labels.values()])[OPINION].f1

    def run(self, *arguments):
        name = get_project(*self.place).name
        line = ["audit", "--project", name, *arguments, "--workspace", self.workspace.folder]
        return CliRunner().invoke(cli, list(map(str, line)), catch_exceptions=False)


@pytest.fixture
def study(workspace, project, monkeypatch):
    monkeypatch.setitem(PRESETS, "offline", QUICK)
    return Study(workspace, project)
