import json
from dataclasses import replace
from itertools import islice

import pytest
from click.testing import CliRunner

from annotation import jobs
from annotation.accounts.roles import OPERATOR, person_named
from annotation.cli.main import cli
from annotation.exporting.dataset import ExportOptions, exported_bytes
from annotation.importing.removal import remove_file, return_file
from annotation.learning import comparing, duration, model_versions
from annotation.learning.bases import THE_STARTER, choose_base
from annotation.learning.learning_curve import standing
from annotation.learning.predicting import evaluate
from annotation.learning.training import run_training, train_project
from annotation.learning.training_options import TrainOptions, request_training
from annotation.notices import final_notices
from annotation.projects.catalogue import get_project, status
from annotation.quality.authorship import set_excluded
from annotation.summary.freshness import tagger_of
from rncrf.errors import RncrfError
from rncrf.model.settings import PRESETS
from rncrf.system.progress import silent
from rncrf.text.labels import OPINION
from tests.annotation.made_up_project import GOLD
from tests.making import add, marked, unlabelled

OFFLINE = TrainOptions("offline")


def teach(workspace, project, markup, count, split="train"):
    rows = [marked(markup.replace("N", str(number))) for number in range(count)]
    add(workspace, project, rows, split=split)


@pytest.fixture
def changed_mind(workspace, project):
    """Model 1 has never met "warm", and the active model 2 marks it."""
    teach(workspace, project, "Table N had {cold} [soup] and plain water.", 24)
    teach(workspace, project, "Test N had {warm} [bread].", 20, "test")
    add(workspace, project, unlabelled(3))
    train_project(workspace, project.id, replace(OFFLINE, final=True))
    model_versions.choose_final(workspace, project.id, OPERATOR, None)
    teach(workspace, project, "Room N had {warm} [bread].", 24)
    train_project(workspace, project.id, OFFLINE)
    return workspace, project.id


def run(workspace, *arguments):
    line = [*map(str, arguments), "--project", "reviews", "--workspace", str(workspace.folder)]
    return CliRunner().invoke(cli, line, catch_exceptions=False)


def test_the_final_model_tags_and_exports_through_retrains(changed_mind, tmp_path, monkeypatch):
    workspace, project_id = changed_mind
    monkeypatch.setattr(model_versions, "RECENT_KEPT", 1)
    (tmp_path / "new.txt").write_text("Table 1 had warm bread.\n")

    def outputs():
        options = ExportOptions("jsonl", predictions=True)
        return (
            run(workspace, "tag", tmp_path / "new.txt").stdout,
            exported_bytes(workspace, project_id, OPERATOR, options),
            tagger_of(get_project(workspace, project_id)),
            evaluate(workspace, project_id).version.version,
        )

    of_active = outputs()
    assert json.loads(run(workspace, "settings", "--final-model", 1).stdout)["final_model"] == 1
    of_final = outputs()
    assert all(one != other for one, other in zip(of_active, of_final, strict=True))

    train_project(workspace, project_id, replace(OFFLINE, warm=True))
    shown = json.loads(run(workspace, "status", "--json").stdout)
    assert (shown["model"]["version"], shown["final_model"]["version"]) == (3, 1)
    assert outputs() == of_final
    with pytest.raises(RncrfError, match=r"not kept a model 2\. Its kept models: 1, 3"):
        model_versions.choose_final(workspace, project_id, OPERATOR, 2)
    run(workspace, "settings", "--final-model", 0)
    assert evaluate(workspace, project_id).version.version == 3


def test_a_final_run_leaves_the_queue_alone_and_is_compared_with_its_model(changed_mind):
    workspace, project_id = changed_mind
    before = get_project(workspace, project_id)
    job = request_training(workspace, project_id, OPERATOR, TrainOptions("paper", final=True))
    assert run_training(workspace, job, silent) == {"version": 3, "activated": False}
    assert get_project(workspace, project_id) == replace(
        before, settings=replace(before.settings, final_model=3)
    )

    job = jobs.latest(workspace, project_id, "compare")
    result = json.loads(json.dumps(comparing.run_comparison(workspace, job, silent)))
    contest, verdict = comparing.compared(replace(job, result=result))
    state = status(workspace, project_id)
    assert (contest.first, contest.second, verdict.sentences) == ("3", "2", 20)
    assert verdict.by_label[OPINION].first == model_versions.scores_of(state.final)[OPINION]
    assert verdict.by_label[OPINION].second == model_versions.scores_of(state.model)[OPINION]


def test_a_final_run_is_no_step_of_the_learning_curve(changed_mind):
    workspace, project_id = changed_mind
    before = standing(workspace, project_id, OPERATOR)
    train_project(workspace, project_id, TrainOptions("offline", final=True))
    after = standing(workspace, project_id, OPERATOR)
    assert after.curve == before.curve != []
    assert after.stabilities == before.stabilities


def test_a_final_model_that_learnt_a_later_test_sentence_is_called_out_of_date(changed_mind):
    workspace, project_id = changed_mind
    model_versions.choose_final(workspace, project_id, OPERATOR, 2)
    state = status(workspace, project_id)
    assert final_notices(state.project, state.final) == []
    teach(workspace, state.project, "Room N had {warm} [bread].", 1, "test")
    assert "The final model, version 2, is out of date" in run(workspace, "status").stderr


def test_a_final_model_is_out_of_date_for_one_reason_and_only_while_it_holds(workspace, project):
    def reasons():
        state = status(workspace, project.id)
        return [one.split(": ")[1] for one in final_notices(state.project, state.final)]

    place, rows = (workspace, project.id, OPERATOR), iter(GOLD)
    add(workspace, project, islice(rows, 30), file_name="early.csv")
    add(workspace, project, islice(rows, 5), file_name="test.csv", split="test")
    add(workspace, project, islice(rows, 5), annotator=person_named(workspace, "first"))
    train_project(workspace, project.id, TrainOptions("offline", final=True))
    add(workspace, project, islice(rows, 5), file_name="late.csv")
    early, test, _, late = (file.id for file in status(workspace, project.id).files)
    for unlearnt in (test, late):
        remove_file(*place, unlearnt)
    assert reasons() == []
    remove_file(*place, early)
    assert reasons() == ["it learnt from early.csv, which has been removed. Choose another."]
    return_file(*place, early)
    assert reasons() == []
    set_excluded(*place, "first", True)
    assert reasons()[0].startswith("it learnt from the work of first")
    set_excluded(*place, "first", False)
    choose_base(*place, THE_STARTER)
    assert reasons()[0].startswith("the project now starts from another model")
    choose_base(*place, None)
    assert reasons() == []


def test_the_expected_time_follows_the_work(monkeypatch, tmp_path):
    monkeypatch.setattr(duration, "_START_SECONDS", 0)
    (tmp_path / "config.json").write_text('{"num_hidden_layers": 6, "hidden_size": 384}')

    def seconds(count=3000, **changes):
        return duration.expected_seconds(replace(PRESETS["accurate"], **changes), count, 16, 1)

    assert seconds(6000) == pytest.approx(2 * seconds())
    assert seconds(encoder=str(tmp_path)) == pytest.approx(seconds() / 8)
    assert seconds(tuned_layers=3) == pytest.approx(seconds() * 10 / 19)
    assert seconds(encoder="nobody/unknown") is None
