from dataclasses import replace

import pytest

from rncrf.text.labels import ASPECT, OPINION, check_labels
from rncrf.text.segmentation import sentence_extents, split_review
from tests.rncrf.formats.examples import labelled, random_sentences, terms


@pytest.mark.parametrize(
    "pieces",
    [
        ["Good food.", "\r\n", "Rude staff."],
        [" Great!!", "  ", "would go again?", " ", "yes. "],
        ["Dr. Lee paid $4.50 for a 12 oz. steak, e.g. No. 5 at St. Mark's."],
        ["Tea, cake, etc.", " ", "The rest was fine."],
        ['She said "never again!" and left... sadly.'],
        ['It was "fine."', " ", "We left. :)"],
        ["Pros:", "\n", "1. Light", "\n", "2. Cheap"],
        ["A line that was\nwrapped", "\n\n", "and a paragraph"],
        ["It broke.", "", "They sent amazon.com a new one."],
        ["很好吃。", "", "服务很慢！"],
    ],
)
def test_reviews_split_where_a_reader_would(pieces):
    text = "".join(pieces)
    assert [text[start:end] for start, end in sentence_extents(text)] == pieces[::2]


def test_sentences_keep_their_review_place_and_columns(read):
    sentences = read("a.csv", 'id,text,stars\n007,"Good food.\r\nRude staff.",2\n008, Fine ,4\n')
    assert [(s.id, s.review_id, s.position, s.text, s.columns["stars"]) for s in sentences] == [
        ("007:0", "007", 0, "Good food.", "2"),
        ("007:1", "007", 1, "Rude staff.", "2"),
        ("008", "008", 0, " Fine ", "4"),
    ]


def test_reviews_with_no_id_are_told_apart_across_files(read):
    first, second = read("a.txt", "Hot. Cheap.\n")
    other, _ = read("b.txt", "Cold. Dear.\n")
    assert (first.id, second.id) == (None, None)
    assert first.review_id == second.review_id != other.review_id


def test_splitting_can_be_turned_off(read):
    assert [s.text for s in read("a.txt", "Hot. Cheap.\r\n", split_reviews=False)] == [
        "Hot. Cheap."
    ]


def test_no_cut_falls_inside_a_span_or_a_link():
    spans = [("Yum! Burger", ASPECT), ("tea", ASPECT), ("Weak", OPINION)]
    review = labelled("A Yum! Burger meal. Then tea. Weak. Bye.", *spans, links=[("tea", "Weak")])
    sentences = list(split_review(review))
    assert [s.text for s in sentences] == ["A Yum! Burger meal.", "Then tea. Weak.", "Bye."]
    assert sentences[1].labels.links[0].aspect == (5, 8)


def test_splitting_loses_only_white_space():
    cuts = 0
    for review in random_sentences(9, 500):
        sentences = list(split_review(replace(review, tokens=())))
        assert "".join("".join(s.text for s in sentences).split()) == "".join(review.text.split())
        assert [term for s in sentences for term in terms(s)] == terms(review)
        assert sum(len(s.labels.links) for s in sentences) == len(review.labels.links)
        for sentence in sentences:
            check_labels(sentence.text, sentence.labels)
        cuts += len(sentences) - 1
    assert cuts > 100
