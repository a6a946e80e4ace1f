"""Stores what a browser's outbox sends, and says what became of each item."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Final

from annotation.accounts.roles import NotAllowedError, is_researcher, require_annotator
from annotation.labelling import queue, saving
from annotation.labelling.flags import flag
from annotation.labelling.saving import Submission
from annotation.labelling.versions import OUTCOMES, Outcome
from annotation.projects.catalogue import get_project
from annotation.quality import adjudication, suspects
from annotation.workspace import Workspace
from db.engine.database import StorageError
from db.records import Person
from pages.labeller.cards import task_card
from pages.labeller.messages import Card, Item, Message, Receipt
from pages.labeller.submissions import read_submission
from rncrf.errors import RncrfError

Handler = Callable[[Workspace, Person, Item], Outcome | None]
Store = Callable[[Workspace, int, Person, Submission], Outcome]


def _store(store: Store, workspace: Workspace, person: Person, item: Item) -> Outcome:
    return store(workspace, int(item["project"]), person, read_submission(item))


def _save(workspace: Workspace, person: Person, item: Item) -> Outcome | None:
    outcome = _store(saving.save, workspace, person, item)
    # To hear of each disagreement as it happens would spoil blind labelling.
    return None if outcome == "disputed" and not item.get("follows") else outcome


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
    message: Message,
    handlers: Mapping[str, Handler] = HANDLERS,
) -> Receipt:
    """Return a receipt. An item is "saved" only after its commit.

    One that does not simply count gets a remark, and a refused one waits for the person's decision.
    After a "delay" the browser sends the item again, and those behind it, so that a correction
    never overtakes what it corrects.
    """
    receipt = Receipt(
        nonce=message["nonce"],
        held=message["held"],
        saved=[],
        refused={},
        remarks={},
        delay=None,
        reopened=None,
    )
    if person is None or message["owner"] != owner_name(workspace, person):
        return {**receipt, "delay": "Sign in again as the person who made these labels."}
    for item in message["items"]:
        uid = item["uid"]
        try:
            outcome = handlers[item["kind"]](workspace, person, item)
        except (StorageError, NotAllowedError) as error:
            return {**receipt, "delay": str(error)}
        except RncrfError as error:
            receipt["refused"][uid] = str(error)
        except Exception:
            # One bad item must not hold up the rest for ever.
            logging.getLogger(__name__).exception("An item from a browser could not be saved")
            receipt["refused"][uid] = "The server could not take this. Its log has the details."
        else:
            receipt["saved"].append(uid)
            if outcome and outcome != "counts":
                receipt["remarks"][uid] = _remark(workspace, person, item, outcome)
    if reopening := message.get("reopening"):
        project_id, key = map(int, reopening)
        receipt["reopened"] = key, _reopened(workspace, project_id, person, key)
    return receipt


def _remark(workspace: Workspace, person: Person, item: Item, outcome: Outcome) -> str:
    """The sentence may have left the screen, so a remark on newer work also shows that work."""
    task = None
    if outcome == "outdated":
        # In the queue, even a researcher sees only their own labels.
        look_at = saving.reopen if item["kind"] == "save" else saving.open_for_editing
        with suppress(RncrfError):
            task = look_at(workspace, int(item["project"]), person, int(item["key"]))
    if task is None:
        return OUTCOMES[outcome]
    text, labels = task.sentence.text, task.sentence.labels
    if labels.in_dispute:
        return f"{OUTCOMES[outcome]} It is in dispute."
    terms = [f"the {span.label.lower()} “{text[span.start : span.end]}”" for span in labels.spans]
    return f"{OUTCOMES[outcome]} It now has {', '.join(terms) or 'no terms'}."


def _reopened(workspace: Workspace, project_id: int, person: Person, key: int) -> Card | None:
    with suppress(RncrfError):
        if task := saving.reopen(workspace, project_id, person, key):
            return task_card(task, ("", ""), get_project(workspace, project_id).settings.parts)
    return None
