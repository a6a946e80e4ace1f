import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from annotation.accounts.roles import OPERATOR
from annotation.exporting import releasing
from annotation.exporting.checklist import checklist, f1_margin
from annotation.exporting.contacts import contact_in
from annotation.exporting.releasing import ReleaseOptions, find_contacts, make_release
from annotation.exporting.shelf import releases
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import change_settings
from rncrf.errors import RncrfError
from rncrf.text.sentences import Sentence
from tests.making import add, marked


def reviews(numbers):
    columns = {"stars": "5", "author": "a@example.com"}
    return [
        marked(f"{{Good}} [tea] {n}", id=str(n), review_id=f"r{n}", position=0, columns=columns)
        for n in numbers
    ]


@pytest.fixture
def release(workspace, project):
    change_settings(workspace, project.id, OPERATOR, preset="offline")
    return lambda **options: make_release(
        workspace, project.id, OPERATOR, ReleaseOptions(**options)
    )


@pytest.fixture
def no_baseline(monkeypatch):
    monkeypatch.setattr(releasing, "baseline", lambda *_: {})


def read(made, name):
    return zipfile.ZipFile(made.release.path).read(name).decode()


def places(made):
    return {row["text"]: split for split, row in made.release.rows()}


@pytest.mark.usefixtures("no_baseline")
def test_a_release_is_frozen_and_the_next_says_what_changed(workspace, project, release):
    add(workspace, project, reviews(range(30)))
    first = release()
    frozen = first.release.path.read_bytes()
    assert (release().is_new, release().release) == (False, first.release)
    add(workspace, project, [*reviews(range(30, 70)), replace(marked("Good [tea] 3", id="3"))])
    second = release()
    assert [one.number for one in releases(workspace, project.id)] == [1, 2]
    assert first.release.path.read_bytes() == frozen
    assert places(first).items() < places(second).items()
    card = read(second, "README.md")
    assert "- Release: 2, of 20" in card
    assert "40 sentences added, 1 sentence relabelled." in card


def test_the_baseline_is_of_the_released_splits(workspace, project, release):
    add(workspace, project, reviews(range(40)))
    add(workspace, project, reviews(range(40, 46)), split="test")
    made = release()
    assert made.release.sentences == {"train": 36, "dev": 4, "test": 6}
    for line in (
        "- Trained on: the train split alone, 36 sentences",
        "on the test split, 6 sentences",
        "- Aspect F1: 100.0 (standard deviation 0.0 over 3 seeds; 6 in the test split)",
    ):
        assert line in read(made, "README.md")


@pytest.mark.usefixtures("no_baseline")
def test_only_what_was_chosen_goes_with_it(workspace, project, release):
    rest = [
        Sentence("We sat outside.", review_id="r0", position=1),
        Sentence("Ring 020 7946 0000.", review_id="r0", position=2),
        Sentence("Another review.", review_id="r9"),
    ]
    add(workspace, project, [*reviews([0]), marked("Ask @some_handle"), *rest])
    assert "columns" not in read(release(), "train.jsonl")
    options = {"columns": ("stars",), "context": True}
    found = find_contacts(workspace, project.id, OPERATOR, ReleaseOptions(**options))
    assert [one.found for one in found] == ["@some_handle", "020 7946 0000"]
    made = release(**options, without_contacts=True)
    assert json.loads(read(made, "train.jsonl"))["columns"] == {"stars": "5"}
    assert json.loads(read(made, "context.jsonl")) == {
        "split": "train",
        "review_id": "r0",
        "position": 1,
        "text": "We sat outside.",
    }
    assert len(find_contacts(workspace, project.id, OPERATOR, ReleaseOptions(("author",)))) == 2
    with pytest.raises(RncrfError, match='no column "date"'):
        release(columns=("date",))


@pytest.mark.usefixtures("no_baseline")
def test_what_the_model_fills_in_is_kept_apart_and_gives_no_held_out_review_away(
    workspace, project, release
):
    rest = [Sentence(f"Good tea again {n}", review_id=f"r{n}", position=1) for n in range(40)]
    add(workspace, project, [*reviews(range(40)), *rest])
    train_project(workspace, project.id, TrainOptions())
    made = release(fill=True)
    rows = [json.loads(line) for line in read(made, "train-filled.jsonl").splitlines()]
    trained = {row["review_id"] for split, row in made.release.rows() if split == "train"}
    assert made.release.sentences == {"train": 32, "dev": 4, "test": 4}
    assert {row["review_id"] for row in rows} == trained
    assert [bool(row.get("predicted")) for row in rows] == [False] * 32 + [True] * 32
    assert "No audit has measured" in read(made, "README.md")


def test_a_cancelled_release_takes_no_number(workspace, project):
    def cancel(stage, _share):
        if "baseline" in stage:
            raise KeyboardInterrupt

    change_settings(workspace, project.id, OPERATOR, preset="offline")
    add(workspace, project, reviews(range(30)))
    with pytest.raises(KeyboardInterrupt):
        make_release(workspace, project.id, OPERATOR, ReleaseOptions(), cancel)
    assert releases(workspace, project.id) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Write to a.b+c@mail.example.org.", "a.b+c@mail.example.org"),
        ("Call (212) 555-0142 first", "(212) 555-0142"),
        ("or +44 20 7946 0000!", "+44 20 7946 0000"),
        ("thanks @the_chef", "@the_chef"),
        ("Open @10pm, dinner @ home on 2024-03-04 or 4.3.2024", None),
        ("From 2019-2021 it cost $1234567, or 1 000 000 yen, then 10.50 - 12.50", None),
    ],
)
def test_contact_details_are_told_from_dates_and_prices(text, found):
    assert contact_in(text) == found


def test_the_checklist_follows_the_project(workspace, project):
    def unmet():
        return {one.title for one in checklist(workspace, project.id, OPERATOR) if not one.is_met}

    add(workspace, project, reviews(range(6)), split="test")
    before = unmet()
    assert before >= {"Guidelines", "Test set", "Agreement", "Review", "Source and licence"}
    assert "Disputes and flags" not in before
    change_settings(
        workspace, project.id, OPERATOR, guidelines="Ours", source="A shop", licence="MIT"
    )
    add(workspace, project, reviews(range(6, 420)), split="test")
    assert before - unmet() == {"Guidelines", "Test set", "Source and licence"}


def test_the_stated_margin_is_that_of_simulated_test_sets():
    hits, misses, false = np.random.default_rng(0).multinomial(480, [4 / 6, 1 / 6, 1 / 6], 20_000).T
    f1 = 200 * hits / (2 * hits + misses + false)
    assert f1_margin(400) == pytest.approx(1.96 * f1.std(), rel=0.03)
