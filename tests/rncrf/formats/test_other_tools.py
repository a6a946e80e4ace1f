"""The exports of doccano, Label Studio and Prodigy."""

import json

import pytest

from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION, Link, Span
from tests.rncrf.formats.examples import jsonl, terms

TEXT = "😀 Great pizza"
RIGHT = (Span(2, 7, OPINION), Span(8, 13, ASPECT))


def region(id, start, end, text, label):
    return {
        "id": id,
        "type": "labels",
        "from_name": "label",
        "value": {"start": start, "end": end, "text": text, "labels": [label]},
    }


def task(*annotations, text=TEXT, **more):
    return json.dumps([{"id": 4, "data": {"text": text}, "annotations": list(annotations), **more}])


def answer(text, *spans, **more):
    marks = [
        {"start": start, "end": end, "label": label, "token_start": 0, "token_end": 0}
        for start, end, label in spans
    ]
    return {
        "text": text,
        "_input_hash": 1,
        "_view_id": "ner_manual",
        "spans": marks,
        "answer": "accept",
        **more,
    }


@pytest.mark.parametrize("shift", [0, 1], ids=["code points", "utf-16"])
@pytest.mark.parametrize("field", ["label", "labels", "entities"])
def test_doccano_offsets_land_on_the_words_however_they_were_counted(read, field, shift):
    spans = [[2 + shift, 7 + shift, "Opinion"], [8 + shift, 13 + shift, "Aspect"]]
    [sentence] = read("a.jsonl", jsonl({"id": 1, "text": TEXT, field: spans, "Comments": []}))
    assert (sentence.id, sentence.labels.spans, sentence.columns) == ("1", RIGHT, {})


def test_doccano_relations_become_links_and_stray_spaces_are_trimmed(read):
    entities = [
        {"id": 7, "label": "OPINION", "start_offset": 0, "end_offset": 4},
        {"id": 8, "label": "ASPECT", "start_offset": 4, "end_offset": 7},
    ]
    relations = [{"id": 1, "from_id": 7, "to_id": 8, "type": "POS"}]
    [sentence] = read(
        "a.jsonl", jsonl({"text": "Hot tea", "entities": entities, "relations": relations})
    )
    assert sentence.labels.links == (Link((4, 7), (0, 3), "positive"),)


def test_a_doccano_text_with_no_spans_is_unlabelled_unless_the_user_says_otherwise(read, report):
    content = jsonl({"text": "Hello", "label": []})
    assert not read("a.jsonl", content)[0].labels.covers
    assert "--covers" in report.messages()[0]
    assert read("a.jsonl", content, covers=("aspect", "opinion"))[0].labels.covers == BOTH


@pytest.mark.parametrize(
    ("start", "end"), [(19, 24), (20, 25), (18, 23)], ids=["code points", "utf-16", "one for cr lf"]
)
def test_label_studio_offsets_are_checked_against_the_marked_text(read, start, end):
    annotation = {"result": [region("a", start, end, "staff", "Aspect")]}
    _, second = read("a.json", task(annotation, text="Good staff😀.\r\nRude staff."))
    assert (second.id, second.text, second.labels.spans) == (
        "4:1",
        "Rude staff.",
        (Span(5, 10, ASPECT),),
    )


def test_label_studio_relations_and_per_region_choices_are_kept(read):
    result = [
        region("a", 2, 7, "Great", "Opinion"),
        region("b", 8, 13, "pizza", "Aspect"),
        {"id": "b", "type": "choices", "value": {"start": 8, "end": 13, "choices": ["Positive"]}},
        {"type": "relation", "from_id": "b", "to_id": "a", "direction": "right"},
    ]
    [sentence] = read("a.json", task({"result": result}))
    assert sentence.labels.spans == (RIGHT[0], Span(8, 13, ASPECT, "positive"))
    assert sentence.labels.links == (Link((8, 13), (2, 7), "positive"),)


def test_label_studio_skips_and_predictions_are_not_labels(read, report):
    result = [region("a", 2, 7, "Great", "Opinion")]
    [sentence] = read(
        "a.json", task({"result": result, "was_cancelled": True}, predictions=[{"result": result}])
    )
    assert not sentence.labels.covers
    assert len(report.messages()) == 2


def test_annotators_who_disagree_are_imported_one_at_a_time(read, outline_of):
    first = {"completed_by": 1, "result": [region("a", 2, 7, "Great", "Opinion")]}
    second = {"completed_by": {"id": 2, "email": "b@example.org"}, "result": []}
    content = task(first, second)
    assert outline_of("a.json", content).names.annotators == {"1", "b@example.org"}
    with pytest.raises(
        RncrfError, match=r'record 1: the annotators "1", "b@example.org".*--from-annotator'
    ):
        read("a.json", content)
    with pytest.raises(RncrfError, match='nothing is by "3"'):
        read("a.json", content, from_annotator="3")
    assert read("a.json", content, from_annotator="b@example.org")[0].labels.spans == ()
    assert read("a.json", task(first, first | {"completed_by": 2}))[0].labels.spans == RIGHT[:1]
    assert read("a.json", task(first | {"ground_truth": True}, second))[0].labels.spans == RIGHT[:1]


def test_label_studio_json_min_gives_each_task_once(read):
    row = {
        "id": 4,
        "text": TEXT,
        "shop": "A",
        "ner": [region("a", 8, 13, "pizza", "Aspect")["value"]],
        "lead_time": 1.5,
    }
    [sentence] = read(
        "a.json", json.dumps([row | {"annotator": n, "annotation_id": n} for n in (1, 2)])
    )
    assert (sentence.labels.spans, sentence.columns) == (RIGHT[1:], {"shop": "A"})


@pytest.mark.parametrize(
    "change", [{"answer": "reject"}, {"answer": "ignore"}, {"_view_id": "ner"}]
)
def test_only_accepted_manual_answers_in_prodigy_are_labels(read, report, change):
    first, second = read(
        "a.jsonl", jsonl(answer(TEXT, (8, 13, "ASPECT")), answer("Tea", (0, 3, "ASPECT"), **change))
    )
    assert (first.labels.spans, second.labels.covers) == (RIGHT[1:], set())
    assert sum("gave no labels: 1 (line 2)" in message for message in report.messages()) == 1


def test_one_persons_passes_in_prodigy_add_up(read):
    relation = {
        "head_span": {"start": 2, "end": 7},
        "child_span": {"start": 8, "end": 13},
        "label": "ABOUT",
    }
    rows = [
        answer(TEXT, (8, 13, "ASPECT"), meta={"shop": "A"}),
        answer("Hello"),
        answer(TEXT, (2, 7, "OPINION"), relations=[relation]),
    ]
    empty, both = read("a.jsonl", jsonl(*rows))
    assert (terms(empty), empty.labels.covers) == ([], BOTH)
    assert (both.labels.spans, both.labels.links, both.columns) == (
        RIGHT,
        (Link((8, 13), (2, 7)),),
        {"shop": "A"},
    )


def test_prodigy_sessions_are_annotators(read):
    content = jsonl(
        answer(TEXT, (8, 13, "ASPECT"), _annotator_id="set-a"), answer(TEXT, _annotator_id="set-b")
    )
    with pytest.raises(RncrfError, match="--from-annotator"):
        read("a.jsonl", content)
    assert read("a.jsonl", content, from_annotator="set-a")[0].labels.spans == RIGHT[1:]


def test_label_studio_csv_gives_the_spans_in_its_cells(read):
    spans = json.dumps([region("a", 9, 14, "pizza", "Aspect")["value"]]).replace('"', '""')
    content = (
        f'annotation_id,annotator,id,label,lead_time,text\n2,1,4,"{spans}",8.4,{TEXT}\n,,5,,,Tea\n'
    )
    first, second = read("a.csv", content)
    assert (first.id, first.labels.spans, first.columns) == ("4", RIGHT[1:], {})
    assert not second.labels.covers
