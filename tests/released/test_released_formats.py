"""What a release stored opens whole in every later one.

Each zip holds a workspace made from the sample, with a `default` model, and in `output.json` what
some commands printed then. Its labels are the sample's and the model's own.
Never remake one: add another for a new format.
"""

import json
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from annotation.accounts import sessions
from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.exporting.shelf import released_splits, releases
from annotation.labelling import flags
from annotation.learning import model_versions
from annotation.learning.learning_curve import standing
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import get_project
from annotation.workspace import Workspace
from db.migrations.upgrading import current_version
from rncrf.metrics.scoring import score
from rncrf.text.labels import LABELS
from tests.annotation.crew import PASSWORD
from tests.making import stored


@pytest.fixture(params=range(1, current_version() + 1))
def workspace(request, tmp_path):
    zipfile.ZipFile(Path(__file__).with_name(f"format-{request.param}.zip")).extractall(tmp_path)
    with closing(Workspace(tmp_path / "workspace")) as opened:
        yield opened


def cut_to(now, then):
    """Leave out the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: cut_to(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(cut_to, now, then))
    return now


def test_commands_still_print_what_they_did(workspace):
    recorded = json.loads(workspace.folder.with_name("output.json").read_bytes())
    for line, then in recorded.items():
        result = CliRunner().invoke(cli, [*line.split(), "--workspace", str(workspace.folder)])
        is_jsonl = line.startswith(("export", "next"))
        printed = result.stdout.splitlines() if is_jsonl else [result.stdout]
        if line.startswith("settings"):
            then[0].pop("guidelines_edition", None)  # The changelog lists this one.
        if line.startswith("status"):
            del then[0]["notices"]  # Prose, which depends on the parsers that are installed.
        assert cut_to(list(map(json.loads, printed)), then) == then, line


def test_people_sign_in_and_find_their_flags(workspace):
    token = sessions.sign_in(workspace, "one", PASSWORD, "127.0.0.1")
    (flag,) = flags.open_flags(workspace, 1, sessions.session_owner(workspace, token))
    assert (flag.author, flag.comment) == ("two", "Is this an opinion?")


@pytest.mark.parametrize("workspace", range(3, current_version() + 1), indirect=True)
def test_its_release_is_still_listed_and_keeps_its_splits(workspace):
    (release,) = releases(workspace, 1)
    assert Counter(split for split, _ in release.rows()) == release.sentences
    assert set(released_splits(workspace, 1).values()) == {"train", "dev", "test"}


def test_its_progress_is_still_shown(workspace):
    now = standing(workspace, 1, OPERATOR)
    scores = model_versions.scores_of(model_versions.active_version(workspace, 1))
    assert {point.label: point.f1 for point in now.curve} == {
        label: counts.f1 for label, counts in scores.items()
    }


def test_its_model_scores_as_it_did_and_training_goes_on(workspace):
    rows = stored(workspace, get_project(workspace, 1))
    test = [one.sentence for one in rows if one.split == "test"]
    version = model_versions.active_version(workspace, 1)
    predicted = model_versions.load(workspace, version).predict(test)
    now = score([sentence.labels for sentence in test], predicted)
    then = model_versions.scores_of(version)
    # The encoder rounds differently from one processor to another.
    expected = pytest.approx([then[label].f1 for label in LABELS], abs=2)
    assert [now[label].f1 for label in LABELS] == expected
    assert train_project(workspace, 1, TrainOptions(warm=True))[1]
