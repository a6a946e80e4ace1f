"""Being signed in. A session is a random token, of which the workspace keeps only a hash."""

import secrets
from hashlib import sha256
from typing import Final

from annotation.accounts.passwords import WrongPasswordError, authenticate, hash_password
from annotation.accounts.roles import NotAllowedError
from annotation.workspace import Workspace
from db.access import accounts
from db.records import Person
from rncrf.errors import RncrfError

SESSION_SECONDS: Final = 30 * 24 * 60 * 60


def new_token() -> str:
    return secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def sign_in(workspace: Workspace, name: str, password: str, address: str) -> str:
    """Return the token of a new session. `address` is the client's, for the limit on guesses."""
    person = authenticate(workspace, name, password, address)
    token, now = new_token(), workspace.clock()
    with workspace.database.write() as connection:
        accounts.open_session(connection, token_hash(token), person.id, now, now + SESSION_SECONDS)
    return token


def session_owner(workspace: Workspace, token: str) -> Person | None:
    with workspace.database.read() as connection:
        return accounts.session_owner(connection, token_hash(token), workspace.clock())


def sign_out(workspace: Workspace, token: str) -> None:
    with workspace.database.write() as connection:
        accounts.close_session(connection, token_hash(token))


def change_own_password(workspace: Workspace, token: str, current: str, new: str) -> None:
    """Change the password of whoever holds the session, and end their other sessions."""
    person = session_owner(workspace, token)
    if person is None:
        raise NotAllowedError("Sign in to do this.")
    try:
        authenticate(workspace, person.name, current, f"session of {person.id}")
    except WrongPasswordError as error:
        raise RncrfError("That is not your current password.") from error
    hashed = hash_password(new)
    with workspace.database.write() as connection:
        accounts.change_person(connection, person.id, password_hash=hashed)
        accounts.close_sessions(connection, person.id, sparing=token_hash(token))
