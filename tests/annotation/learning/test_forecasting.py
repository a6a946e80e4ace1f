from dataclasses import replace
from uuid import uuid4

from annotation.accounts.roles import OPERATOR
from annotation.labelling import queue, saving
from annotation.learning.learning_curve import standing
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from pages.panels.learning_status import status_line
from rncrf.model.settings import PRESETS
from rncrf.text.labels import ASPECT, OPINION
from tests.annotation.made_up_project import GOLD, fill
from tests.rncrf.active.made_up import QUICK


def test_the_forecast_waits_for_labels_follows_them_and_heeds_corrections(
    workspace, project, first, monkeypatch
):
    monkeypatch.setitem(PRESETS, "offline", QUICK)
    place = workspace, project.id
    fill(workspace, project, [replace(one, labels=one.labels.only([ASPECT])) for one in GOLD])

    def retrained():
        train_project(*place, TrainOptions())
        return standing(*place, OPERATOR).prospect

    fill(workspace, project, GOLD[:30])
    assert retrained() is None
    fill(workspace, project, GOLD[:100])
    before = retrained()
    assert (list(before.by_measure), before.name) == ([OPINION], "opinion")
    line = status_line(queue.standing(*place, first).outlook)
    assert line.startswith(f"Dataset if filled in now: about {min(before.f1, 99):.0f} F1.")

    for task in queue.next_tasks(*place, first, 8):
        saving.save(*place, first, saving.Submission(uuid4().hex, task.key, task.given.spans))
    meanwhile = standing(*place, OPERATOR).prospect
    assert meanwhile.checked_since == 8
    assert meanwhile.f1 > before.f1
    tally = retrained().forecast.tallies[OPINION]
    assert (round(tally.wrong), round(tally.missed)) == (8, 0)
