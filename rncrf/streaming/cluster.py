"""A runner on a Dask cluster. Only `open_runner` imports it, since Dask is optional."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from rncrf.errors import RncrfError
from rncrf.streaming.runners import Item, Result
from rncrf.system.progress import Progress

CONNECT_SECONDS = 10.0
_POLL_SECONDS = 2.0
_CHUNKS_PER_THREAD = 3
_CONNECTION_LOST = (CancelledError, ClosedClientError, CommClosedError)


class Cluster:
    """Each chunk travels inside its task, so the scheduler can run it again if a worker is lost."""

    def __init__(self, address: str, progress: Progress) -> None:
        self._address = address
        self._progress = progress
        self._plugins: list[str] = []
        progress("Connecting to the cluster", None)
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RncrfError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "and give the address that it prints."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._client.status == "running":
            with suppress(OSError, *_CONNECTION_LOST):
                for name in self._plugins:
                    self._client.unregister_worker_plugin(name)
        self._client.close()

    def share(self, folder: Path) -> Callable[[], Path]:
        name = f"rncrf-{uuid4().hex}"
        with self._plain_errors():
            self._client.register_plugin(_FolderCopy(name, folder), name=name)
        self._plugins.append(name)
        return partial(_copy_on_this_worker, name)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        run = uuid4().hex
        pending: deque[Any] = deque()
        with self._plain_errors():
            for number, item in enumerate(items):
                # Dask would search plain arguments for tasks, and hash them for a key.
                task = partial(work, item)
                pending.append(
                    self._client.submit(task, key=(f"rncrf-{run}", number), priority=-number)
                )
                while len(pending) > _CHUNKS_PER_THREAD * max(self._threads(), 1):
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())

    def _threads(self) -> int:
        if self._client.status != "running":
            raise ClosedClientError
        try:
            return sum(self._client.nthreads().values())
        except OSError as error:
            raise CommClosedError from error

    def _result(self, future: Any) -> Any:
        while not future.done():
            with suppress(TimeoutError):
                return future.result(_POLL_SECONDS)
            if not self._threads():
                self._progress(f"Waiting for a worker to join {self._address}", None)
        return future.result()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise RncrfError(
                "Several workers died on the same sentences. Give each more memory, "
                "and run the command again."
            ) from error
        except _CONNECTION_LOST as error:
            raise RncrfError(
                f"The scheduler at {self._address} was lost. Run the command again when it is back."
            ) from error
        except ImportError as error:
            raise RncrfError(
                f"The cluster cannot run this ({error}). Install the same version of rncrf "
                "on the scheduler and on every worker."
            ) from error


class _FolderCopy(WorkerPlugin):  # type: ignore[misc]
    """Gives every worker the files, including one that joins or restarts later."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.files = {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file()
        }

    def setup(self, worker: Any) -> None:
        for name, content in self.files.items():
            path = Path(worker.local_directory, self.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def teardown(self, worker: Any) -> None:
        shutil.rmtree(Path(worker.local_directory, self.name), ignore_errors=True)


def _copy_on_this_worker(name: str) -> Path:
    return Path(get_worker().local_directory, name)
