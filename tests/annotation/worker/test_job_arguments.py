import json
from dataclasses import replace
from importlib import import_module

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.exporting.dataset import ExportOptions
from annotation.importing.opening import ImportOptions
from annotation.importing.ready_made import ReadyMade
from annotation.importing.uploads import ImportRequest, Upload
from annotation.job_arguments import ChosenFile, ParseRequest, arguments_of
from annotation.job_kinds import JOB_KINDS
from annotation.learning.training_options import TrainOptions
from rncrf.errors import RncrfError
from rncrf.formats.files.source import ReadOptions

pytestmark = pytest.mark.slow

UPLOAD = Upload("ab12", "reviews.csv")
AS_FORMAT_2_QUEUED_THEM = [
    ("{}", ReadyMade()),
    ('{"corpus": "res14", "with_opinions": ["test"]}', ReadyMade("res14", ("test",))),
    ('{"finish": true}', ParseRequest(finish=True)),
    ('{"warm": true, "automatic": true}', TrainOptions(warm=True, automatic=True)),
    (
        """{"format": "bio", "split": "train", "labels": ["ASPECT"], "paper_tags": false, "seed": 0,
        "predictions": false, "without_dev": false, "card": {}}""",
        ExportOptions("bio", labels=("ASPECT",)),
    ),
    (
        """{"upload": {"token": "ab12", "name": "reviews.csv"}, "opinions": null, "first": true,
        "options": {"split": null, "test_share": 0.1, "seed": 0, "parser": null, "annotator": null,
        "reading": {"format": null, "encoding": "utf-8", "text_column": "body", "id_column": null,
        "sheet": null, "label_names": {"X": null}, "covers": ["ASPECT"], "ignore_labels": false,
        "split_reviews": true, "from_annotator": null, "keep_predictions": false, "fields": {},
        "markup": null, "quotes": null, "language": null}}}""",
        ImportRequest(
            UPLOAD,
            ImportOptions(
                ReadOptions(text_column="body", label_names={"X": None}, covers=("ASPECT",)),
                test_share=0.1,
            ),
            first=True,
        ),
    ),
]


@pytest.fixture
def job(workspace, project):
    return jobs.request(workspace, project.id, OPERATOR, "remove", ChosenFile(7))


def test_every_kind_names_a_handler_that_exists():
    for kind in JOB_KINDS.values():
        module, name = kind.handler.split(":")
        assert callable(getattr(import_module(module), name))


def test_arguments_come_back_as_they_were_given(job):
    assert arguments_of(job, ChosenFile) == ChosenFile(7)
    for stored, arguments in AS_FORMAT_2_QUEUED_THEM:
        queued = replace(job, arguments=json.loads(stored))
        assert arguments_of(queued, type(arguments)) == arguments


def test_arguments_that_do_not_fit_are_refused_by_name(job):
    with pytest.raises(RncrfError, match='"file"'):
        arguments_of(replace(job, arguments={"file": "seven"}), ChosenFile)
