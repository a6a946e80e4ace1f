"""A real Dask scheduler and worker processes, all on 127.0.0.1."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from io import BytesIO

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.reading import read_sentences
from rncrf.parsers.loading import load_parser
from rncrf.streaming import connecting
from rncrf.streaming.connecting import open_runner
from rncrf.streaming.parsing import parse_file
from rncrf.streaming.runners import RunnerParser
from rncrf.streaming.stream import Stream
from rncrf.streaming.tagging import tag_file
from tests.rncrf.loopback import dead_address
from tests.rncrf.streaming.conftest import at_share, run

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")


@contextmanager
def local_cluster(folder, workers):
    """Yield a cluster whose workers, if any, are threads of this process."""
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(folder),
        memory_limit=0,
    ) as cluster:
        yield cluster


@contextmanager
def worker_process(address, name, folder):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--name", name]
    command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0", "--local-directory", str(folder)]
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def cluster(tmp_path):
    with local_cluster(tmp_path, workers=1) as cluster:
        yield cluster


def test_losing_one_of_two_workers_midway_changes_no_byte(model_folder, reviews, tmp_path):
    alone, spread = BytesIO(), BytesIO()
    tag_file(Stream(reviews, alone), model_folder, pairs=True)
    with local_cluster(tmp_path, workers=0) as cluster, ExitStack() as stack:
        address = cluster.scheduler_address
        processes = {n: stack.enter_context(worker_process(address, n, tmp_path)) for n in "ab"}
        cluster.wait_for_workers(2, timeout=120)
        lost_chunks = []

        def kill_the_busier():
            held = {
                worker.name: len(worker.processing) + len(worker.has_what)
                for worker in list(cluster.scheduler.workers.values())
            }
            victim = max(held, key=held.get)
            processes[victim].kill()
            lost_chunks.append(held[victim])
            # From here on, only the copies that the workers were sent can serve.
            model_folder.rename(tmp_path / "elsewhere")

        progress = at_share(0.3, kill_the_busier)
        stream = Stream(reviews, spread)
        tag_file(stream, model_folder, pairs=True, scheduler=address, progress=progress)
        assert lost_chunks[0] >= 2
        assert len(cluster.scheduler.workers) == 1
        assert not any(name.startswith("rncrf") for name in cluster.scheduler.worker_plugins)
    assert spread.getvalue() == alone.getvalue()


def test_a_worker_that_joins_late_is_waited_for_and_gets_the_model(
    model_folder, reviews, tmp_path, monkeypatch
):
    monkeypatch.setattr("rncrf.streaming.cluster._POLL_SECONDS", 0.05)
    spread, alone = BytesIO(), BytesIO()
    tag_file(Stream(reviews, alone), model_folder)
    with local_cluster(tmp_path, workers=0) as cluster:

        def progress(stage, share):
            if stage.startswith("Waiting for a worker") and model_folder.exists():
                model_folder.rename(tmp_path / "elsewhere")
                cluster.scale(1)

        address = cluster.scheduler_address
        tag_file(Stream(reviews, spread), model_folder, scheduler=address, progress=progress)
    assert spread.getvalue() == alone.getvalue()


def test_parsing_on_a_cluster_gives_the_same_file_and_the_same_sentences(cluster, reviews):
    address = cluster.scheduler_address
    arguments = ["parse", reviews, "--parser", "none"]
    assert run(*arguments, "--scheduler", address).stdout == run(*arguments).stdout
    assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 16
    sentences = list(read_sentences(reviews))
    with open_runner(address) as runner:
        assert RunnerParser("none", runner).parse(sentences) == load_parser("none").parse(sentences)


def test_only_a_few_chunks_are_taken_ahead(cluster):
    items = iter(range(1000))
    with open_runner(cluster.scheduler_address) as runner:
        assert next(runner.map(str, items)) == "0"
    assert next(items) < 10


def test_a_workers_message_reaches_the_user(cluster, reviews):
    with pytest.raises(RncrfError, match='"absent" is neither installed'):
        parse_file(Stream(reviews, BytesIO()), "spacy:absent", scheduler=cluster.scheduler_address)


def test_a_run_that_loses_its_scheduler_can_be_finished_without_one(
    cluster, reviews, tmp_path, monkeypatch
):
    monkeypatch.setattr("rncrf.streaming.cluster.CONNECT_SECONDS", 2)
    stream, whole = Stream(reviews, tmp_path / "out"), BytesIO()
    progress = at_share(0.3, cluster.close)
    with pytest.raises(RncrfError, match="was lost"):
        parse_file(stream, "none", scheduler=cluster.scheduler_address, progress=progress)
    assert parse_file(stream, "none").resumed >= 80
    parse_file(Stream(reviews, whole), "none")
    assert stream.target.read_bytes() == whole.getvalue()


def test_an_address_with_no_scheduler_gets_a_message(reviews, monkeypatch):
    monkeypatch.setattr("rncrf.streaming.cluster.CONNECT_SECONDS", 0.2)
    with dead_address() as url:
        result = run(
            "parse", reviews, "--parser", "none", "--scheduler", url.replace("http", "tcp")
        )
    assert result.exit_code == 1
    assert "No Dask scheduler answers" in result.stderr


def test_without_dask_the_message_says_how_to_install_it(reviews, monkeypatch):
    monkeypatch.setattr(connecting, "find_spec", lambda name: None)
    result = run("parse", reviews, "--parser", "none", "--scheduler", "unused")
    assert "pip install" in result.stderr
