"""Stores what a browser's outbox sends, and says what became of each item."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Final

from annotation.accounts.roles import NotAllowedError, is_researcher, require_annotator
from annotation.labelling import queue, saving
from annotation.labelling.flags import flag
from annotation.labelling.saving import OUTCOMES, Outcome, Submission
from annotation.quality import adjudication, suspects
from annotation.workspace import Workspace
from db.engine.database import StorageError
from db.records import Person
from pages.labeller.cards import Json
from pages.labeller.submissions import Item, read_submission
from rncrf.errors import RncrfError

Handler = Callable[[Workspace, Person, Item], Outcome | None]
Store = Callable[[Workspace, int, Person, Submission], Outcome]


def _store(store: Store, workspace: Workspace, person: Person, item: Item) -> Outcome:
    return store(workspace, int(item["project"]), person, read_submission(item))


def _save(workspace: Workspace, person: Person, item: Item) -> Outcome | None:
    outcome = _store(saving.save, workspace, person, item)
    # To hear of each disagreement as it happens would spoil blind labelling.
    return None if outcome == "disputed" and not item.get("isCorrection") else outcome


def _decide(store: Store, workspace: Workspace, person: Person, item: Item) -> Outcome:
    """Refuse a former researcher's decision, as waiting would hold up their labels for ever."""
    require_annotator(workspace, person)
    if not is_researcher(workspace, person):
        raise RncrfError("Only a researcher can settle or review a sentence.")
    return _store(store, workspace, person, item)


def _skip(workspace: Workspace, person: Person, item: Item) -> None:
    queue.skip(workspace, int(item["project"]), person, int(item["key"]), item.get("text"))


def _flag(workspace: Workspace, person: Person, item: Item) -> None:
    project_id, key = int(item["project"]), int(item["key"])
    flag(workspace, project_id, person, key, item["comment"], item["uid"], item.get("text"))


HANDLERS: Final[Mapping[str, Handler]] = {
    "save": _save,
    "edit": partial(_store, saving.save_edit),
    "settle": partial(_decide, adjudication.settle),
    "keep": partial(_decide, suspects.decide),
    "fix": partial(_decide, suspects.decide),
    "skip": _skip,
    "flag": _flag,
}


def owner_name(workspace: Workspace, person: Person) -> str:
    """Return the name under which a browser keeps this person's unsent work."""
    return f"{workspace.uid}:{person.id}"


def deliver(
    workspace: Workspace,
    person: Person | None,
    message: Mapping[str, Any],
    handlers: Mapping[str, Handler] = HANDLERS,
) -> Json:
    """Return a receipt. An item is "saved" only after its commit.

    One that does not simply count gets a remark, and a refused one waits for the person's decision.
    After a "delay" the browser sends the item again, and those behind it, so that a correction
    never overtakes what it corrects.
    """
    saved: list[str] = []
    refused: dict[str, str] = {}
    remarks: dict[str, str] = {}
    echo = {"nonce": message["nonce"], "held": message["held"]}
    receipt = {**echo, "saved": saved, "refused": refused, "remarks": remarks, "delay": None}
    if person is None or message["owner"] != owner_name(workspace, person):
        return {**receipt, "delay": "Sign in again as the person who made these labels."}
    for item in message["items"]:
        try:
            outcome = handlers[item["kind"]](workspace, person, item)
        except (StorageError, NotAllowedError) as error:
            return {**receipt, "delay": str(error)}
        except RncrfError as error:
            refused[item["uid"]] = str(error)
        except Exception:
            # One bad item must not hold up the rest for ever.
            logging.getLogger(__name__).exception("An item from a browser could not be saved")
            refused[item["uid"]] = "The server could not take this. Its log has the details."
        else:
            saved.append(item["uid"])
            if outcome and outcome != "counts":
                remarks[item["uid"]] = OUTCOMES[outcome]
    return receipt
