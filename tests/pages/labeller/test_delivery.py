import pytest

from annotation.accounts.management import add_account
from annotation.accounts.roles import OPERATOR, NotAllowedError, person_named
from annotation.labelling.queue import standing
from annotation.labelling.versions import OUTCOMES
from db.engine.database import StorageError
from pages.labeller.delivery import deliver, owner_name
from rncrf.errors import RncrfError
from rncrf.text.labels import PARTS, Link, Quad
from scripts import write_message_types
from tests.annotation.crew import PASSWORD
from tests.making import add, stored, unlabelled


@pytest.fixture
def ada(workspace):
    return person_named(workspace, "Ada")


def send(workspace, owner, person, failure=None):
    """Deliver three items, of which the second fails. Return the receipt and what was stored."""
    kept = []

    def store(_workspace, _person, item):
        if failure and item["uid"] == "b":
            raise failure
        kept.append(item["uid"])

    items = [{"uid": uid, "kind": "save"} for uid in "abc"]
    message = {"nonce": "1", "held": [], "owner": owner, "items": items}
    return deliver(workspace, person, message, {"save": store}), kept


@pytest.mark.parametrize("failure", [RncrfError("No such sentence."), KeyError("spans")])
def test_a_refused_item_is_reported_and_holds_up_no_other(workspace, ada, failure):
    receipt, kept = send(workspace, owner_name(workspace, ada), ada, failure)
    assert receipt["saved"] == kept == ["a", "c"]
    assert list(receipt["refused"]) == ["b"]


@pytest.mark.parametrize("failure", [StorageError("Disk full."), NotAllowedError("Sign in.")])
def test_nothing_overtakes_an_item_that_must_be_sent_again(workspace, ada, failure):
    receipt, kept = send(workspace, owner_name(workspace, ada), ada, failure)
    assert receipt["saved"] == kept == ["a"]
    assert (receipt["refused"], receipt["delay"]) == ({}, str(failure))


def test_work_is_saved_only_under_the_person_and_workspace_that_made_it(workspace, ada):
    hers = owner_name(workspace, ada)
    elsewhere = hers.replace(workspace.uid, "another")
    for owner, person in [(hers, person_named(workspace, "Bo")), (hers, None), (elsewhere, ada)]:
        receipt, kept = send(workspace, owner, person)
        assert receipt["saved"] == kept == []
        assert receipt["delay"]


@pytest.fixture
def item(workspace, project):
    """A label for "Table 0 had warm bread.", as the first release put it in an outbox."""
    add(workspace, project, unlabelled(1))
    (one,) = stored(workspace, project)
    return {
        "kind": "save",
        "uid": "first",
        "project": project.id,
        "key": one.key,
        "text": one.sentence.text,
        "spans": [
            {"start": 12, "end": 16, "label": "OPINION", "polarity": "positive"},
            {"start": 17, "end": 22, "label": "ASPECT", "polarity": None},
        ],
        "links": [{"aspect": [17, 22], "opinion": [12, 16], "polarity": None}],
        "seconds": 1.5,
        "shown": {"given": [], "covers": [], "offered": [], "reason": "random", "model": None},
    }


def post(workspace, person, *items, **more):
    message = {"nonce": "1", "held": [], "owner": owner_name(workspace, person), "items": items}
    return deliver(workspace, person, message | more)


def test_an_item_of_the_first_release_is_saved_whole(workspace, project, ada, item):
    assert post(workspace, ada, item)["saved"] == ["first"]
    (one,) = stored(workspace, project)
    assert one.sentence.labels.links == (Link((17, 22), (12, 16), "positive"),)


def test_an_item_of_the_second_release_is_saved_whole(workspace, project, ada, item):
    quad = {"aspect": [17, 22], "opinion": [12, 16], "category": "FOOD", "polarity": "neutral"}
    del item["links"]
    item |= {"quads": [quad], "asks": list(PARTS), "quadsCorrected": False, "isCorrection": False}
    item["shown"] |= {"source": None}
    assert post(workspace, ada, item)["saved"] == ["first"]
    (one,) = stored(workspace, project)
    assert one.sentence.labels.quads == (Quad((17, 22), (12, 16), "FOOD", "neutral"),)


def test_a_correction_from_back_revives_nothing_and_shows_what_came_since(
    workspace, project, ada, item
):
    warm, bread = ({**span, "polarity": None} for span in item["spans"])
    table = {"start": 0, "end": 5, "label": "ASPECT", "polarity": None}

    def saving(uid, spans, start=(), **more):
        shown = item["shown"] | {"seen": [0, 0], "start": {"spans": start, "quads": []}}
        return item | {"uid": uid, "spans": spans, "quads": [], "asks": [], "shown": shown, **more}

    post(workspace, ada, saving("label", [warm, bread]))
    post(workspace, ada, item | {"uid": "edit", "kind": "edit", "spans": [bread], "links": []})
    back = saving("back", [table, warm, bread], [warm, bread], follows=["label"])
    receipt = post(workspace, ada, back, reopening=[project.id, item["key"]])
    assert receipt["remarks"]["back"].endswith("has the aspect “Table”, the aspect “bread”.")
    key, card = receipt["reopened"]
    assert (key, card["shown"]["start"]["spans"]) == (item["key"], [table, bread])


def test_the_browsers_types_are_the_servers():
    written = write_message_types.TARGET.read_text(encoding="utf-8")
    assert written == write_message_types.declarations(), "python -m scripts.write_message_types"


@pytest.mark.parametrize("kind", ["save", "edit", "settle", "keep", "fix", "flag"])
def test_nothing_lands_on_another_text(workspace, ada, item, kind):
    stale = item | {"kind": kind, "comment": "Odd", "text": "Table 9 had cold pasta."}
    assert "no longer in the project" in post(workspace, ada, stale)["refused"]["first"]


def test_a_skip_passes_over_no_other_text(workspace, project, ada, item):
    for text, skipped in (("Table 9 had cold pasta.", 0), (item["text"], 1)):
        post(workspace, ada, item | {"kind": "skip", "text": text})
        assert standing(workspace, project.id, ada).skipped == skipped


def test_a_correction_but_no_blind_label_is_told_of_its_dispute(workspace, ada, item):
    bo, empty = person_named(workspace, "Bo"), {"spans": [], "links": []}
    post(workspace, ada, item)
    assert post(workspace, bo, item | empty | {"uid": "blind"})["remarks"] == {}
    correction = item | {"uid": "again", "spans": item["spans"][:1], "links": []}
    receipt = post(workspace, bo, correction | {"follows": ["blind"]})
    assert receipt["remarks"] == {"again": OUTCOMES["disputed"]}


def test_a_former_researchers_settlement_holds_up_none_of_their_labels(workspace, item):
    add_account(workspace, OPERATOR, "boss", PASSWORD)
    annotator = add_account(workspace, OPERATOR, "Bo", PASSWORD)
    receipt = post(workspace, annotator, item | {"kind": "settle", "uid": "ruling"}, item)
    assert (list(receipt["refused"]), receipt["saved"]) == (["ruling"], ["first"])
