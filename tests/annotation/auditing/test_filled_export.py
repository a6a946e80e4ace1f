import json
import os
import subprocess
import sys

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.exporting.dataset import ExportOptions, exported_bytes, state_of, suffix_of
from annotation.projects.catalogue import change_settings
from rncrf.errors import RncrfError
from rncrf.formats.reading import read_sentences
from rncrf.text.labels import OPINION
from tests.annotation.made_up_project import GOLD


def exported(study, format, **options):
    return exported_bytes(*study.place, OPERATOR, ExportOptions(format, **options))


def test_every_training_sentence_says_whose_it_is_and_only_peoples_come_back(study, tmp_path):
    rows = [json.loads(line) for line in exported(study, "jsonl", fill=True)[0].splitlines()]
    assert [row["text"] for row in rows] == [one.text for one in GOLD[:140]]
    assert [row.get("predicted", False) for row in rows] == [False] * 40 + [True] * 100
    assert len(exported(study, "jsonl")[0].splitlines()) == 40

    for format in ("bio", "jsonl", "conllu", "semeval", "csv", "table", "tokens", "parquet"):
        path = tmp_path / f"filled{suffix_of(format)}"
        path.write_bytes(exported(study, format, fill=True)[0])
        labelled = [bool(one.labels.of(OPINION)) for one in read_sentences(path)]
        assert labelled == [True] * 40 + [False] * 100, format


def test_every_line_of_filled_bio_has_the_token_first_and_the_tag_last(study):
    lines = exported(study, "bio", fill=True)[0].decode().splitlines()
    _, marks, tags = zip(*(line.split("\t") for line in lines if line), strict=True)
    assert set(marks) == {"CHECKED", "PREDICTED"}
    assert set(tags) == {"O", "B-ASPECT", "B-OPINION"}
    aspects, _ = exported(study, "bio", fill=True, labels=("ASPECT",))
    assert b"PREDICTED" not in aspects


def test_no_export_shows_what_the_model_makes_of_an_open_audits_sentences(study):
    before = state_of(*study.place)
    sample = study.draw(10)
    assert state_of(*study.place) != before
    for options in ({"fill": True}, {"predictions": True}):
        content, _ = exported(study, "jsonl", **options)
        assert not any(one.sentence.text.encode() in content for one in sample)
    study.label("Ada", sample)
    _, result = exported(study, "bio", fill=True)
    assert result.summary(ExportOptions(fill=True)).startswith(
        "Wrote 140 sentences. 90 sentences filled in by model 1. Audited opinion F1: "
    )


def test_test_sentences_are_never_filled_in(study):
    for split in ("test", "dev", "all"):
        with pytest.raises(RncrfError, match="Only the whole train split"):
            exported(study, "bio", split=split, fill=True)


@pytest.mark.slow
def test_every_process_agrees_on_whether_a_prepared_export_is_current(study):
    change_settings(*study.place, OPERATOR, task="triplets")
    workspace, project_id = study.place
    program = (
        "import sys; from annotation.exporting.dataset import Workspace, state_of;"
        f"print(state_of(Workspace(sys.argv[1]), {project_id}))"
    )
    for seed in "0123":
        command, env = [sys.executable, "-c", program, workspace.folder], {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(command, env=os.environ | env, text=True)
        assert printed.strip() == state_of(*study.place)
