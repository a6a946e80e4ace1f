import json
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.importing.parsing import change_language
from annotation.labelling import queue
from annotation.learning import bases, model_versions, ranking
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.notices import notices
from annotation.projects.catalogue import change_settings, create_project, get_project
from annotation.worker import running
from annotation.worker.scheduler import Scheduler
from pages.panels.learning_status import is_waiting, status_line
from rncrf.errors import RncrfError, UnavailableError
from rncrf.model import folder
from rncrf.text.sentences import Sentence
from tests.annotation.made_up_project import GOLD, fill, unlabelled
from tests.making import add, label_next

SPANS = {one.text: one.labels.spans for one in GOLD}


class Loop:
    """A project with one annotator, and a worker that runs when it is told to."""

    def __init__(self, workspace, project, person):
        self.place, self.person = (workspace, project.id), person
        self.workspace, self.project, self.scheduler = workspace, project, Scheduler(workspace)

    def work(self):
        """Run all that is due, and return the kinds of job."""
        kinds = []
        while self.scheduler.step() or (job := running.claim(self.workspace, ["retrain", "rank"])):
            running.run(self.workspace, job)
            kinds.append(job.kind)
        return kinds

    def task(self):
        return queue.next_tasks(*self.place, self.person, 1)[0]

    def label(self, count):
        for _ in range(count):
            label_next(self.workspace, self.project, self.person, *SPANS[self.task().sentence.text])

    @property
    def outlook(self):
        return queue.standing(*self.place, self.person).outlook

    @property
    def status(self):
        return status_line(self.outlook)


@pytest.fixture
def loop(workspace, project, first):
    change_settings(workspace, project.id, OPERATOR, preset="offline")
    return Loop(workspace, project, first)


@pytest.fixture
def started(loop):
    bases.choose_base(*loop.place, OPERATOR, bases.THE_STARTER)
    add(loop.workspace, loop.project, unlabelled(GOLD[:60]))
    return loop


@pytest.fixture
def other(workspace):
    """A project with a model."""
    project = create_project(workspace, OPERATOR, "other")
    fill(workspace, project, GOLD[100:])
    train_project(workspace, project.id, TrainOptions())
    return project


def test_the_first_sentence_has_suggestions_from_a_named_source(started):
    assert is_waiting(started.outlook)
    assert started.work() == ["rank"]
    task = started.task()
    assert (task.reason, task.model_id, bool(task.suggested.spans)) == ("uncertain", None, True)
    assert started.outlook.base.id == task.source_id
    assert not is_waiting(started.outlook)
    assert started.status == (
        "Suggestions are from the starter. This project's own model is trained after 5 more labels."
    )


def test_a_ranking_made_between_two_imports_does_not_pass_for_suggestions(loop):
    bases.choose_base(*loop.place, OPERATOR, bases.THE_STARTER)
    jobs.request(*loop.place, OPERATOR, "start")
    add(loop.workspace, loop.project, GOLD[:30])
    assert loop.work() == ["rank"]
    add(loop.workspace, loop.project, unlabelled(GOLD[30:60]))
    assert loop.status.startswith("Suggestions are on their way.")
    assert loop.work() == ["rank"]
    assert loop.status.startswith("Suggestions are from the starter.")
    assert loop.task().suggested.spans


def test_after_a_change_of_language_the_old_model_is_not_credited(loop, monkeypatch):
    monkeypatch.setenv("RNCRF_PARSER", "none")
    add(loop.workspace, loop.project, [*GOLD[:30], *unlabelled(GOLD[30:40])])
    loop.work()
    assert loop.status.startswith("Suggestions are from this project's model 1.")
    change_language(*loop.place, OPERATOR, "fr")
    assert not loop.task().suggested.spans
    assert "Suggestions are from" not in loop.status


def test_a_tried_sentence_names_who_tagged_it(started):
    def tagged_by():
        job = jobs.request(*started.place, OPERATOR, "try", {"text": "The soup was great."})
        running.run(started.workspace, running.claim(started.workspace, ["try"]))
        return jobs.get(started.workspace, job.id).result["by"]

    assert tagged_by() == "the starter"
    started.label(5)
    started.work()
    assert tagged_by() == "version 1"
    model_versions.choose_final(*started.place, OPERATOR, 1)
    assert tagged_by() == "version 1, the final model"


def test_every_kept_version_of_another_project_is_offered_as_a_base(loop, other):
    train_project(loop.workspace, other.id, TrainOptions(warm=True))
    offered = bases.kept_in_projects(loop.workspace, loop.project.id)
    assert [one.name for one in offered] == ['model 2 of "other"', 'model 1 of "other"']
    assert bases.kept_in_projects(loop.workspace, other.id) == []


def test_the_projects_own_model_takes_over_after_five_labels(started):
    started.work()
    started.label(4)
    assert started.work() == []
    started.label(1)
    assert started.status.endswith("Training on the latest labels…")
    assert started.work() == ["retrain"]
    version = model_versions.active_version(*started.place)
    assert (version.base, version.sentences, started.task().model_id) == (
        "the starter",
        5,
        version.id,
    )
    assert (
        started.status
        == "Suggestions are from this project's model 1. It retrains after 5 more labels."
    )


def test_a_first_few_are_ranked_before_the_rest_and_so_is_what_is_on_screen(started, monkeypatch):
    monkeypatch.setattr(ranking, "FIRST_CANDIDATES", 4)
    held = queue.next_tasks(*started.place, started.person, 9)
    sizes = []
    rank = ranking.rank
    monkeypatch.setattr(
        ranking, "rank", lambda pool, *a, **k: sizes.append(len(pool)) or rank(pool, *a, **k)
    )
    assert started.work() == ["rank"] * 3
    assert sizes == [len(held), 16, 60]


def test_without_a_base_the_screen_counts_down_and_the_twentieth_example_retrains(loop):
    add(loop.workspace, loop.project, unlabelled(GOLD[:40]))
    label_next(loop.workspace, loop.project, loop.person)
    loop.label(19)
    assert loop.work() == ["retrain"]
    assert "suggest opinions after 1 more sentence with one" in loop.status
    assert not loop.task().suggested.spans
    loop.label(1)
    assert loop.work() == ["retrain"]
    assert queue.next_tasks(*loop.place, loop.person, 1)[0].suggested.spans


def test_without_the_encoder_the_starter_serves_offline(started, monkeypatch):
    def unreachable(*_):
        raise UnavailableError("No network.")

    change_settings(*started.place, OPERATOR, preset=None)
    monkeypatch.setattr(model_versions, "_in_memory", {})
    monkeypatch.setattr(folder, "locate", unreachable)
    started.work()
    assert started.task().suggested.spans
    started.label(5)
    started.work()
    version = model_versions.active_version(*started.place)
    assert (version.preset, version.is_fallback, version.base) == ("offline", True, "the starter")


def test_another_projects_model_is_copied_and_a_change_of_base_retrains(started, other):
    started.label(5)
    started.work()
    bases.choose_base(*started.place, OPERATOR, bases.find_base(started.workspace, "other"))
    shutil.rmtree(started.workspace.project_folder(other.id))
    assert started.work() == ["retrain"]
    assert model_versions.active_version(*started.place).base == 'model 1 of "other"'
    bases.choose_base(*started.place, OPERATOR, None)
    started.work()
    assert model_versions.active_version(*started.place).base is None
    assert not list(started.workspace.project_folder(started.project.id, "bases").iterdir())


def test_a_downloaded_model_can_be_uploaded_and_a_bad_file_changes_nothing(
    started, other, tmp_path
):
    workspace, packed = started.workspace, tmp_path / "upload"
    whole = model_versions.zipped(
        workspace, OPERATOR, model_versions.active_version(workspace, other.id)
    )

    def upload(content):
        packed.write_bytes(content)
        bases.choose_uploaded_base(*started.place, OPERATOR, packed, "food.zip")

    with zipfile.ZipFile(tmp_path / "half", "w") as archive:
        archive.writestr("model.json", "{}")
    for content, cause in (
        (whole[:-200], "cannot be read as a zip"),
        ((tmp_path / "half").read_bytes(), "one weights.safetensors"),
    ):
        with pytest.raises(RncrfError, match=cause):
            upload(content)
    assert get_project(*started.place).settings.start_from == "starter"
    upload(whole)
    started.work()
    assert started.status.startswith("Suggestions are from the model in food.zip.")


def test_a_base_that_stops_fitting_is_an_error_and_is_never_dropped(started, other):
    bases.choose_base(*started.place, OPERATOR, bases.find_base(started.workspace, "other"))
    change_settings(*started.place, OPERATOR, preset="default")
    started.label(5)
    assert started.work() == ["rank", "retrain"]
    assert 'the "offline" preset, not "default"' in jobs.latest(*started.place, "retrain").error
    assert "could not be updated" in started.status
    assert not is_waiting(started.outlook)


def test_f1_is_marked_as_tainted_if_the_base_learnt_test_sentences(started, other):
    unseen, learnt = ([s for s in part if len(s.tokens) > 7] for part in (GOLD[60:100], GOLD[100:]))
    add(started.workspace, started.project, unseen + learnt[:3], split="test")
    started.label(5)
    clean, _ = train_project(*started.place, TrainOptions())
    tainted, _ = train_project(*started.place, TrainOptions(start_from="other"))
    project = get_project(*started.place)
    assert notices(project, clean) == []
    assert "3 of the test sentences" in notices(project, tainted)[0]


def test_a_cancelled_run_changes_no_preset_and_postpones_no_retrain(started):
    change_settings(*started.place, OPERATOR, preset="default")
    started.label(5)
    before, options = get_project(*started.place), TrainOptions("offline", adopt=True)

    def cancel(stage, _share):
        if stage == "Saving the model":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_project(*started.place, options, cancel)
    assert get_project(*started.place) == before
    train_project(*started.place, options)
    assert get_project(*started.place).settings.preset == "offline"


def test_a_triplets_project_gets_links_and_polarities_from_the_first_sentence(loop):
    bases.choose_base(*loop.place, OPERATOR, bases.THE_STARTER)
    add(loop.workspace, loop.project, [Sentence("The staff were not helpful.")])
    loop.work()
    assert loop.task().suggested.quads == ()
    change_settings(*loop.place, OPERATOR, task="triplets")
    assert loop.work() == ["rank"]
    (quad,) = loop.task().suggested.quads
    assert (quad.ends, quad.polarity) == (((4, 9), (19, 26)), "negative")
    assert quad.confidence.polarity > 0.5


def test_the_commands_start_from_the_starter_by_default(workspace, tmp_path, other):
    def run(*arguments):
        env = {"RNCRF_START_FROM": None, "RNCRF_WORKSPACE": str(workspace.folder)}
        return CliRunner().invoke(cli, list(map(str, arguments)), env=env)

    (tmp_path / "a.txt").write_text("The pool was great.\n")
    run("import", tmp_path / "a.txt", "--project", "new", "--parser", "none")
    assert json.loads(run("settings", "--project", "new").stdout)["start_from"] == "starter"
    assert json.loads(run("next", "--project", "new").stdout)["uncertainty"] > 0
    (quad,) = json.loads(run("tag", tmp_path / "a.txt").stdout)["quads"]
    assert (quad["aspect"], quad["opinion"], quad["polarity"]) == ([4, 8], [13, 18], "positive")
    assert (
        "is not a project or a model folder"
        in run("settings", "--project", "new", "--start-from", "x").stderr
    )
    model = model_versions.folder_of(workspace, model_versions.active_version(workspace, other.id))
    assert run("settings", "--project", "new", "--start-from", model).exit_code == 0
    assert run("next", "--project", "new").exit_code == 0
