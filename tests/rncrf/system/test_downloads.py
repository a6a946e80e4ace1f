import hashlib
from itertools import repeat

import pytest

from rncrf.system import downloads
from rncrf.system.downloads import Checksum, DownloadError, download
from rncrf.system.progress import silent
from tests.rncrf.loopback import dead_address, serving

BODY = bytes(range(256)) * 4096
CHECKSUM = Checksum("sha256", [hashlib.sha256(BODY).hexdigest()])


@pytest.fixture
def host(quick_downloads):
    with serving({"good": BODY, "other": b"something else", "cut": BODY}) as host:
        host.faults["cut"] = repeat("drop")
        yield host


def test_progress_rises_to_the_whole_file(host, tmp_path):
    shares = []
    download(f"{host.url}/good", tmp_path / "a/b", CHECKSUM, "x", lambda _, s: shares.append(s))
    assert (tmp_path / "a/b").read_bytes() == BODY
    assert shares == [None, 0.25, 0.5, 0.75, 1.0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("other", "wrong checksum"), ("cut", "connection to 127.0.0.1"), ("absent", "status 404")],
)
def test_a_failed_download_leaves_the_old_file_and_nothing_else(host, tmp_path, name, cause):
    (tmp_path / "file").write_bytes(b"old")
    with pytest.raises(DownloadError, match=cause):
        download(f"{host.url}/{name}", tmp_path / "file", CHECKSUM, "x", silent)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("fault", ["drop", "stall"])
def test_a_broken_off_download_asks_only_for_the_rest(host, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(downloads, "STALL_SECONDS", 1.0)
    host.faults["good"], shares = [fault, 503, "drop", 503], []
    download(f"{host.url}/good", tmp_path / "a", CHECKSUM, "x", lambda _, s: shares.append(s))
    assert (tmp_path / "a").read_bytes() == BODY
    assert [start / len(BODY) for start in host.starts] == [0, 0.5, 0.5, 0.75, 0.75]
    assert list(filter(None, shares)) == [0.25, 0.5, 0.75, 1.0]


def test_a_host_without_ranges_sends_it_all_again(host, tmp_path):
    host.faults["good"], host.takes_ranges = ["drop"], False
    download(f"{host.url}/good", tmp_path / "a", None, "x", silent)
    assert (tmp_path / "a").read_bytes() == BODY


@pytest.mark.parametrize(("fault", "tries"), [(503, 3), (429, 3), (403, 1), ("drop", 3)])
def test_only_a_passing_fault_is_tried_again_and_not_for_ever(host, tmp_path, fault, tries):
    host.faults["good"], host.takes_ranges = repeat(fault), False
    with pytest.raises(DownloadError, match="connection" if fault == "drop" else str(fault)):
        download(f"{host.url}/good", tmp_path / "a", None, "x", silent)
    assert len(host.asked) == tries


def test_a_cancelled_download_leaves_nothing(host, tmp_path):
    def cancel(stage, share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download(f"{host.url}/good", tmp_path / "file", CHECKSUM, "x", cancel)
    assert not list(tmp_path.iterdir())


def test_a_host_that_never_answers_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "ANSWER_SECONDS", 0.1)
    with dead_address(silent=True) as url, pytest.raises(DownloadError) as raised:
        download(url, tmp_path / "file", None, "x", silent)
    assert type(raised.value.__cause__) is TimeoutError


def test_a_folder_that_cannot_be_written_is_named(host, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(DownloadError, match=r"taken.file cannot be written"):
        download(f"{host.url}/good", tmp_path / "taken/file", CHECKSUM, "x", silent)
