"""No retrain waits for the pool to be encoded."""

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.learning import bases, encoding, ranking
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import change_settings, get_project
from annotation.worker import running
from annotation.worker.main import LIVE_KINDS
from db.learning import rankings
from rncrf.model.encoders import frozen
from rncrf.model.encoders.cache import MemoryCache
from tests.annotation.learning.test_bases import Loop
from tests.annotation.made_up_project import GOLD, unlabelled
from tests.making import add

FEW, POOL = 8, 70


@pytest.fixture
def encoded(monkeypatch):
    """The sizes of the batches that are encoded, from empty caches."""
    sizes, encode = [], frozen.FrozenEncoder.encode

    def counting(encoder, sentences):
        sizes.append(len(sentences))
        return encode(encoder, sentences)

    monkeypatch.setattr(frozen, "memory", MemoryCache())
    monkeypatch.setattr(frozen.FrozenEncoder, "encode", counting)
    return sizes


@pytest.fixture
def loop(workspace, project, first, encoded, monkeypatch):
    """After the first ranking, of a few sentences."""
    monkeypatch.setattr(ranking, "FIRST_CANDIDATES", FEW)
    monkeypatch.setattr(encoding, "ENCODED_AT_ONCE", FEW)
    change_settings(workspace, project.id, OPERATOR, preset="fast")
    loop = Loop(workspace, project, first)
    bases.choose_base(*loop.place, OPERATOR, bases.THE_STARTER)
    add(workspace, project, unlabelled(GOLD[:POOL]))
    assert next_job(loop).kind == "rank"
    assert encoded == [FEW]
    return loop


def next_job(loop):
    loop.scheduler.step()
    job = running.claim(loop.workspace, LIVE_KINDS)
    running.run(loop.workspace, job)
    return jobs.get(loop.workspace, job.id)


def in_use(loop):
    project = get_project(*loop.place)
    with loop.workspace.database.read() as connection:
        return rankings.active(connection, project)


def test_the_pools_encoding_stops_for_a_retrain_and_then_goes_on(loop, encoded, monkeypatch):
    counting = frozen.FrozenEncoder.encode

    def labelling_meanwhile(encoder, sentences):
        monkeypatch.setattr(frozen.FrozenEncoder, "encode", counting)
        loop.label(5)
        loop.scheduler.step()
        return counting(encoder, sentences)

    monkeypatch.setattr(frozen.FrozenEncoder, "encode", labelling_meanwhile)
    assert next_job(loop).result == ranking.GAVE_WAY
    assert encoded == [FEW, FEW]
    assert next_job(loop).kind == "retrain"
    assert set(loop.work()) == {"rank"}
    assert (in_use(loop).candidates, in_use(loop).partial) == (POOL - 5, False)
    assert sum(encoded) == POOL


def test_a_ranking_that_gave_way_to_a_failure_is_asked_for_again(loop):
    loop.scheduler.step()
    rank = running.claim(loop.workspace, ["rank"])
    retrain = jobs.request(*loop.place, OPERATOR, "retrain", TrainOptions())
    running.run(loop.workspace, rank)
    assert loop.work()[0] == "retrain"
    assert jobs.get(loop.workspace, retrain.id).state == "failed"
    assert in_use(loop).candidates == POOL


def test_a_retrain_by_hand_leaves_what_the_caches_lost_for_later(loop, encoded, monkeypatch):
    loop.work()
    loop.label(2)
    monkeypatch.setattr(frozen, "memory", MemoryCache())
    for path in loop.workspace.cache.rglob("*.safetensors"):
        path.unlink()
    encoded.clear()
    jobs.request(*loop.place, OPERATOR, "retrain", TrainOptions())
    assert next_job(loop).state == "done"
    assert max(encoded) <= FEW + 1
    assert in_use(loop).partial
    assert loop.work() == ["rank"]
    assert not in_use(loop).partial
