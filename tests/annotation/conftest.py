import pytest
from argon2 import PasswordHasher, profiles

from annotation.accounts import management, passwords
from annotation.accounts.roles import OPERATOR, person_named
from tests.annotation.crew import PASSWORD, Crew


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock(workspace):
    workspace.clock = Clock()
    return workspace.clock


@pytest.fixture
def first(workspace):
    return person_named(workspace, "first")


@pytest.fixture
def second(workspace):
    return person_named(workspace, "second")


@pytest.fixture
def crew(workspace, project):
    return Crew(workspace, project)


@pytest.fixture
def staff(workspace, monkeypatch):
    """A researcher and an annotator with accounts, and hashes that are quick to compute."""
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
    return [management.add_account(workspace, OPERATOR, name, PASSWORD) for name in ("boss", "one")]
