import io
import json
import os
import random
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from rncrf.formats.bundle.archive import STRADDLING, write_bundle
from rncrf.formats.bundle.card import Provenance
from rncrf.formats.bundle.partition import Splits
from rncrf.formats.files.report import Report
from rncrf.formats.target import WriteOptions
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


def bundle(train, test=(), report=None, released=None, card=CARD, **options):
    out = io.BytesIO()
    drawn = Splits(lambda: train, lambda: test, WriteOptions(**options), released)
    with zipfile.ZipFile(out, "w") as archive:
        write_bundle(drawn, archive, card, report or Report())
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


def test_a_fixed_test_split_is_kept():
    found = splits(bundle(POOL, review(1, "pie")))
    assert [row["text"] for row in found["test"]] == ["Hot pie 1.0", "Hot pie 1.1"]
    assert (len(found["train"]), len(found["dev"])) == (180, 20)


def places(content):
    return {row["text"]: split for split, rows in splits(content).items() for row in rows}


@pytest.mark.parametrize("seed", range(3))
def test_what_was_released_keeps_its_split_as_the_pool_grows(seed):
    pool, released = random.Random(seed).sample(POOL, len(POOL)), {}
    for size in (30, 90, 200):
        now = places(bundle(pool[:size], released=released))
        assert released.items() <= now.items()
        released = now
    assert all(released[f"Hot tea {n}.0"] == released[f"Hot tea {n}.1"] for n in range(100))
    assert 16 <= list(released.values()).count("dev") <= 24


def test_a_new_sentence_that_would_join_two_released_splits_is_left_out(report):
    released = {"Hot tea 0.0": "train", "Hot tea 0.1": "dev"}
    late = replace(POOL[0], text="Hot tea again", position=2)
    assert places(bundle([*review(0), late], report=report, released=released)) == released
    assert report.counts == {STRADDLING: 1}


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


@pytest.mark.parametrize(
    ("licence", "lines"),
    [
        ("CC BY 4.0", 'license: "cc-by-4.0"\nconfigs'),
        ("Research only!", 'license: "other"\nlicense_name: "research-only"\n'),
    ],
)
def test_the_licence_is_named_as_the_hub_wants(licence, lines):
    content = bundle(POOL, card=replace(CARD, licence=licence))
    assert lines in zipfile.ZipFile(io.BytesIO(content)).read("README.md").decode()


def test_another_process_writes_the_same_bytes():
    program = (
        "import hashlib; from rncrf.formats.writing import WRITE_FORMATS\n"
        "from rncrf.formats.writing import write_sentences\n"
        "from tests.rncrf.formats.test_bundle import bundle, io, random_sentences\n"
        "sentences = random_sentences(1, 60); out = io.BytesIO(); out.write(bundle(sentences))\n"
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
    card = replace(CARD, columns=("stars", 'a: "b" 😀'), licence="Ours")
    content = bundle(POOL, with_quads(random_sentences(2, 30, fully_labelled=True)), card=card)
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "tea")
    loaded = datasets.load_dataset(str(tmp_path / "tea"), cache_dir=str(tmp_path / "cache"))
    rows = splits(content)
    assert {name: split.to_list() for name, split in loaded.items()} == {
        "train": rows["train"],
        "validation": rows["dev"],
        "test": rows["test"],
    }
