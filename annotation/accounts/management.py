"""Making and managing accounts."""

from dataclasses import dataclass, replace
from typing import Final, get_args

from annotation.accounts.passwords import hash_password, lift_limits
from annotation.accounts.roles import NotAllowedError, require_researcher
from annotation.accounts.sessions import new_token, token_hash
from annotation.names import clean_name
from annotation.workspace import Workspace
from db.access import accounts, people
from db.engine.database import Connection
from db.labels import team
from db.records import Person, Role
from rncrf.errors import RncrfError

ROLES: Final[tuple[Role, ...]] = get_args(Role)
SETUP_LINK_HOURS: Final = 24


@dataclass(frozen=True, slots=True)
class Member:
    person: Person
    sentences: int
    """How many they labelled, in all projects."""
    sessions: int

    @property
    def standing(self) -> str:
        if not self.person.has_account:
            return "no account"
        return "disabled" if self.person.disabled else self.person.role


def members(workspace: Workspace, actor: Person | None) -> list[Member]:
    """Return the accounts, and the plain names that have labels."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        labelled = team.sentences_by_person(connection)
        sessions = accounts.count_sessions(connection, workspace.clock())
        return [
            Member(person, labelled.get(person.id, 0), sessions.get(person.id, 0))
            for person in people.listed(connection)
            if person.has_account or person.id in labelled
        ]


def add_account(
    workspace: Workspace, actor: Person | None, name: str, password: str, role: Role | None = None
) -> Person:
    """Make an account, which takes over any labels made under the same name.

    Unless told, the first is a researcher and the others are annotators.
    """
    require_researcher(workspace, actor)
    name, hashed = clean_name(name, "The name"), hash_password(password)
    with workspace.database.write() as connection:
        return _add(connection, name, hashed, role)


def issue_setup_token(workspace: Workspace, actor: Person | None) -> str:
    """Return a secret that makes the first account, once. Earlier ones stop working."""
    require_researcher(workspace, actor)
    token, expiry = new_token(), workspace.clock() + SETUP_LINK_HOURS * 60 * 60
    with workspace.database.write() as connection:
        if people.any_account(connection):
            raise RncrfError("This workspace already has its first account.")
        accounts.replace_setup_link(connection, token_hash(token), expiry)
    return token


def setup_token_is_valid(workspace: Workspace, token: str) -> bool:
    with workspace.database.read() as connection:
        return accounts.has_setup_link(connection, token_hash(token), workspace.clock())


def add_first_account(workspace: Workspace, token: str, name: str, password: str) -> Person:
    spent = NotAllowedError("This link has been used, or has expired.")
    if not setup_token_is_valid(workspace, token):
        raise spent
    name, hashed = clean_name(name, "The name"), hash_password(password)
    with workspace.database.write() as connection:
        if people.any_account(connection):
            raise spent
        return _add(connection, name, hashed, "researcher")


def set_password(workspace: Workspace, actor: Person | None, name: str, password: str) -> None:
    """Replace a password, which also ends the sessions and lifts a lock-out."""
    require_researcher(workspace, actor)
    hashed = hash_password(password)
    with workspace.database.write() as connection:
        person = account_named(connection, name)
        accounts.change_person(connection, person.id, password_hash=hashed)
        accounts.close_sessions(connection, person.id)
        lift_limits(connection, person.name)


def set_role(workspace: Workspace, actor: Person | None, name: str, role: Role) -> None:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        accounts.change_person(connection, account_named(connection, name).id, role=role)
        _require_a_researcher_left(connection)


def set_disabled(workspace: Workspace, actor: Person | None, name: str, disabled: bool) -> None:
    """Shut someone out, or let them back in. Their labels stay."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        person = account_named(connection, name)
        accounts.change_person(connection, person.id, disabled=disabled)
        if disabled:
            accounts.close_sessions(connection, person.id)
        _require_a_researcher_left(connection)


def sign_out_everywhere(workspace: Workspace, actor: Person | None, name: str) -> None:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        accounts.close_sessions(connection, account_named(connection, name).id)


def known_person(connection: Connection, name: str) -> Person:
    person = people.named(connection, clean_name(name, "The name"))
    if person is None:
        raise RncrfError(f'Nobody is called "{name}". `rncrf user list` shows the names.')
    return person


def account_named(connection: Connection, name: str) -> Person:
    person = known_person(connection, name)
    if not person.has_account:
        raise RncrfError(f'"{person.name}" has no account. `rncrf user add` makes one.')
    return person


def _add(connection: Connection, name: str, hashed: str, role: Role | None) -> Person:
    role = role or ("annotator" if people.any_account(connection) else "researcher")
    person = people.named(connection, name) or people.add(connection, name)
    if person.has_account:
        raise RncrfError(f'"{person.name}" already has an account. Choose another name.')
    accounts.change_person(connection, person.id, password_hash=hashed, role=role)
    accounts.remove_setup_links(connection)
    _require_a_researcher_left(connection)
    return replace(person, role=role, has_account=True)


def _require_a_researcher_left(connection: Connection) -> None:
    if not accounts.any_active_researcher(connection):
        raise RncrfError("That would leave no researcher who can sign in. Appoint one first.")
