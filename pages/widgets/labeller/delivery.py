"""Stores what a browser's outbox sends, and says what became of each item."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from annotation.accounts.roles import NotAllowedError
from annotation.labelling import queue, saving
from annotation.labelling.flags import flag
from annotation.workspace import Workspace
from db.database import StorageError
from db.records import Person
from pages.widgets.labeller.cards import Json, read_submission
from rncrf.errors import RncrfError

Item = Mapping[str, Any]
Handler = Callable[[Workspace, Person, Item], object]

LABEL_HANDLERS: Mapping[str, Handler] = {
    "save": lambda workspace, person, item: saving.save(
        workspace, int(item["project"]), person, read_submission(item)
    ),
    "edit": lambda workspace, person, item: saving.save_edit(
        workspace, int(item["project"]), person, read_submission(item)
    ),
    "skip": lambda workspace, person, item: queue.skip(
        workspace, int(item["project"]), person, int(item["key"])
    ),
    "flag": lambda workspace, person, item: flag(
        workspace, int(item["project"]), person, int(item["key"]), item["comment"], item["uid"]
    ),
}


def owner_name(workspace: Workspace, person: Person) -> str:
    """Return the name under which a browser keeps this person's unsent work."""
    return f"{workspace.uid}:{person.id}"


def deliver(
    workspace: Workspace,
    person: Person | None,
    message: Mapping[str, Any],
    handlers: Mapping[str, Handler],
) -> Json:
    """Return a receipt. An item is "saved" only after its commit.

    A refused item waits for the person's decision. After a "delay" the browser sends the item
    again, and those behind it, so that a correction never overtakes what it corrects.
    """
    saved: list[str] = []
    refused: dict[str, str] = {}
    echo = {"nonce": message["nonce"], "held": message["held"]}
    receipt = {**echo, "saved": saved, "refused": refused, "delay": None}
    if person is None or message["owner"] != owner_name(workspace, person):
        return {**receipt, "delay": "Sign in again as the person who made these labels."}
    for item in message["items"]:
        try:
            handlers[item["kind"]](workspace, person, item)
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
    return receipt
