from random import Random

import pytest

from tests.crashes.kills import kill_imports, kill_servers, kill_workers

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("kills", "rounds"), [(kill_imports, 2), (kill_servers, 2), (kill_workers, 1)]
)
def test_a_kill_at_a_random_moment_loses_nothing(tmp_path, monkeypatch, kills, rounds):
    monkeypatch.setenv("RNCRF_PARSER", "none")
    assert len(list(kills(tmp_path, rounds, Random(0)))) == rounds
