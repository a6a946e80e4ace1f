import json
from dataclasses import replace

import conllu
import pytest

from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.streaming.tagging import NO_TREES
from rncrf.text.pairs import propose_links
from rncrf.text.tokenising import tokenize
from tests.rncrf.streaming.conftest import SEED, TEST, run

pytestmark = pytest.mark.slow


def rows(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def with_parser(model, parser, folder):
    replace(model, record=replace(model.record, parser=parser)).save(folder)
    return folder


def test_tag_writes_the_models_spans_and_needs_no_workspace(model, model_folder, reviews, tmp_path):
    result = run("tag", reviews, "--model", model_folder, "--workspace", tmp_path / "unused")
    expected = model.tag(reviews.read_text(encoding="utf-8").splitlines())
    assert sum(len(sentence.labels.spans) for sentence in expected) > 100
    for row, sentence in zip(rows(result), expected, strict=True):
        assert (row["text"], row["predicted"], "links" in row) == (sentence.text, True, False)
        assert [(s["start"], s["end"], s["label"]) for s in row["spans"]] == [
            span.identity for span in sentence.labels.spans
        ]
        assert all(0 < span["confidence"] <= 1 for span in row["spans"])
    assert result.stderr == "Tagged 250 sentences.\n"
    assert not (tmp_path / "unused").exists()


def test_labels_in_the_file_change_nothing_even_broken_ones(model_folder):
    row = {"id": "007", "text": " 😀 The\xa0pizza was great.\r\nRude staff."}
    spans = [{"start": 0, "end": 2, "label": "ASPECT"}, {"start": 1, "end": 99, "label": "DISH"}]
    lines = "".join(json.dumps(each) + "\n" for each in (row, row | {"spans": spans}))
    bare, labelled = rows(run("tag", "-", "--model", model_folder, input=lines))
    assert bare == labelled
    assert row.items() <= bare.items()
    assert "pizza" in [row["text"][span["start"] : span["end"]] for span in bare["spans"]]


def test_reviews_are_split_and_keep_their_ids_and_columns(model_folder, tmp_path):
    table = tmp_path / "table.csv"
    table.write_bytes("key,words,stars\nr1,Nice café. Slow service.,3\n".encode("cp1252"))
    options = ["--text-column", "words", "--id-column", "key", "--encoding", "cp1252"]
    split = rows(run("tag", table, "--model", model_folder, *options))
    assert [(row["text"], row["review_id"], row["columns"]) for row in split] == [
        ("Nice café.", "r1", {"stars": "3"}),
        ("Slow service.", "r1", {"stars": "3"}),
    ]
    assert len(rows(run("tag", table, "--model", model_folder, *options, "--no-split"))) == 1


def test_pairs_are_those_that_the_app_proposes(model_folder, reviews, tmp_path):
    run("tag", reviews, "--model", model_folder, "--pairs", "-o", tmp_path / "out.jsonl")
    tagged = list(read_sentences(tmp_path / "out.jsonl", ReadOptions(keep_predictions=True)))
    assert sum(len(sentence.labels.links) for sentence in tagged) > 20
    for sentence in tagged:
        proposed = propose_links(replace(sentence, tokens=tokenize(sentence.text)))
        assert sentence.labels.links == proposed


def test_tagging_fails_without_the_models_own_parser(model, reviews, tmp_path, monkeypatch):
    monkeypatch.setenv("RNCRF_PARSER", "none")
    folder = with_parser(model, f"stanza:{tmp_path / 'gone'}", tmp_path / "other")
    result = run("tag", reviews, "--model", folder)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "The model needs the parser stanza:" in result.stderr


def test_a_model_of_given_trees_says_how_many_sentences_had_none(model, reviews, tmp_path):
    folder = with_parser(model, "conllu", tmp_path / "other")
    assert f"{NO_TREES}: 250." in run("tag", reviews, "--model", folder).stderr
    assert "Warning" not in run("tag", TEST, "--model", folder).stderr


def test_parse_writes_conllu_with_ids_unique_across_chunks(reviews, stanza_stand_ins):
    reviews.write_text("".join(f"The tea was hot on day {day}\n" for day in range(20)))
    result = run("parse", reviews, "--parser", f"stanza:{stanza_stand_ins}")
    parsed = conllu.parse(result.stdout)
    assert [each.metadata["text"] for each in parsed] == reviews.read_text().splitlines()
    assert len({each.metadata["sent_id"] for each in parsed}) == 20
    assert all([word["head"] for word in each].count(0) == 1 for each in parsed)


def test_parse_keeps_a_files_labels_unless_told_not_to(tmp_path):
    run("parse", SEED, "--parser", "conllu", "-o", tmp_path / "again.conllu")
    assert list(read_sentences(tmp_path / "again.conllu")) == list(read_sentences(SEED))
    assert "NE=" not in run("parse", SEED, "--parser", "conllu", "--ignore-labels").stdout


def test_a_project_parsed_again_keeps_its_labels_and_tags_with_its_model(tmp_path, reviews):
    project = ["--project", "p", "--workspace", tmp_path / "workspace"]
    run("import", SEED, *project)
    labels = rows(run("export", *project, "--format", "jsonl"))
    assert "\tnsubj\t" in run("export", *project, "--format", "conllu").stdout

    assert "70 sentences with none" in run("parse", *project, "--parser", "none").stderr
    assert rows(run("export", *project, "--format", "jsonl")) == labels
    assert "\tnsubj\t" not in run("export", *project, "--format", "conllu").stdout

    assert "has no model yet" in run("tag", reviews, *project).stderr
    run("train", *project, "--preset", "offline")
    assert sum(len(row["spans"]) for row in rows(run("tag", reviews, *project))) > 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", SEED, "--project", "p", "--model", "m"], "either --project or --model"),
        (["tag", SEED, "--model", SEED.parent], "not a model folder"),
        (["parse"], "either FILE or --project"),
        (["parse", SEED, "--project", "p"], "either FILE or --project"),
        (["parse", "--project", "p", "-o", "out"], "--output goes with FILE"),
        (["parse", SEED, "--parser", "none", "-o", "absent/out"], "there is no folder absent"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message):
    result = run(*arguments)
    assert result.exit_code != 0
    assert message in result.stderr
