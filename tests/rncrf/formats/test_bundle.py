import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.bundle.archive import LEAKS, Provenance, write_bundle
from rncrf.formats.writing import WriteOptions
from rncrf.text.labels import ASPECT, OPINION
from tests.rncrf.formats.examples import labelled, random_sentences, with_quads

CARD = Provenance(
    "Tea <b>*$5*",
    ("tea.csv",),
    {"first": 200},
    {"At random": 20, "Least sure": 180},
    guidelines="Mark **terms**.",
)


def review(number, word="tea"):
    return [
        labelled(
            f"Hot {word} {number}.{position}",
            ("Hot", OPINION),
            (word, ASPECT),
            review_id=f"r{number}",
            position=position,
        )
        for position in range(2)
    ]


POOL = [sentence for number in range(100) for sentence in review(number)]


def bundle(train, test=(), report=None, **options):
    out = io.BytesIO()
    write_bundle(lambda: train, lambda: test, out, CARD, WriteOptions(**options), report)
    return out.getvalue()


def splits(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {
        name.removesuffix(".jsonl"): [json.loads(line) for line in archive.read(name).splitlines()]
        for name in archive.namelist()
        if name.endswith(".jsonl")
    }


def test_the_splits_have_their_shares_and_follow_the_seed():
    first, second = splits(bundle(POOL, seed=1)), splits(bundle(POOL, seed=2))
    assert {name: len(rows) for name, rows in first.items()} == {
        "train": 160,
        "dev": 20,
        "test": 20,
    }
    assert first["dev"] != second["dev"]


@pytest.mark.parametrize("seed", range(3))
def test_a_review_and_all_copies_of_its_texts_stay_together(seed):
    copies = [
        replace(POOL[n], text=POOL[n].text.upper() + " ", review_id=f"r{99 - n // 2}", position=2)
        for n in range(0, 60, 2)
    ]
    found = splits(bundle(POOL + copies, seed=seed, dev_share=0.3, test_share=0.3))
    assert sum(map(len, found.values())) == 230
    for key in (lambda row: row["review_id"], lambda row: row["text"].lower().strip()):
        groups = [set(map(key, rows)) for rows in found.values()]
        assert sum(map(len, groups)) == len(set().union(*groups))


def test_a_fixed_test_split_is_kept_and_nothing_leaks_from_it(report):
    test = [replace(POOL[0], review_id=None), replace(review(1)[0], text="Hot tea too", position=2)]
    found = splits(bundle(POOL, test, report))
    assert [row["text"] for row in found["test"]] == [sentence.text for sentence in test]
    assert len(found["train"]) + len(found["dev"]) == 197
    assert report.counts == {LEAKS: 3}


def test_reviews_in_two_files_may_share_a_number(report):
    bundle(POOL, review(1, "pie"), report)
    assert not report.counts


def test_the_card_gives_counts_provenance_and_selection_as_plain_text():
    archive = zipfile.ZipFile(io.BytesIO(bundle(POOL, predicted=True)))
    card = archive.read("README.md").decode()
    for line in (
        r"# Tea \<b\>\*\$5\*",
        "| dev | 20 | 60 | 20 | 20 | 0 |",
        "- At random: 20",
        "- tea.csv",
        "seed 0",
        "predictions",
    ):
        assert line in card
    assert archive.read("GUIDELINES.md") == b"Mark **terms**."


def test_nothing_to_bundle_is_a_message():
    with pytest.raises(RncrfError, match="no sentences"):
        bundle([])


def test_another_process_writes_the_same_bytes():
    program = (
        "import hashlib; from rncrf.formats.writing import WRITE_FORMATS\n"
        "from tests.rncrf.formats.examples import *; from rncrf.formats.bundle.archive import *\n"
        "sentences = random_sentences(1, 60); out = io.BytesIO()\n"
        "write_bundle(lambda: sentences, list, out, Provenance('Tea'))\n"
        "for format in WRITE_FORMATS: write_sentences(sentences, out, format)\n"
        "print(hashlib.sha256(out.getvalue()).hexdigest())"
    )
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone}
        )
        for seed, zone in (("1", "UTC"), ("2", "UTC+9"))
    }
    assert len(digests) == 1


def test_a_bundles_rows_import_again(read):
    sentences = random_sentences(2, 60)
    archive = zipfile.ZipFile(io.BytesIO(bundle(sentences, dev_share=0, test_share=0)))
    assert read("train.jsonl", archive.read("train.jsonl")) == [
        replace(s, tokens=(), columns={}) for s in sentences
    ]


def test_hugging_face_datasets_loads_the_unpacked_bundle(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    content = bundle(POOL, with_quads(random_sentences(2, 30, fully_labelled=True)))
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "tea")
    loaded = datasets.load_dataset(str(tmp_path / "tea"), cache_dir=str(tmp_path / "cache"))
    rows = splits(content)
    assert {name: split.to_list() for name, split in loaded.items()} == {
        "train": rows["train"],
        "validation": rows["dev"],
        "test": rows["test"],
    }
