"""Who is acting, and what they may do."""

from typing import Final

from annotation.names import clean_name
from annotation.workspace import Workspace
from db.access import people
from db.records import Person
from rncrf.errors import RncrfError

OPERATOR: Final = Person(0, "command line", "researcher")
"""Whoever runs a command or the worker. They hold the workspace's files, so they may do all."""


class NotAllowedError(RncrfError):
    """The person is signed out, or their role does not allow this."""


def person_named(workspace: Workspace, name: str) -> Person:
    """Return the person of this name, whatever its case, adding them if they are new."""
    name = clean_name(name, "Your name")
    with workspace.database.read() as connection:
        known = people.named(connection, name)
    if known:
        return known
    with workspace.database.write() as connection:
        return people.named(connection, name) or people.add(connection, name)


def has_accounts(workspace: Workspace) -> bool:
    with workspace.database.read() as connection:
        return people.any_account(connection)


def is_researcher(workspace: Workspace, actor: Person | None) -> bool:
    """Without accounts, everybody is. `None` is a visitor who has given no name."""
    return _role(workspace, actor) == "researcher"


def require_researcher(workspace: Workspace, actor: Person | None) -> None:
    if not is_researcher(workspace, actor):
        raise NotAllowedError("Only a researcher can do this.")


def require_annotator(workspace: Workspace, actor: Person | None) -> None:
    if _role(workspace, actor) is None:
        raise NotAllowedError("Sign in to do this.")


def everyone(workspace: Workspace, actor: Person | None) -> list[Person]:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        return people.listed(connection)


def _role(workspace: Workspace, actor: Person | None) -> str | None:
    if actor is OPERATOR:
        return actor.role
    # Read afresh, so that a change of role reaches a page that is already open.
    with workspace.database.read() as connection:
        if not people.any_account(connection):
            return "researcher"
        person = people.get(connection, actor.id) if actor else None
    return person.role if person and person.has_account and not person.disabled else None
