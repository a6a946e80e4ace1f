import errno
import shutil
from contextlib import closing

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR, person_named
from annotation.exporting.dataset import ExportOptions, exported_bytes
from annotation.importing.parsing import reparse
from annotation.importing.ready_made import fill_with_sample
from annotation.labelling.queue import head, next_tasks
from annotation.learning import model_versions, ranking, training
from annotation.learning.predicting import evaluate
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions, request_training
from annotation.projects.catalogue import create_project, get_project, status
from annotation.worker.scheduler import Scheduler
from annotation.workspace import Workspace
from rncrf.errors import RncrfError, UnavailableError
from rncrf.parsers.plain import PlainParser
from rncrf.text.labels import ASPECT, OPINION
from tests.making import add, label_next, marked, stored, unlabelled

OFFLINE, WARM = TrainOptions("offline"), TrainOptions("offline", warm=True)


@pytest.fixture(scope="module")
def trained_folder(tmp_path_factory):
    with closing(Workspace(tmp_path_factory.mktemp("trained"))) as workspace:
        project = create_project(workspace, OPERATOR, "sample")
        fill_with_sample(workspace, project.id)
        train_project(workspace, project.id, OFFLINE)
    return workspace.folder


@pytest.fixture
def trained(trained_folder, tmp_path):
    """The sample with one model, in a workspace that has been moved."""
    with closing(Workspace(shutil.copytree(trained_folder, tmp_path / "moved"))) as workspace:
        yield workspace, get_project(workspace, 1)


def someone(workspace):
    return person_named(workspace, "annotator")


def test_the_least_sure_sentences_come_next_with_suggestions(trained):
    workspace, project = trained
    entries = [entry for _, entry in head(workspace, project.id, OPERATOR, 999)]
    uncertainties = [entry.uncertainty for entry in entries]
    assert len(entries) == 250
    assert sum(uncertainties[:25]) / 25 > 1.3 * sum(uncertainties) / 250
    tasks = next_tasks(workspace, project.id, someone(workspace), 20)
    assert tasks[0].reason == "uncertain"
    assert any(task.suggested.spans for task in tasks)
    assert all(len(task.doubt) == len(task.sentence.tokens) for task in tasks)
    assert status(workspace, project.id).train.complete == 70


def test_opinions_are_not_suggested_before_there_are_enough(workspace, project, first):
    rows = [marked(f"Table {n} had warm [bread].", [ASPECT], id=str(n)) for n in range(40)]
    add(workspace, project, [*rows, marked("{Cold} [tea]")])
    version, _ = train_project(workspace, project.id, OFFLINE)
    tasks = next_tasks(workspace, project.id, first, 40)
    assert version.ready == {ASPECT}
    assert {(task.suggested.spans, task.uncertainty) for task in tasks} == {((), None)}
    assert "uncertain" not in {task.reason for task in tasks}


def test_test_sentences_and_their_copies_never_reach_training(workspace, project, monkeypatch):
    add(workspace, project, [marked("{Good} [tea]"), marked("{stale}  [BUN]")])
    add(workspace, project, [marked("{Stale} [bun]"), marked("{Bad} [pie]")], split="test")

    def spy(_learner, labelled, *_):
        raise RncrfError(repr([sentence.text for sentence in labelled]))

    monkeypatch.setattr(training.Learner, "retrain", spy)
    with pytest.raises(RncrfError, match=r"^\['Good tea'\]$"):
        train_project(workspace, project.id, OFFLINE)


@pytest.mark.parametrize("stage", ["Reading the labels", "Saving the model"])
def test_a_run_that_stops_changes_nothing(trained, stage):
    workspace, project = trained

    def stop(at, _share):
        if at == stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_project(workspace, project.id, WARM, stop)
    assert get_project(workspace, project.id) == project
    assert len(list(workspace.project_folder(project.id, "models").iterdir())) == 1
    with workspace.database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM rankings").scalar() == 1


def test_a_full_disk_is_a_plain_message_and_keeps_the_active_model(trained, monkeypatch):
    workspace, project = trained

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(RncrfError, match="No space left"):
        train_project(workspace, project.id, WARM)
    assert get_project(workspace, project.id) == project


def test_a_model_never_replaces_one_that_saw_newer_labels(trained):
    workspace, project = trained
    rivals = []

    def overtake(stage, _share):
        if stage == "Saving the model":
            label_next(workspace, project, someone(workspace))
            rivals.append(train_project(workspace, project.id, WARM)[0])

    _, activated = train_project(workspace, project.id, WARM, overtake)
    assert not activated
    assert get_project(workspace, project.id).model_id == rivals[0].id


def test_a_first_model_overtaken_by_a_reparse_is_trained_again(workspace, project):
    fill_with_sample(workspace, project.id)

    def reparse_meanwhile(stage, share):
        if stage == "Saving the model":
            reparse(workspace, project.id, OPERATOR, PlainParser())

    assert not train_project(workspace, project.id, TrainOptions("offline"), reparse_meanwhile)[1]
    Scheduler(workspace).step()
    assert jobs.latest(workspace, project.id, "retrain").pending


def test_a_reparse_or_a_damaged_folder_makes_the_next_fit_cold(trained):
    workspace, project = trained
    folder = model_versions.folder_of(workspace, status(workspace, project.id).model)
    next(folder.glob("*.safetensors")).write_bytes(b"scratched")
    with pytest.raises(RncrfError, match="damaged"):
        evaluate(workspace, project.id)
    assert not train_project(workspace, project.id, WARM)[0].warm
    assert train_project(workspace, project.id, WARM)[0].warm
    reparse(workspace, project.id, OPERATOR, PlainParser())
    assert not any(
        t.suggested.spans for t in next_tasks(workspace, project.id, someone(workspace), 20)
    )
    assert not train_project(workspace, project.id, WARM)[0].warm


def test_old_folders_go_unless_pinned_and_their_figures_stay(trained, monkeypatch):
    workspace, project = trained
    monkeypatch.setattr(model_versions, "RECENT_KEPT", 1)
    model_versions.pin(workspace, project.id, OPERATOR, project.model_id, True)
    for _ in range(2):
        train_project(workspace, project.id, WARM)
    versions = model_versions.versions(workspace, project.id)
    assert [version.folder is not None for version in versions] == [True, False, True]
    assert len(list(workspace.project_folder(project.id, "models").iterdir())) == 2
    assert all(model_versions.scores_of(version)[OPINION].gold for version in versions)


def test_only_an_unnamed_preset_falls_back_when_the_encoder_is_missing(trained, monkeypatch):
    workspace, project = trained
    retrain = training.Learner.retrain

    def without_network(learner, *arguments):
        if learner.settings.encoder:
            raise UnavailableError("The encoder could not be downloaded.")
        return retrain(learner, *arguments)

    monkeypatch.setattr(training.Learner, "retrain", without_network)
    with pytest.raises(UnavailableError):
        train_project(workspace, project.id, TrainOptions("default"))
    version, _ = train_project(workspace, project.id, TrainOptions(warm=True))
    assert (version.preset, version.is_fallback) == ("offline", True)


def test_a_large_pool_is_ranked_a_rotating_part_at_a_time(workspace, project, monkeypatch):
    monkeypatch.setattr(ranking, "COLD_START_CANDIDATES", 20)
    add(workspace, project, unlabelled(100))
    project = get_project(workspace, project.id)
    seen = set()
    for turn in range(0, 50, 2):
        ranking_id = ranking.write_ranking(workspace, project, ranking.Ranker(turn=turn))
        with workspace.database.read() as connection:
            query = "SELECT sentence_id FROM ranked WHERE ranking_id = ?"
            part = set(connection.exec_driver_sql(query, (ranking_id,)).scalars())
        assert len(part) == 20
        seen |= part
    assert len(seen) == 100


def test_predictions_are_exported_only_on_request_and_marked(trained):
    workspace, project = trained
    labels, _ = exported_bytes(workspace, project.id, OPERATOR, ExportOptions("jsonl"))
    options = ExportOptions("jsonl", predictions=True)
    predictions, result = exported_bytes(workspace, project.id, OPERATOR, options)
    assert (labels.count(b"\n"), b"confidence" in labels) == (70, False)
    assert predictions.count(b'"predicted"') == result.written == 250
    assert sum(bool(one.sentence.labels.covers) for one in stored(workspace, project)) == 150


@pytest.mark.parametrize("encoder", ["/etc", "../models", "tests"])
def test_the_web_cannot_name_a_folder_as_the_encoder(workspace, project, encoder):
    with pytest.raises(RncrfError, match="not the name of a Hugging Face model"):
        request_training(workspace, project.id, OPERATOR, TrainOptions("accurate", encoder))
