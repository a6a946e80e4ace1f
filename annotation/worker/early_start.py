"""An import's process, started while a person still looks at the file's preview.

Stanza takes longer to load than the first sentences then take to parse and to rank.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib import import_module

from annotation.worker.processes import end, spawn
from annotation.workspace import Workspace
from db.records import Job
from rncrf.errors import RncrfError
from rncrf.parsers.loading import load_parser, local_parser_name

KEPT_SECONDS = 300


class EarlyStart:
    """Starts one process when a file is uploaded, and ends it if no import follows."""

    def __init__(self, workspace: Workspace, module: str) -> None:
        self._module = module
        self._workspace, self._uploads = workspace, workspace.subfolder("uploads")
        self._known = set(self._uploads.glob("*"))
        self._process: subprocess.Popen[bytes] | None = None
        self._until = 0.0

    def step(self) -> None:
        known, self._known = self._known, set(self._uploads.glob("*"))
        if self._known - known:
            self._process = self._process or spawn(self._module, self._workspace.folder)
            self._until = time.monotonic() + KEPT_SECONDS
        elif self._process and time.monotonic() > self._until:
            end(self._process)
            self._process = None

    def take(self, job: Job) -> subprocess.Popen[bytes] | None:
        """Return the process, now at work on the job, if there is one and it is an import."""
        if job.kind != "import":
            return None
        # Its file may have come since the last step.
        self._known = set(self._uploads.glob("*"))
        process, self._process = self._process, None
        if process and process.stdin:
            with suppress(OSError):
                os.write(process.stdin.fileno(), b"%d\n" % job.id)
                return process
            end(process)
        return None


def wait_for_an_import() -> str:
    """In that process: get ready, and return the job's id, or nothing if the parent has gone."""
    import_module("annotation.importing.uploads")
    # If it cannot be loaded, the import will say why.
    with suppress(RncrfError):
        if name := local_parser_name():
            load_parser(name)
    return sys.stdin.readline()
