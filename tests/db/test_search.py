from itertools import count, product, takewhile

import pytest

from annotation.accounts.roles import OPERATOR, person_named
from annotation.labelling.browsing import Wanted, browse
from annotation.projects.catalogue import create_project
from db.texts import search
from rncrf.text.labels import ASPECT, BOTH
from tests.making import add, marked, stored


@pytest.fixture(autouse=True, params=[(999, 999), (0, 999), (0, 0)])
def each_way_of_searching(request, monkeypatch):
    monkeypatch.setattr(search, "LOOKED_UP", request.param[0])
    monkeypatch.setattr(search, "LISTED", request.param[1])


def found(workspace, project, **wanted):
    """Turn every page."""
    pages = (browse(workspace, project.id, OPERATOR, Wanted(**wanted), page) for page in count())
    shown = takewhile(bool, (page.sentences for page in pages))
    return [one.sentence.text for page in shown for one in page]


def test_search_takes_any_words_as_words(workspace, project):
    texts = ["I don't like waiters.", "The waiter AND the cook.", "Cook the café's rice: $5 *"]
    add(workspace, project, [marked(text) for text in texts])
    assert found(workspace, project, words="don't") == texts[:1]
    assert found(workspace, project, words="WAITER") == texts[:2]
    assert found(workspace, project, words="cook AND") == texts[1:2]
    assert found(workspace, project, words='"the cook') == texts[1:2]
    assert found(workspace, project, words="cafe $5") == texts[2:]
    for words in ('"', '""', "*", "a\0b", "text:x", "'); DROP TABLE sentences; --", 'a"b" "c'):
        assert found(workspace, project, words=words) == []


def test_search_finds_a_word_by_every_start_of_it(workspace, project):
    words = "delicious", "amazing", "reservations", "everything", "friendly", "Cafés", "using"
    add(workspace, project, [marked(f"So {word}.") for word in (*words, "waiter", "was")])
    for word in words:
        for length in range(2, len(word) + 1):
            assert found(workspace, project, words=word[:length]) == [f"So {word}."], word[:length]
    assert found(workspace, project, words="was") == ["So was."]
    assert found(workspace, project, words="waiters so") == ["So waiter."]
    assert found(workspace, project, words='"wait"') == []


def test_words_filters_and_pages_find_what_a_plain_loop_finds(workspace, project):
    person, other = person_named(workspace, "first"), create_project(workspace, OPERATOR, "other")
    states = {"unlabelled": set(), "partly labelled": {ASPECT}, "labelled": BOTH}
    for batch, (split, annotator) in enumerate(product(("train", "test"), (None, person))):
        kinds = product(range(4), ("bread", "soup"), states.values())
        rows = [
            marked(f"Warm {dish} {batch}", covers, id=f"{batch} {n} {len(covers)}")
            for n, dish, covers in kinds
        ]
        add(workspace, project, rows, split=split, annotator=annotator)
        add(workspace, other, rows, split=split, annotator=annotator)
    every = stored(workspace, project)
    every.sort(key=lambda one: -one.key if one.annotators else one.key)
    for words, split, state, person_id in product(
        ("", "bread"), (None, "test"), (None, *states, "disputed", "flagged"), (None, person.id)
    ):
        expected = [
            one.sentence.text
            for one in every
            if words in one.sentence.text
            and split in (None, one.split)
            and (state is None or one.sentence.labels.covers == states.get(state))
            and (person_id is None or one.annotators)
        ]
        wanted = {"words": words, "split": split, "state": state, "person_id": person_id}
        assert found(workspace, project, **wanted) == expected
