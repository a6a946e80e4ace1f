import re
from collections import Counter
from dataclasses import replace
from itertools import groupby

import pytest

from rncrf.active.ranking import ready_labels
from rncrf.datasets.sample import SAMPLE_DESCRIPTION, SAMPLE_FILES
from rncrf.formats.files.report import Report
from rncrf.formats.reading import read_sentences
from rncrf.text.labels import BOTH
from rncrf.text.sentences import text_identity
from tests.rncrf.parsers.guarantees import assert_sound, roots


@pytest.fixture(scope="module")
def parts():
    report = Report()
    parts = [list(read_sentences(path, report=report)) for path, _ in SAMPLE_FILES]
    assert report.messages() == []
    return parts


@pytest.fixture(scope="module")
def sentences(parts):
    return [sentence for part in parts for sentence in part]


def test_the_description_gives_the_true_counts_and_the_origin(parts, sentences):
    seed, unlabelled, test = map(len, parts)
    stated = [int(number) for number in re.findall(r"\d+", SAMPLE_DESCRIPTION)]
    assert stated == [len(sentences), seed, test, unlabelled]
    for credit in ("model-written", "model-labelled", "en_core_web_md"):
        assert credit in SAMPLE_DESCRIPTION


def test_the_seed_and_test_sets_are_fully_labelled_and_the_rest_not_at_all(parts):
    covers = [{sentence.labels.covers for sentence in part} for part in parts]
    assert covers == [{BOTH}, {frozenset()}, {BOTH}]
    assert [split for _, split in SAMPLE_FILES] == ["train", "train", "test"]


def test_the_seed_set_is_enough_for_suggestions_from_the_first_model(parts):
    assert ready_labels(parts[0]) == BOTH


def test_every_sentence_has_one_sound_tree(sentences):
    for sentence in sentences:
        assert_sound(sentence)
        assert sentence.has_tree
        assert roots(sentence) == 1


def test_the_trees_are_those_of_the_credited_parser(parts, spacy_parser):
    shipped = parts[0][:20]
    assert spacy_parser.parse([replace(each, tokens=()) for each in shipped]) == shipped


def test_reviews_are_whole_and_in_one_file_and_nothing_repeats(parts, sentences):
    reviews = [list(group) for part in parts for _, group in groupby(part, lambda s: s.review_id)]
    assert len({review[0].review_id for review in reviews}) == len(reviews)
    assert all([each.position for each in review] == [*range(len(review))] for review in reviews)
    assert max(Counter(text_identity(each.text) for each in sentences).values()) == 1
    assert len({sentence.id for sentence in sentences}) == len(sentences)


def test_no_run_of_words_comes_from_semeval(sentences, shared_data):
    def runs(sentence):
        words = re.findall(r"\w+", sentence.text.lower())
        return {tuple(words[start : start + 8]) for start in range(len(words) - 7)}

    ours = set().union(*map(runs, sentences))
    gold = [each for path in shared_data.glob("gold/res*.jsonl") for each in read_sentences(path)]
    assert gold
    assert not ours & set().union(*map(runs, gold))
