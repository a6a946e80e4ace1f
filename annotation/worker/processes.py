"""Child processes that never outlive their parent, however it ends."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_IMPORT_ROOT = Path(__file__).resolve().parents[2]
_OUR_THREADS = "RNCRF_WORKER_CHOSE_THREADS"


def worker_threads() -> int:
    """A core is left for the web process."""
    return max(1, min(4, (os.cpu_count() or 1) - 1))


def leave_a_core() -> None:
    """Keep this thread off one core, on Linux, unless the user has set the number of threads.

    However low their priority, two busy workers on two cores make the labelling screen lag.
    """
    if sys.platform == "linux" and os.environ.get(_OUR_THREADS):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[1:] or cores)


def spawn(module: str, *arguments: object) -> subprocess.Popen[bytes]:
    """Run one of our modules. `-P` keeps a `db` in the working folder from shadowing ours."""
    path = os.pathsep.join(filter(None, [str(_IMPORT_ROOT), os.environ.get("PYTHONPATH")]))
    # Idle threads sleep rather than spin.
    threads = {"OMP_NUM_THREADS": str(worker_threads()), "OMP_WAIT_POLICY": "PASSIVE"}
    if "OMP_NUM_THREADS" not in os.environ:
        threads[_OUR_THREADS] = "1"
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *map(str, arguments)],
        stdin=subprocess.PIPE,
        env={**threads, **os.environ, "PYTHONPATH": path},
        # Ctrl-C is for the parent, which then ends the child without a traceback. Not a session
        # of its own: Linux shares the CPU equally between sessions, whatever their priority.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # The same on Windows.
    )


def end(process: subprocess.Popen[bytes]) -> None:
    """Kill the process. All its work is in transactions or whole files, so that is safe."""
    process.kill()
    process.wait()
    if process.stdin:
        process.stdin.close()


def exit_with_parent() -> None:
    """Exit when the pipe from `spawn` closes."""

    def watch() -> None:
        _wait_until_closed(sys.stdin.fileno())
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _wait_until_closed(pipe: int) -> None:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # There, a read that blocks on stdin can deadlock the loading of OpenBLAS (numpy#24290).
        with suppress(BrokenPipeError):
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))
                time.sleep(0.2)
    else:
        while os.read(pipe, 1):
            pass


def lower_priority() -> None:
    """Yield to the parent. Windows has no such call."""
    if sys.platform != "win32":
        os.nice(5)
