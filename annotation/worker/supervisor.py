"""Keeps a worker running for as long as the web process does."""

import subprocess
import threading
import time

from annotation.worker.processes import end, spawn
from annotation.workspace import Workspace

LONGEST_PAUSE = 30.0


class Supervisor:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.folder
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="supervisor", daemon=True)
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _supervise(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            self.process = process = spawn("annotation.worker.main", self._folder)
            while process.poll() is None and not self._stopping.wait(0.2):
                pass
            end(process)
            # A worker that cannot even start is tried less and less often.
            failed_at_once = process.returncode > 0 and time.monotonic() - started < LONGEST_PAUSE
            pause = min(2 * pause + 1, LONGEST_PAUSE) if failed_at_once else 0.0
