import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotation.accounts import management, passwords, sessions
from annotation.accounts.passwords import TooManyAttemptsError, WrongPasswordError
from annotation.accounts.roles import OPERATOR, NotAllowedError, has_accounts
from rncrf.errors import RncrfError
from tests.annotation.crew import PASSWORD

NEW = "another long password"


def sign_in(workspace, name="one", password=PASSWORD, address="here"):
    return sessions.sign_in(workspace, name, password, address)


def fail(workspace, times, name="one", address="here"):
    for _ in range(times):
        with pytest.raises(WrongPasswordError):
            sign_in(workspace, name, "wrong", address)


def wait(workspace, seconds):
    workspace.clock = lambda: time.time() + seconds


def test_the_workspace_holds_argon2_hashes_and_no_secret(workspace):
    setup = management.issue_setup_token(workspace, OPERATOR)
    management.add_first_account(workspace, setup, "one", PASSWORD)
    token = sign_in(workspace)
    fail(workspace, 1, name=PASSWORD)
    stored = b"".join(path.read_bytes() for path in workspace.folder.glob("rncrf.sqlite3*"))
    assert b"$argon2id$v=19$m=65536" in stored
    assert not [secret for secret in (PASSWORD, token, setup) if secret.encode() in stored]


def test_the_first_account_is_a_researcher_and_later_ones_are_annotators(staff):
    assert [person.role for person in staff] == ["researcher", "annotator"]


def test_the_first_account_cannot_be_an_annotator(workspace):
    with pytest.raises(RncrfError, match="no researcher"):
        management.add_account(workspace, OPERATOR, "one", PASSWORD, "annotator")
    assert not has_accounts(workspace)


def test_the_last_researcher_can_be_neither_demoted_nor_disabled(workspace, staff):
    with pytest.raises(RncrfError, match="no researcher"):
        management.set_role(workspace, staff[0], "boss", "annotator")
    with pytest.raises(RncrfError, match="no researcher"):
        management.set_disabled(workspace, staff[0], "boss", True)
    assert sessions.session_owner(workspace, sign_in(workspace, "boss")) == staff[0]


@pytest.mark.parametrize(
    ("name", "password", "message"),
    [("ONE", NEW, "already has"), ("two", "short", "10 to"), (" ", NEW, "empty")],
)
def test_a_taken_name_or_a_short_password_is_refused(workspace, staff, name, password, message):
    with pytest.raises(RncrfError, match=message):
        management.add_account(workspace, OPERATOR, name, password)


def test_a_name_signs_in_whatever_its_case_and_spacing(workspace, staff):
    assert sessions.session_owner(workspace, sign_in(workspace, " ONE ")) == staff[1]


def test_unknown_passwordless_and_disabled_names_fail_like_a_wrong_password(crew, staff):
    crew.person("plain")
    management.set_disabled(crew.workspace, OPERATOR, "one", True)
    for name, password in [("nobody", PASSWORD), ("plain", ""), ("one", PASSWORD)]:
        with pytest.raises(WrongPasswordError):
            sign_in(crew.workspace, name, password)


def test_five_failures_stop_even_the_right_password_for_a_while(workspace, staff):
    fail(workspace, 5)
    with pytest.raises(TooManyAttemptsError):
        sign_in(workspace)
    assert sign_in(workspace, address="elsewhere")
    wait(workspace, 60 * passwords.WINDOW_MINUTES)
    assert sign_in(workspace)


def test_simultaneous_attempts_are_counted_too(workspace, staff):
    with ThreadPoolExecutor(12) as pool:
        attempts = [pool.submit(sign_in, workspace, password="wrong") for _ in range(12)]
    assert sum(isinstance(one.exception(), WrongPasswordError) for one in attempts) == 5


def test_one_address_is_limited_over_all_names(workspace, staff):
    for number in range(passwords.FAILURES_PER_ADDRESS):
        fail(workspace, 1, name=f"guess {number}")
    with pytest.raises(TooManyAttemptsError):
        sign_in(workspace)


def test_one_name_is_limited_over_all_addresses_until_it_gets_a_new_password(workspace, staff):
    for number in range(passwords.FAILURES_PER_NAME):
        fail(workspace, 1, address=str(number))
    with pytest.raises(TooManyAttemptsError):
        sign_in(workspace)
    management.set_password(workspace, OPERATOR, "one", NEW)
    assert sign_in(workspace, password=NEW)


def test_successes_use_up_no_attempts(workspace, staff):
    tokens = {sign_in(workspace) for _ in range(passwords.FAILURES_PER_NAME + 1)}
    assert len(tokens) == passwords.FAILURES_PER_NAME + 1


@pytest.mark.parametrize(
    "revoke",
    [
        sessions.sign_out,
        lambda workspace, _: management.sign_out_everywhere(workspace, OPERATOR, "one"),
        lambda workspace, _: management.set_password(workspace, OPERATOR, "one", NEW),
        lambda workspace, _: [
            management.set_disabled(workspace, OPERATOR, "one", state) for state in (True, False)
        ],
    ],
)
def test_revoking_ends_that_persons_session_alone(workspace, staff, revoke):
    token, other = sign_in(workspace), sign_in(workspace, "boss")
    revoke(workspace, token)
    assert sessions.session_owner(workspace, token) is None
    assert sessions.session_owner(workspace, other) == staff[0]


def test_a_session_expires(workspace, staff):
    token = sign_in(workspace)
    wait(workspace, sessions.SESSION_SECONDS)
    assert sessions.session_owner(workspace, token) is None


def test_changing_your_password_needs_the_old_one_and_ends_your_other_sessions(workspace, staff):
    here, there = sign_in(workspace), sign_in(workspace)
    with pytest.raises(RncrfError, match="current password"):
        sessions.change_own_password(workspace, here, "wrong", NEW)
    sessions.change_own_password(workspace, here, PASSWORD, NEW)
    assert [sessions.session_owner(workspace, token) for token in (here, there)] == [staff[1], None]
    assert sign_in(workspace, password=NEW)


def test_only_the_newest_setup_link_works_and_only_once(workspace):
    old, new = (management.issue_setup_token(workspace, OPERATOR) for _ in range(2))
    for token in (old, ""):
        with pytest.raises(NotAllowedError):
            management.add_first_account(workspace, token, "one", PASSWORD)
    assert management.add_first_account(workspace, new, "one", PASSWORD).role == "researcher"
    with pytest.raises(NotAllowedError):
        management.add_first_account(workspace, new, "two", PASSWORD)


def test_a_setup_link_expires(workspace):
    token = management.issue_setup_token(workspace, OPERATOR)
    wait(workspace, management.SETUP_LINK_HOURS * 3600)
    assert not management.setup_token_is_valid(workspace, token)
