import pytest

from annotation.accounts.roles import NotAllowedError, person_named
from db.database import StorageError
from pages.widgets.labeller.delivery import deliver, owner_name
from rncrf.errors import RncrfError


@pytest.fixture
def ada(workspace):
    return person_named(workspace, "Ada")


def send(workspace, owner, person, failure=None):
    """Deliver three items, of which the second fails. Return the receipt and what was stored."""
    stored = []

    def store(_workspace, _person, item):
        if failure and item["uid"] == "b":
            raise failure
        stored.append(item["uid"])

    items = [{"uid": uid, "kind": "save"} for uid in "abc"]
    message = {"nonce": "1", "held": [], "owner": owner, "items": items}
    return deliver(workspace, person, message, {"save": store}), stored


@pytest.mark.parametrize("failure", [RncrfError("No such sentence."), KeyError("spans")])
def test_a_refused_item_is_reported_and_holds_up_no_other(workspace, ada, failure):
    receipt, stored = send(workspace, owner_name(workspace, ada), ada, failure)
    assert receipt["saved"] == stored == ["a", "c"]
    assert list(receipt["refused"]) == ["b"]


@pytest.mark.parametrize("failure", [StorageError("Disk full."), NotAllowedError("Sign in.")])
def test_nothing_overtakes_an_item_that_must_be_sent_again(workspace, ada, failure):
    receipt, stored = send(workspace, owner_name(workspace, ada), ada, failure)
    assert receipt["saved"] == stored == ["a"]
    assert (receipt["refused"], receipt["delay"]) == ({}, str(failure))


def test_work_is_saved_only_under_the_person_and_workspace_that_made_it(workspace, ada):
    hers = owner_name(workspace, ada)
    elsewhere = hers.replace(workspace.uid, "another")
    for owner, person in [(hers, person_named(workspace, "Bo")), (hers, None), (elsewhere, ada)]:
        receipt, stored = send(workspace, owner, person)
        assert receipt["saved"] == stored == []
        assert receipt["delay"]
