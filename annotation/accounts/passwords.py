"""Argon2 passwords, and a limit on guesses."""

import threading
from hashlib import sha256
from typing import Final

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from annotation.workspace import Workspace
from db.access import accounts, people
from db.engine.database import Connection
from db.records import Person
from rncrf.errors import RncrfError

SHORTEST_PASSWORD: Final = 10
LONGEST_PASSWORD: Final = 1000
WINDOW_MINUTES: Final = 15
# The narrow limit comes first, so that one stranger's guesses do not lock the owner out.
FAILURES_PER_NAME_AND_ADDRESS: Final = 5
FAILURES_PER_ADDRESS: Final = 30
FAILURES_PER_NAME: Final = 50

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a crowd of requests must not all compute one at once.
_hashing = threading.Semaphore(2)


class WrongPasswordError(RncrfError):
    def __init__(self) -> None:
        super().__init__("That name and password do not match an account.")


class TooManyAttemptsError(RncrfError):
    def __init__(self) -> None:
        super().__init__(f"Too many failed attempts. Try again in {WINDOW_MINUTES} minutes.")


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise RncrfError(
            f"A password needs from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters."
        )
    with _hashing:
        return _hasher.hash(password)


def authenticate(workspace: Workspace, name: str, password: str, address: str) -> Person:
    """Return whose password this is. An unknown name takes as long, and fails alike."""
    name = " ".join(name.split())
    who = _subject(name)
    limits = {
        f"{who} from {address}.": FAILURES_PER_NAME_AND_ADDRESS,
        f"address {address}": FAILURES_PER_ADDRESS,
        who: FAILURES_PER_NAME,
    }
    # An attempt counts as failed until it succeeds, so parallel guesses are counted too.
    with workspace.database.write() as connection:
        now = workspace.clock()
        accounts.forget_failures_before(connection, now - 60 * WINDOW_MINUTES)
        if any(accounts.count_failures(connection, key) >= most for key, most in limits.items()):
            raise TooManyAttemptsError
        attempt = accounts.add_failures(connection, limits, now)
        person = people.named(connection, name)
        stored = accounts.password_hash(connection, person.id) if person else None

    if not _matches(stored, password) or person is None or person.disabled:
        raise WrongPasswordError
    with workspace.database.write() as connection:
        accounts.withdraw_failures(connection, attempt)
        accounts.forget_failures_of(connection, f"{who} from {address}.")
    return person


def lift_limits(connection: Connection, name: str) -> None:
    accounts.forget_failures_of(connection, _subject(name))


def _subject(name: str) -> str:
    # Hashed, since people do type their password into the name field.
    return sha256(people.folded(name).encode()).hexdigest()


def _matches(stored: str | None, password: str) -> bool:
    with _hashing:
        if stored is None:
            _hasher.hash(password)
            return False
        try:
            return _hasher.verify(stored, password)
        except VerificationError:
            return False
