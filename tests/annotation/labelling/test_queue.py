import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR, person_named
from annotation.labelling import queue
from annotation.labelling.queue import LEASE_SECONDS, next_tasks
from annotation.labelling.saving import adjudicate, open_for_editing, save, save_edit
from annotation.projects.catalogue import change_settings, create_project, get_project, status
from db.labels import annotations
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION, Span
from tests.making import add, label_next, marked, stored, submission, unlabelled

WARM = Span(12, 16, OPINION)


def keys(workspace, project, person, count=99, keep=()):
    return [task.key for task in next_tasks(workspace, project.id, person, count, keep)]


def history(workspace, project, key):
    with workspace.database.read() as connection:
        return annotations.histories(connection, get_project(workspace, project.id), [key])[key]


def test_two_annotators_never_get_the_same_sentence(workspace, project, first, second):
    add(workspace, project, unlabelled(10))
    mine, theirs = keys(workspace, project, first, 6), keys(workspace, project, second, 6)
    assert (len(mine), len(theirs), len({*mine, *theirs})) == (6, 4, 10)
    assert keys(workspace, project, first, 6) == mine


def test_the_queue_can_finish_each_review_before_the_next(workspace, project, first):
    rows = [
        replace(row, review_id=f"r{n // 4}", position=n % 4) for n, row in enumerate(unlabelled(20))
    ]
    add(workspace, project, [*rows, *unlabelled(2, start=20)])
    change_settings(workspace, project.id, OPERATOR, whole_reviews=True)
    ids = {one.key: int(one.sentence.id) for one in stored(workspace, project)}
    order = [ids[label_next(workspace, project, first).key] for _ in ids]
    assert sorted(order) == list(range(22)) != order
    for start in range(0, 20, 4):
        assert order[order.index(start) :][:4] == list(range(start, start + 4))


def test_an_abandoned_sentence_comes_back(workspace, project, first, second, clock):
    add(workspace, project, unlabelled(1))
    held = keys(workspace, project, first)
    clock.now += LEASE_SECONDS - 1
    assert keys(workspace, project, second) == []
    clock.now += 2
    assert keys(workspace, project, second) == held


def test_a_sentence_saved_with_no_spans_is_not_offered_again(workspace, project, first, second):
    add(workspace, project, unlabelled(1))
    label_next(workspace, project, first)
    assert keys(workspace, project, first) == keys(workspace, project, second) == []
    assert stored(workspace, project)[0].sentence.labels.covers == BOTH


def test_a_skipped_sentence_goes_to_others_and_can_be_brought_back(workspace, project, first):
    add(workspace, project, unlabelled(1))
    (key,) = keys(workspace, project, first)
    queue.skip(workspace, project.id, first, key)
    assert keys(workspace, project, first) == []
    assert queue.standing(workspace, project.id, first).skipped == 1
    queue.bring_back_skipped(workspace, project.id, first)
    assert keys(workspace, project, first) == [key]


def test_the_sentence_on_screen_stays_first(workspace, project, first):
    add(workspace, project, unlabelled(10))
    last = keys(workspace, project, first)[-1]
    assert keys(workspace, project, first, 3, keep=[last])[0] == last


def test_unlabelled_test_sentences_take_one_place_in_ten(workspace, project, first):
    add(workspace, project, unlabelled(40))
    add(workspace, project, unlabelled(10, start=40), split="test")
    reasons = [task.reason for task in next_tasks(workspace, project.id, first, 30)]
    assert [reasons[n : n + 10].count("test") for n in (0, 10, 20)] == [1, 1, 1]


def test_a_task_shows_the_sentences_around_it(workspace, project, first):
    rows = [replace(row, review_id="r", position=n) for n, row in enumerate(unlabelled(5))]
    add(workspace, project, [*rows, replace(*unlabelled(1, 9), review_id="other", position=2)])
    task = open_for_editing(workspace, project.id, first, stored(workspace, project)[1].key)
    assert (task.before, task.after) == ((rows[0].text,), (rows[2].text, rows[3].text))


def test_a_label_sent_twice_is_saved_once(workspace, project, first):
    add(workspace, project, unlabelled(1))
    (task,) = next_tasks(workspace, project.id, first, 1)
    sent = submission(task, WARM, seconds=2.5)
    for _ in range(2):
        save(workspace, project.id, first, sent)
    (saved,) = history(workspace, project, task.key)
    assert (saved.author, saved.seconds, saved.reason) == ("first", 2.5, task.reason)


def test_given_aspects_become_the_annotators_only_when_edited(workspace, project, first):
    add(workspace, project, [marked("Good [fish] soup", [ASPECT])])
    task = label_next(workspace, project, first, Span(0, 4, OPINION))
    for markup in ("{Good} [fish soup]", "{Good} [fish] soup"):
        wanted = marked(markup).labels
        save(workspace, project.id, first, replace(submission(task), spans=wanted.spans))
        assert stored(workspace, project)[0].sentence.labels == wanted
    covers = [one.labels.covers for one in history(workspace, project, task.key)]
    assert covers == [{ASPECT}, {OPINION}, BOTH, BOTH]


def test_impossible_labels_are_refused(workspace, project, first):
    add(workspace, project, unlabelled(1))
    (task,) = next_tasks(workspace, project.id, first, 1)
    with pytest.raises(RncrfError, match="does not fit"):
        save(workspace, project.id, first, submission(task, Span(0, 999, ASPECT)))
    other = create_project(workspace, OPERATOR, "other")
    with pytest.raises(RncrfError, match="not in the project"):
        save(workspace, other.id, first, submission(task))
    assert history(workspace, project, task.key) == []


def test_shared_sentences_are_labelled_blind_by_as_many_as_asked(workspace, project, first, second):
    add(workspace, project, [marked("Table 1 had warm [bread].", [ASPECT])])
    change_settings(workspace, project.id, OPERATOR, overlap_share=1.0)
    assert label_next(workspace, project, first, WARM).blind
    assert keys(workspace, project, first) == []
    task = label_next(workspace, project, second)
    assert (task.blind, task.reason, task.sentence.labels.of(OPINION)) == (True, "agreement", ())
    assert keys(workspace, project, person_named(workspace, "third")) == []
    assert status(workspace, project.id).total.disputed == 1
    adjudicate(workspace, project.id, first, submission(task, WARM))
    assert status(workspace, project.id).total.disputed == 0


def test_a_researchers_correction_of_anothers_work_settles_it(workspace, project, first, second):
    add(workspace, project, unlabelled(1))
    key = label_next(workspace, project, first, WARM).key
    task = open_for_editing(workspace, project.id, second, key)
    assert task.sentence.labels.spans == (WARM,)
    save_edit(workspace, project.id, second, submission(task))
    labels = stored(workspace, project)[0].sentence.labels
    assert (labels.spans, labels.disputed) == ((), ())


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_events_gives_each_sentence_its_due(workspace, project, clock, seed):
    generator = random.Random(seed)
    add(workspace, project, unlabelled(25))
    change_settings(workspace, project.id, OPERATOR, overlap_share=0.4)
    people = [person_named(workspace, f"annotator {number}") for number in range(3)]
    while status(workspace, project.id).total.complete < 25 or any(
        keys(workspace, project, person) for person in people
    ):
        person = generator.choice(people)
        tasks = next_tasks(workspace, project.id, person, generator.randint(1, 6))
        for task in tasks[: generator.randint(0, 4)]:
            save(workspace, project.id, person, submission(task))
        clock.now += generator.choice([1, 1, LEASE_SECONDS + 1])
    for sentence in stored(workspace, project):
        authors = [one.author for one in history(workspace, project, sentence.key)]
        assert len(authors) == len(set(authors)) == (2 if sentence.overlap_lot < 400 else 1)


def test_ten_annotators_at_once_label_each_sentence_once(workspace, project):
    add(workspace, project, unlabelled(80))

    def work(number):
        person = person_named(workspace, f"annotator {number}")
        return [label_next(workspace, project, person).key for _ in range(8)]

    with ThreadPoolExecutor(10) as pool:
        done = Counter(key for found in pool.map(work, range(10)) for key in found)
    assert (len(done), max(done.values())) == (80, 1)
