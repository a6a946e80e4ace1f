"""Long jobs, each in a process of its own that can be killed."""

import os
import subprocess
import sys
import threading

from annotation import jobs
from annotation.job_kinds import JOB_KINDS
from annotation.suggestions.llm.endpoint import KEY
from annotation.worker import running
from annotation.worker.early_start import EarlyStart, wait_for_an_import
from annotation.worker.processes import end, exit_with_parent, leave_a_core, lower_priority, spawn
from annotation.workspace import Workspace
from rncrf.system.garbage import collect_rarely

KINDS = [name for name, kind in JOB_KINDS.items() if kind.lane == "long"]


class LongLane:
    """Runs one job of each kind at a time, so that an import never waits for a simulation."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._running: dict[str, tuple[int, subprocess.Popen[bytes]]] = {}
        self._early = EarlyStart(workspace, __name__)

    def step(self) -> None:
        """Clear away the jobs that ended or were cancelled, and start another."""
        for kind, (job_id, process) in list(self._running.items()):
            job = jobs.get(self._workspace, job_id)
            unwanted = job is None or job.cancel_requested or job.state == "cancelled"
            if unwanted or process.poll() is not None:
                end(process)
                recover_aside(self._workspace, job_id)
                del self._running[kind]
        idle = [kind for kind in KINDS if kind not in self._running]
        if job := running.claim(self._workspace, idle):
            process = self._early.take(job) or spawn(__name__, self._workspace.folder, job.id)
            self._running[job.kind] = job.id, process
        self._early.step()


def recover_aside(workspace: Workspace, job_id: int) -> None:
    """Recover in a thread, as taking an import back must not hold up the other jobs."""
    threading.Thread(target=running.recover, args=(workspace, job_id), daemon=True).start()


def main(folder: str, job_id: str = "") -> None:
    collect_rarely()
    if not (job_id := job_id or wait_for_an_import()):
        return
    exit_with_parent()
    lower_priority()
    leave_a_core()
    workspace = Workspace(folder)
    if job := jobs.get(workspace, int(job_id)):
        if job.kind != "llm":
            os.environ.pop(KEY, None)  # Other jobs start other people's programs, such as pip.
        running.run(workspace, job)


if __name__ == "__main__":
    main(*sys.argv[1:])
