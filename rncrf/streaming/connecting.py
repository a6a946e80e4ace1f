"""Choosing between this process and a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from rncrf.errors import UnavailableError
from rncrf.streaming.runners import Runner, ThisProcess
from rncrf.system.progress import Progress, silent


@contextmanager
def open_runner(scheduler: str | None, progress: Progress = silent) -> Iterator[Runner]:
    """Connect to the Dask scheduler at the address, or work in this process without one."""
    if scheduler is None:
        yield ThisProcess()
        return
    if find_spec("distributed") is None:
        raise UnavailableError('--scheduler needs Dask. Run `pip install "dask[distributed]"`.')
    from rncrf.streaming.cluster import Cluster

    with Cluster(scheduler, progress) as cluster:
        yield cluster
