"""Install spaCy and a language's pipeline into the running environment.

`python -m rncrf.parsers.install_spacy [LANGUAGE]`, which is what `make spacy` runs.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib import invalidate_caches
from importlib.metadata import distributions, entry_points
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from rncrf.errors import RncrfError, UnavailableError
from rncrf.system.atomic import put_in_place
from rncrf.system.downloads import DownloadError, download
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import ENGLISH, LANGUAGES, language_named

PIPELINE = LANGUAGES[ENGLISH].spacy[0]
_SPACY = "spacy>=3.8,<3.9"
_CONDA_PROGRAMS = ("micromamba", "mamba", "conda")
_RELEASES_URL = "https://github.com/explosion/spacy-models/releases/download"
_COMMAND_SECONDS = 600


def installed_pipelines() -> list[str]:
    """Return the names of the installed spaCy pipelines, without importing spaCy."""
    if find_spec("spacy") is None:
        return []
    return sorted(entry_points(group="spacy_models").names)


def install_command(language: str = ENGLISH, *, spacy: bool = False) -> str:
    """Return what to type for a parser, or with `spacy` for none but spaCy's.

    Somebody who installed the wheel has no Makefile.
    """
    module = f"{shlex.quote(sys.executable)} -m rncrf.parsers.install_spacy"
    if language != ENGLISH:
        return f"`{module} {language}`" if spacy else f"`rncrf setup --language {language}`"
    return f"`make spacy` (outside a checkout: `{module}`)"


def install(progress: Progress = silent, pipeline: str = PIPELINE) -> None:
    """Install whatever is missing."""
    if find_spec("spacy") is None:
        progress("Installing spaCy", None)
        if not _succeeds(*_pip_install(), _SPACY):
            raise UnavailableError("spaCy could not be installed: see pip's messages above.")
    if pipeline not in entry_points(group="spacy_models").names:
        progress(f"Installing {pipeline}", None)
        conda = next(filter(None, map(shutil.which, _CONDA_PROGRAMS)), os.environ.get("CONDA_EXE"))
        packages = Path(sysconfig.get_path("purelib"))
        if not (conda and _install_from_conda_forge(conda, packages, pipeline)):
            _install_release(progress, pipeline)
    invalidate_caches()
    # Japanese, Chinese and some others need a tokeniser or a dictionary beside the pipeline.
    needed = [one for one in _requirements(pipeline) if not re.match(r"spacy(?![\w-])", one)]
    if needed and not _succeeds(*_pip_install(), *needed):
        raise UnavailableError(f"{pipeline} needs {', '.join(needed)}: see pip's messages above.")
    invalidate_caches()


def _requirements(pipeline: str) -> list[str]:
    return [one for found in distributions(name=pipeline) for one in found.requires or ()]


def _install_release(progress: Progress, pipeline: str) -> None:
    """Do as `spacy download` does, which has no timeout and would hang behind a firewall."""
    remedy = "Copy its folder from another computer, and pass --parser spacy:FOLDER."
    release = f"{pipeline}-3.8.0"
    with TemporaryDirectory() as scratch:
        wheel = Path(scratch, f"{release}-py3-none-any.whl")
        url = f"{_RELEASES_URL}/{release}/{wheel.name}"
        try:
            download(url, wheel, None, f"Downloading {pipeline}", progress)
        except DownloadError as error:
            raise UnavailableError(
                f"{pipeline} could not be downloaded ({error}). {remedy}"
            ) from error
        if not _succeeds(*_pip_install(), "--no-deps", str(wheel)):
            raise UnavailableError(f"{pipeline} could not be installed. {remedy}")


def _install_from_conda_forge(conda: str, site_packages: Path, pipeline: str) -> bool:
    # The package is only data, so a scratch environment with no Python of its own will do.
    with TemporaryDirectory(dir=site_packages, prefix=".spacy-") as scratch:
        prefix = Path(scratch, "environment")
        channel = ("--override-channels", "--channel", "conda-forge")
        create = ("create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix))
        if not _succeeds(conda, *create, *channel, f"spacy-model-{pipeline}=3.8"):
            return False
        record = next(prefix.rglob(f"{pipeline}-*.dist-info"), None)
        if record is None:
            return False
        # The record goes last, since it is what says that the pipeline is installed.
        for folder in (record.with_name(pipeline), record):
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


def _main(code: str = ENGLISH) -> None:
    language = language_named(code)
    if not language.spacy:
        raise RncrfError(f"spaCy has no pipeline for {language.name}.")
    pipeline = language.spacy[0]
    try:
        install(silent, pipeline)
    except OSError as error:
        raise UnavailableError(f"{pipeline} could not be installed: {error}") from error
    print(f"The parser spacy:{pipeline} is installed.")


if __name__ == "__main__":
    try:
        _main(*sys.argv[1:2])
    except RncrfError as error:
        sys.exit(str(error))
