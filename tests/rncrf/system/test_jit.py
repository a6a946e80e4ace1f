import errno
import runpy

import pytest
from numba.core import caching

from rncrf.system import jit

SOURCE = """
from rncrf.system.jit import jit

@jit()
def double(number):
    return 2 * number
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Return a function that imports a kernel afresh, as a new process would."""
    (path := tmp_path / "kernels.py").write_text(SOURCE)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)

    def load():
        monkeypatch.setattr(jit, "_caches", [])
        return runpy.run_path(str(path), run_name="kernels")["double"]

    return load


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_cache_is_mended(load, tmp_path, suffix, share):
    assert load()(2) == 4
    (stored,) = tmp_path.rglob(f"*.{suffix}")
    stored.write_bytes(stored.read_bytes()[: int(share * stored.stat().st_size)])
    mending = load()
    assert (mending(2), mending.stats.cache_hits.total()) == (4, 0)
    mended = load()
    assert (mended(2), mended.stats.cache_hits.total(), jit.count_stored()) == (4, 1, 1)


@pytest.mark.parametrize(
    ("owner", "method"),
    [(caching._CacheLocator, "ensure_cache_path"), (caching.IndexDataCacheFile, "_open_for_write")],
    ids=["no folder can be written", "the disk is full"],
)
def test_a_cache_that_cannot_be_written_is_done_without(load, monkeypatch, owner, method):
    def refuse(*arguments):
        raise OSError(errno.EROFS, "refused")

    monkeypatch.setattr(owner, method, refuse)
    assert (load()(2), jit.count_stored()) == (4, 0)
