"""Labelled sets that count, name or slip in ways of their own."""

import json

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.rows.slips import BROKEN_LABELS
from rncrf.text.labels import ASPECT, OPINION, Quad

TEXT = "The jam was runny, yet the steak jam was rich."
WORDS = ["The", "jam", "was", "runny", ",", "yet", "the", "steak", "jam", "was", "rich", "."]
JAM, RICH = (33, 36), (41, 45)


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


ANNOABSA = {
    "aspect_term": "jam",
    "aspect_category": "food",
    "sentiment_polarity": "positive",
    "opinion_term": "rich",
    "at_start": 33,
    "at_end": 35,
    "ot_start": 41,
    "ot_end": 44,
}
IMPLICIT = {**ANNOABSA, "aspect_term": "NULL", "at_start": None, "at_end": None}


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_annoabsa_keeps_its_offsets_its_polarities_and_its_unopened_texts(read, report, name):
    labels = [ANNOABSA, IMPLICIT]
    records = [{"text": TEXT, "label": labels}, {"text": "Hm.", "label": []}, {"text": "Oh."}]
    cell = json.dumps(labels).replace('"', '""')
    table = f'text,label\n"{TEXT}","{cell}"\nHm.,[]\nOh.,\n'
    found = read(name, table if name == "a.csv" else json.dumps(records))
    assert set(found[0].labels.quads) == {
        Quad(end, RICH, "food", "positive") for end in (JAM, None)
    }
    assert [len(s.labels.covers) for s in found] == [2, 2, 0]
    assert report.messages() == []


@pytest.mark.parametrize(
    "labels",
    [
        {"span": "jam", "label": "positive", "ordinal": 1},
        {"aspect": "jam", "ordinal": 1},
        {"aspects": [{"term": "jam", "occurrence": 1}]},
        {"targets": [{"text": "jam", "location": {"begin": 33, "end": 36}}]},
        {"targets": [{"text": "jam", "offsets": [33, 36]}]},
        {"words": WORDS, "aspects": [{"term": "jam", "from": 8, "to": 9}]},
        {"words": WORDS, "aspects": [{"term": "jam", "from": 8, "to": 8}]},
        {"words": WORDS, "opinions": [{"aspect_term": {"start": 8, "end": 9, "term": "jam"}}]},
    ],
)
def test_a_set_can_say_which_occurrence_it_means(read, report, labels):
    [sentence] = read("a.jsonl", lines({"text": TEXT, **labels}))
    assert (sentence.text, [span.extent for span in sentence.labels.spans]) == (TEXT, [JAM])
    assert report.messages() == []


@pytest.mark.parametrize("ordinal", [0, 1])
def test_an_ordinal_may_count_parts_of_words_too(read, ordinal):
    [sentence] = read("a.csv", f"text,span,ordinal\nSteak and tea,tea,{ordinal}\n")
    assert [span.extent for span in sentence.labels.spans] == [(10, 13)]


@pytest.mark.parametrize("nothing", ["N/A", "none", "-", "NaN"])
@pytest.mark.parametrize("with_offsets", [False, True])
def test_a_row_with_no_term_is_a_sentence_with_none(read, report, nothing, with_offsets):
    rows = [["text", "aspect", "polarity", "from", "to"], ["Rich jam", "jam", "pos", "5", "8"]]
    rows += [[f"Day {day}", *[nothing] * 4] for day in range(3)]
    found = read("a.csv", "\n".join(",".join(row[: 5 if with_offsets else 3]) for row in rows))
    assert [(len(s.labels.quads), s.labels.covers) for s in found] == [
        (count, {ASPECT}) for count in (1, 0, 0, 0)
    ]
    assert report.messages() == []


@pytest.mark.parametrize("labels", ["[([1], [0], 'POS')]", "[['jam', 'food', 'positive', 'Rich']]"])
def test_a_further_field_is_a_column(read, labels):
    [sentence] = read("a.txt", f"Rich jam####{labels}####Pantry\n")
    assert (sentence.text, sentence.columns) == ("Rich jam", {"field 3": "Pantry"})
    assert [quad.ends for quad in sentence.labels.quads] == [((5, 8), (0, 4))]


def test_the_first_version_of_aste_gives_its_triplets(read):
    targets = "Rich=O plum=T-POS jam=T-POS ,=O dry=O rye=TT-NEG"
    opinions = "Rich=S plum=O jam=O ,=O dry=SS rye=O"
    [sentence] = read("a.txt", f"Rich plum jam , dry rye####{targets}####{opinions}\n")
    assert sentence.labels.quads == (
        Quad((5, 13), (0, 4), None, "positive"),
        Quad((20, 23), (16, 19), None, "negative"),
    )


def with_categories(**more):
    item = {"sentiment": "Positive", **more}
    names = ("price", "jam", "opening-hours")
    return lines(*({"text": "Rich jam", "id": n, "labels": [item | {"aspect": n}]} for n in names))


def test_categories_in_a_field_called_aspect_are_no_terms(read):
    found = read("a.jsonl", with_categories())
    assert [s.labels.covers for s in found] == [set()] * 3
    assert found[1].columns == {"categories": "jam=positive"}
    named = read("a.jsonl", with_categories(), fields={"aspect": "aspect"})
    assert [len(s.labels.spans) for s in named] == [0, 1, 0]


def test_such_categories_go_with_the_terms_beside_them(read):
    first, *_ = read("a.jsonl", with_categories(opinion="Rich"))
    assert (first.labels.covers, first.labels.categories) == ({OPINION}, {"price"})
    first, *_ = read("a.jsonl", with_categories(target="jam"))
    assert first.labels.quads == (Quad((5, 8), None, "price", "positive"),)
    [row] = read("a.csv", "text,aspect,target\nRich jam,price,jam\n")
    assert row.labels.quads == (Quad((5, 8), None, "price"),)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.txt", "Rich jam####[([1], [0], 'POS')]\n", "Dry rye####[([7], [0], 'NEG')]\n"),
        ("a.tsv", "Rich jam\t1,2 FOOD 2 0,1\n", "Dry rye\t7,8 FOOD 0 0,1\n"),
        (
            "a.jsonl",
            lines({"tokens": ["Rich", "jam"], "tags": ["O", "B-ASPECT"]}),
            lines({"tokens": ["Dry", "rye"], "tags": ["O", "O", "B-ASPECT"]}),
        ),
    ],
)
def test_one_slip_in_a_hundred_rows_is_left_unlabelled_and_more_refuse(
    read, report, name, good, bad
):
    found = read(name, good * 50 + bad + good * 50)
    assert [s.text for s in found if not s.labels.covers] == ["Dry rye"]
    assert report.counts[BROKEN_LABELS] == 1
    with pytest.raises(RncrfError, match="line 51"):
        read(name, good * 50 + bad * 2 + good * 50)


def test_one_misspelt_term_does_not_refuse_even_a_small_set(read, report):
    good, bad = (
        {"text": "Rich jam", "aspects": [{"term": term, "from": 5, "to": 8}]}
        for term in ("jam", "ham")
    )
    assert [len(s.labels.spans) for s in read("a.jsonl", lines(good, bad))] == [1, 0]
    assert '"ham"' in report.messages()[0]
