"""Install PyTorch's CPU build where the usual one would bring gigabytes of CUDA for nothing.

`make` runs this in the new environment, before `pip install`. It never fails the installation:
whatever goes wrong here, pip then takes PyTorch from its own index.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from urllib.request import urlopen

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
ANSWER_SECONDS = 3.0
REQUIREMENTS = Path(__file__).parents[1] / "requirements.txt"
PLATFORM = sys.platform
PIP = (sys.executable, "-m", "pip")


def cpu_index() -> str | None:
    """Return the index to take PyTorch from, or None to leave it to pip."""
    if named := os.environ.get("TORCH_INDEX"):
        return None if named == "pip" else named
    # Only Linux's usual build has CUDA.
    if PLATFORM != "linux" or shutil.which("nvidia-smi"):
        return None
    # An upgrade keeps the kind of build that is there.
    if find_spec("nvidia") or _pip_has_own_source() or not _answers(f"{CPU_INDEX}/torch/"):
        print(
            "PyTorch comes from pip's own index, where it may bring CUDA. For the much smaller "
            f"CPU build, run make with TORCH_INDEX={CPU_INDEX} or a mirror of it."
        )
        return None
    return CPU_INDEX


def _pip_has_own_source() -> bool:
    listed = subprocess.run([*PIP, "config", "list"], capture_output=True, text=True).stdout
    return bool(re.search(r"\.(index-url|find-links|no-index)=", listed))


def _answers(url: str) -> bool:
    """Ask in a thread, since a timeout does not cover the name look-up."""
    answered = []

    def ask() -> None:
        try:
            with urlopen(url, timeout=ANSWER_SECONDS):
                answered.append(True)
        except OSError:
            pass

    asking = Thread(target=ask, daemon=True)
    asking.start()
    asking.join(ANSWER_SECONDS)
    return bool(answered)


def main() -> None:
    if index := cpu_index():
        (pin,) = re.findall(r"^torch==\S+", REQUIREMENTS.read_text(encoding="utf-8"), re.MULTILINE)
        # Its dependencies come later, from pip's own index and at our versions.
        subprocess.run([*PIP, "install", "--no-compile", "--no-deps", "--index-url", index, pin])


if __name__ == "__main__":
    main()
