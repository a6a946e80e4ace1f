import json
import os
import random
import signal
import stat
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.files.source import ReadOptions
from rncrf.streaming.parsing import parse_file
from rncrf.streaming.stream import Stream
from rncrf.streaming.tagging import tag_file
from tests.rncrf.streaming.conftest import at_share, interrupt, run

pytestmark = pytest.mark.slow


def in_one_go(source):
    content = BytesIO()
    parse_file(Stream(source, content), "none")
    return content.getvalue()


@pytest.fixture
def stream(reviews, tmp_path):
    return Stream(reviews, tmp_path / "out.conllu")


@pytest.fixture
def partial(stream, tmp_path):
    """The folder of a run that was interrupted after 128 sentences."""
    with pytest.raises(KeyboardInterrupt):
        parse_file(stream, "none", progress=at_share(0.5, interrupt))
    return tmp_path / "out.conllu.partial"


def test_a_resumed_run_does_only_the_rest_and_gives_the_same_bytes(stream, partial):
    assert not stream.target.exists()
    with (partial / "results").open("ab") as results:
        results.write(b"# half of the next chu")
    shares = []
    outcome = parse_file(stream, "none", progress=lambda _, share: shares.append(share))
    assert (outcome.resumed, outcome.sentences) == (128, 250)
    assert shares[1:] == [done / 250 for done in (*range(128, 250, 16), 250)]
    assert stream.target.read_bytes() == in_one_go(stream.source)
    assert not partial.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_run_killed_again_and_again_gives_the_same_bytes(tmp_path):
    source, out = tmp_path / "many.txt", tmp_path / "out.conllu"
    source.write_text("".join(f"Visit {number} was fine\n" for number in range(10_000)))
    checkpoint = tmp_path / "out.conllu.partial/checkpoint.json"

    def done():
        return json.loads(checkpoint.read_bytes())["sentences"] if checkpoint.exists() else 0

    script = (
        "import sys; from pathlib import Path; from rncrf.streaming.parsing import *;"
        "parse_file(Stream(*map(Path, sys.argv[1:])), 'none')"
    )
    generator = random.Random(0)
    for _ in range(3):
        before = done()
        with subprocess.Popen([sys.executable, "-c", script, source, out]) as process:
            while done() == before and process.poll() is None:
                time.sleep(0.005)
            time.sleep(generator.uniform(0, 0.02))
            process.kill()
        assert process.returncode == -signal.SIGKILL
    assert (
        f"resuming after {done():,}" in run("parse", source, "--parser", "none", "-o", out).stderr
    )
    assert out.read_bytes() == in_one_go(source)


def test_a_changed_input_is_refused_even_with_the_same_size_and_time(stream, partial):
    status = stream.source.stat()
    stream.source.write_bytes(stream.source.read_bytes().replace(b"March", b"April"))
    os.utime(stream.source, ns=(status.st_atime_ns, status.st_mtime_ns))
    kept = (partial / "results").read_bytes()
    with pytest.raises(RncrfError, match=r"the input has changed.*--restart"):
        parse_file(stream, "none")
    assert (partial / "results").read_bytes() == kept

    assert parse_file(replace(stream, restart=True), "none").resumed == 0
    assert stream.target.read_bytes() == in_one_go(stream.source)


@pytest.mark.usefixtures("partial")
def test_another_parser_or_way_of_reading_is_refused(stream):
    with pytest.raises(RncrfError, match="the parser has changed"):
        parse_file(stream, "conllu")
    with pytest.raises(RncrfError, match="option for reading the input has changed"):
        parse_file(replace(stream, options=ReadOptions(split_reviews=False)), "none")


def test_tagging_resumes_only_with_the_same_model(stream, model, model_folder):
    whole = BytesIO()
    tag_file(Stream(stream.source, whole), model_folder)
    with pytest.raises(KeyboardInterrupt):
        tag_file(stream, model_folder, progress=at_share(0.5, interrupt))
    with pytest.raises(RncrfError, match="--pairs has changed"):
        tag_file(stream, model_folder, pairs=True)

    copy = model_folder.rename(model_folder.with_name("moved"))
    model.with_temperature(2).save(model_folder)
    with pytest.raises(RncrfError, match="the model has changed"):
        tag_file(stream, model_folder)
    assert tag_file(stream, copy).resumed == 128
    assert stream.target.read_bytes() == whole.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("results", b"# cut short", "damaged"),
        ("checkpoint.json", b"{", "damaged"),
        ("checkpoint.json", b'{"version": 2}', "another version"),
    ],
)
def test_a_run_that_cannot_be_trusted_is_not_resumed(stream, partial, name, content, cause):
    (partial / name).write_bytes(content)
    with pytest.raises(RncrfError, match=cause):
        parse_file(stream, "none")


def test_a_run_killed_as_it_finished_starts_again(stream, partial):
    (partial / "results").rename(stream.target)
    assert parse_file(stream, "none").resumed == 0
    assert stream.target.read_bytes() == in_one_go(stream.source)


def test_an_input_that_changes_during_the_run_stops_it(stream):
    stream.target.write_text("last week's")
    with pytest.raises(RncrfError, match="changed while it was being read"):
        parse_file(stream, "none", progress=at_share(0.5, lambda: stream.source.write_text("Hm")))
    assert stream.target.read_text() == "last week's"


def test_two_runs_cannot_write_one_file(stream):
    def second_run():
        with pytest.raises(RncrfError, match="Another run"):
            parse_file(replace(stream, restart=True), "none")

    parse_file(stream, "none", progress=at_share(0.5, second_run))
    assert stream.target.read_bytes() == in_one_go(stream.source)


def test_a_fault_in_the_last_row_is_found_before_anything_is_written(tmp_path):
    source = tmp_path / "rows.jsonl"
    source.write_text('{"text": "Fine."}\n' * 600 + "{oops\n")
    with pytest.raises(RncrfError, match=r"rows\.jsonl, line 601"):
        parse_file(Stream(source, tmp_path / "out"), "none")
    assert list(tmp_path.iterdir()) == [source]


def test_neither_the_input_nor_a_stranger_s_folder_is_written_over(stream, tmp_path):
    with pytest.raises(RncrfError, match="is the input"):
        parse_file(replace(stream, target=stream.source), "none")
    (tmp_path / "out.conllu.partial").mkdir()
    (tmp_path / "out.conllu.partial/notes.txt").touch()
    with pytest.raises(RncrfError, match="in the way"):
        parse_file(stream, "none")
    assert (tmp_path / "out.conllu.partial/notes.txt").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_named_pipe_is_written_to_and_not_replaced(stream):
    os.mkfifo(stream.target)
    with ThreadPoolExecutor(1) as reader:
        received = reader.submit(stream.target.read_bytes)
        parse_file(stream, "none")
    assert received.result() == in_one_go(stream.source)
    assert stat.S_ISFIFO(stream.target.stat().st_mode)


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(count):
        source = tmp_path / f"{count}.txt"
        source.write_text("".join(f"{'x' * 400} {number}\n" for number in range(count)))
        tracemalloc.start()
        try:
            parse_file(Stream(source, tmp_path / "out"), "none")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(3000) < 1.3 * peak(800)
