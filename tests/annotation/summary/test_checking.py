"""People call every battery bad that the starter reads as praised, and the shares follow."""

import json
from dataclasses import replace

from annotation.accounts.roles import OPERATOR
from annotation.auditing.drawing import run_draw
from annotation.labelling import queue
from annotation.projects.catalogue import change_settings
from annotation.summary import checking, figures, provenance
from annotation.summary.freshness import what_is_behind
from rncrf.system.progress import silent
from rncrf.text.labels import Labels
from rncrf.text.sentences import Sentence
from tests.annotation.summary.conftest import PARTS, quad, save
from tests.making import stored
from tests.rncrf.streaming.conftest import run

TEXTS = [f"The battery is great on day {day}." for day in range(160)]


def sarcastic(text):
    return quad(text, "battery", "great", "negative")


def test_an_audit_corrects_the_shares_once_it_is_finished_and_while_it_stands(shop, first):
    assert not shop.update(*TEXTS).facts.can_be_audited
    change_settings(*shop.place, OPERATOR, start_from="starter")
    found = shop.update()
    assert found.facts.can_be_audited
    assert "unchecked reading" in provenance.trust(found)
    run_draw(shop.workspace, checking.request_check(*shop.place, OPERATOR), silent)
    *tasks, last = queue.next_tasks(*shop.place, first, 50)
    assert len(shop.read().withheld) == 50
    for task in tasks:
        save(shop, first, task.key, sarcastic(task.sentence.text))
    found = shop.update()
    assert (found.check, checking.under_way(shop.workspace, found.project)) == (None, (49, 50))

    save(shop, first, last.key, sarcastic(last.sentence.text))
    assert "not yet corrected" in what_is_behind(shop.read())[0]
    result = run("summary", *shop.options, "--json")
    (row,) = json.loads(result.stdout)
    assert (row["negative"], row["positive"], row["corrected"]["share"]) == (50, 110, 1)
    assert 0.85 < row["corrected"]["low"] < 1
    assert "corrected by an audit of 50 sentences" in result.stderr

    shop.add("The screen is awful.")
    assert shop.read().check is None


def test_test_sentences_drawn_by_lot_correct_the_shares(shop, first):
    shop.add(*TEXTS, test_share=0.3)
    for one in stored(shop.workspace, shop.project):
        if one.split == "test":
            save(shop, first, one.key, sarcastic(one.sentence.text))
    found = shop.update()
    assert "random test sentences" in provenance.trust(found)
    assert figures.overall(found).share == 1 > figures.overall(replace(found, check=None)).high
    assert shop.update(*(text.replace("day", "night") for text in TEXTS)).check is None


def test_a_test_file_is_no_sample_of_the_reviews(shop):
    labels = (Labels.from_quads([sarcastic(text)], parts=PARTS) for text in TEXTS)
    shop.add(*map(lambda text, one: Sentence(text, labels=one), TEXTS[:40], labels), split="test")
    assert provenance.is_unchecked(shop.update(*TEXTS[40:]))
