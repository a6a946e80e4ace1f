import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import rncrf
from rncrf.datasets.sample import SAMPLE_FILES
from rncrf.formats.writing import write_sentences
from rncrf.model.settings import Settings
from tests.rncrf.model.reviews import reviews

DOCS = Path(__file__).parents[3] / "docs"
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
SEED, _, TEST = (path for path, _ in SAMPLE_FILES)


@pytest.mark.parametrize("page", ["library.md", "model.md"])
def test_the_examples_in_the_docs_run_and_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RNCRF_PARSER", "none")
    for source, name in (SEED, "train.jsonl"), (TEST, "test.jsonl"):
        with Path(name).open("wb") as file:
            write_sentences(rncrf.read(source), file, "jsonl")
    examples = EXAMPLE.findall((DOCS / page).read_text(encoding="utf-8"))
    assert examples

    names = {}
    for code, shown in examples:
        exec(code, names)
        printed = capsys.readouterr().out
        assert not shown or printed == shown


def test_every_setting_is_documented():
    page = (DOCS / "model.md").read_text(encoding="utf-8")
    assert [field.name for field in fields(Settings) if f"`{field.name}`" not in page] == []


@pytest.mark.parametrize(("preset", "least"), [("fast", 70), ("offline", 60)])
def test_the_samples_seed_set_gives_a_useful_model(preset, least):
    scores = rncrf.evaluate(rncrf.train(SEED, preset, parser="conllu"), TEST)
    assert min(scores["ASPECT"].f1, scores["OPINION"].f1) > least


def test_a_model_of_given_trees_warns_when_raw_text_has_none():
    model = rncrf.train(reviews(8), "offline", parser="conllu", minimum_steps=0)
    with pytest.warns(UserWarning, match="CoNLL-U"):
        model.tag("The soup was rude .")


def test_each_text_gets_one_sentence_and_is_left_as_it_was(model):
    texts = ["", " The soup was rude . ", "\n"]
    tagged = model.tag(iter(texts))
    assert [sentence.text for sentence in tagged] == texts
    assert [len(sentence.labels.spans) for sentence in tagged] == [0, 2, 0]


def test_a_missing_value_among_texts_is_named(model):
    with pytest.raises(rncrf.RncrfError, match="Text 2 is nan"):
        model.tag(["fine", float("nan")])


OUTSIDE_ITS_TEXT = rncrf.Labels((rncrf.Span(0, 9, "ASPECT"),), frozenset({"ASPECT"}))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["Great pizza."], "Item 1 .* not an rncrf.Sentence"),
        ([rncrf.Sentence("Great pizza.")], "None of these sentences is labelled"),
        ([*reviews(2), rncrf.Sentence("Soup", labels=OUTSIDE_ITS_TEXT)], "Sentence 3: .* not fit"),
        ("absent.jsonl", "absent.jsonl"),
    ],
)
def test_bad_training_data_is_refused_with_its_place(data, message):
    with pytest.raises(rncrf.RncrfError, match=message):
        rncrf.train(data, "offline", parser="none")


def test_importing_the_package_and_reading_a_file_do_not_load_torch():
    code = "import sys, rncrf; rncrf.read(sys.argv[1]); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, SEED], text=True) == "False\n"
