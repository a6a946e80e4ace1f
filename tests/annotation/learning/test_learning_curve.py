from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR, person_named
from annotation.labelling.saving import Submission, save
from annotation.learning.learning_curve import LONGEST_SECONDS, standing
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from rncrf.active import stopping
from rncrf.model.settings import PRESETS
from rncrf.text.labels import ASPECT, OPINION
from rncrf.text.sentences import Sentence
from tests.annotation.made_up_project import GOLD, fill, unlabelled, without_first_span
from tests.making import add
from tests.rncrf.active.made_up import QUICK


def test_a_new_project_has_no_figures_yet(workspace, project):
    now = standing(workspace, project.id, OPERATOR)
    assert (now.curve, now.stability, now.expected_gain, now.has_model) == ([], None, None, False)
    assert (now.pace.per_hour, now.pace.accepted_share) == (None, None)


def test_pace_counts_a_corrected_sentence_once_and_caps_a_break(workspace, project):
    fill(workspace, project, unlabelled(GOLD[:5]) + GOLD[5:9])
    ada = person_named(workspace, "Ada")
    saves = [(1, 4, True), (2, 6, True), (2, 10, False), (3, 9999, None), (4, None, True)]
    for uid, (key, seconds, accepted) in enumerate(saves):
        submission = Submission(str(uid), key, (), seconds=seconds, accepted=accepted)
        save(workspace, project.id, ada, submission)
    pace = standing(workspace, project.id, OPERATOR).pace
    assert pace.per_hour == pytest.approx(3600 * 3 / (20 + LONGEST_SECONDS))
    assert pace.accepted_share == pytest.approx(2 / 3)


def test_each_retrain_adds_to_the_curve_until_the_advice_is_to_stop(
    workspace, project, monkeypatch
):
    monkeypatch.setitem(PRESETS, "offline", QUICK)
    monkeypatch.setattr(stopping, "FEWEST_LABELLED", 100)
    fill(workspace, project, [replace(one, labels=one.labels.only([ASPECT])) for one in GOLD[:180]])
    fill(workspace, project, [*map(without_first_span, GOLD[180:190]), *GOLD[190:]], "test")
    advice = []
    for size in (60, 80, 110):
        fill(workspace, project, GOLD[:size])
        train_project(workspace, project.id, TrainOptions(warm=True))
        now = standing(workspace, project.id, OPERATOR)
        advice.append(now.stability and (now.stability.earlier, now.stability.says_stop))

    assert now.collecting == [OPINION]
    assert advice == [None, (60, False), (80, True)]
    assert now.stability.doubt_left == pytest.approx(70 / 180)
    for label in (ASPECT, OPINION):
        assert [point.labelled for point in now.curve if point.label == label] == [60, 80, 110]
    aspect = [point for point in now.curve if point.label == ASPECT][-1]
    assert aspect.low < aspect.f1 < aspect.high
    assert aspect.f1 == pytest.approx(200 * 30 / 70)
    assert now.expected_gain == pytest.approx(0, abs=0.5)
    assert sum(each.spans for each in now.reliability) == 80

    assert not now.began_again
    add(workspace, project, [Sentence("The pool was new.")])
    train_project(workspace, project.id, TrainOptions(warm=True))
    now = standing(workspace, project.id, OPERATOR)
    assert (now.stability, now.began_again) == (None, True)
