"""Install spaCy and an English pipeline into the running environment.

`python -m rncrf.parsers.install_spacy`, which is what `make spacy` runs.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib import invalidate_caches
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from rncrf.atomic import put_in_place
from rncrf.downloads import DownloadError, download
from rncrf.errors import UnavailableError
from rncrf.progress import Progress, silent

PIPELINE = "en_core_web_md"
_SPACY = "spacy>=3.8,<3.9"
_CONDA_PACKAGE = f"spacy-model-{PIPELINE}=3.8"
_CONDA_PROGRAMS = ("micromamba", "mamba", "conda")
_RELEASES_URL = "https://github.com/explosion/spacy-models/releases/download"
_RELEASE = f"{PIPELINE}-3.8.0"
_COMMAND_SECONDS = 600


def installed_pipelines() -> list[str]:
    """Return the names of the installed spaCy pipelines, without importing spaCy."""
    if find_spec("spacy") is None:
        return []
    return sorted(entry_points(group="spacy_models").names)


def install_command() -> str:
    """Return what to type: somebody who installed the wheel has no Makefile."""
    module = f"{shlex.quote(sys.executable)} -m rncrf.parsers.install_spacy"
    return f"`make spacy` (outside a checkout: `{module}`)"


def install(progress: Progress = silent) -> None:
    """Install whatever is missing."""
    if find_spec("spacy") is None:
        progress("Installing spaCy", None)
        if not _succeeds(*_pip_install(), _SPACY):
            raise UnavailableError("spaCy could not be installed: see pip's messages above.")
    if PIPELINE not in entry_points(group="spacy_models").names:
        progress(f"Installing {PIPELINE}", None)
        conda = next(filter(None, map(shutil.which, _CONDA_PROGRAMS)), os.environ.get("CONDA_EXE"))
        if not (conda and _install_from_conda_forge(conda, Path(sysconfig.get_path("purelib")))):
            _install_release(progress)
    invalidate_caches()


def _install_release(progress: Progress) -> None:
    """Do as `spacy download` does, which has no timeout and would hang behind a firewall."""
    remedy = "Copy its folder from another computer, and pass --parser spacy:FOLDER."
    with TemporaryDirectory() as scratch:
        wheel = Path(scratch, f"{_RELEASE}-py3-none-any.whl")
        url = f"{_RELEASES_URL}/{_RELEASE}/{wheel.name}"
        try:
            download(url, wheel, None, f"Downloading {PIPELINE}", progress)
        except DownloadError as error:
            raise UnavailableError(
                f"{PIPELINE} could not be downloaded ({error}). {remedy}"
            ) from error
        if not _succeeds(*_pip_install(), "--no-deps", str(wheel)):
            raise UnavailableError(f"{PIPELINE} could not be installed. {remedy}")


def _install_from_conda_forge(conda: str, site_packages: Path) -> bool:
    # The package is only data, so a scratch environment with no Python of its own will do.
    with TemporaryDirectory(dir=site_packages, prefix=".spacy-") as scratch:
        prefix = Path(scratch, "environment")
        channel = ("--override-channels", "--channel", "conda-forge")
        create = ("create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix))
        if not _succeeds(conda, *create, *channel, _CONDA_PACKAGE):
            return False
        record = next(prefix.rglob(f"{PIPELINE}-*.dist-info"), None)
        if record is None:
            return False
        # The record goes last, since it is what says that the pipeline is installed.
        for folder in (record.with_name(PIPELINE), record):
            put_in_place(folder, site_packages / folder.name)
    return True


def _pip_install() -> tuple[str, ...]:
    if find_spec("pip") is None and (uv := shutil.which("uv")):
        return uv, "pip", "install", "--python", sys.executable
    return sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--retries", "1"


def _succeeds(*command: str) -> bool:
    # On a line of its own, as a progress bar may be showing.
    print(f"\n{shlex.join(command)}", file=sys.stderr)
    try:
        return subprocess.run(command, stdout=sys.stderr, timeout=_COMMAND_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


if __name__ == "__main__":
    try:
        install()
    except UnavailableError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{PIPELINE} could not be installed: {error}")
    print(f"The parser spacy:{PIPELINE} is installed.")
