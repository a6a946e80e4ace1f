"""Find Stanza's models for a language on disk, or download them to where Stanza itself would.

Nothing here imports Stanza: that takes seconds, and its own downloader has no timeout and
reports only to the terminal. Its environment variables are honoured.
"""

import json
import os
import runpy
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from rncrf.errors import UnavailableError
from rncrf.system.atomic import written_whole
from rncrf.system.downloads import Checksum, DownloadError, download
from rncrf.system.progress import Progress
from rncrf.text.languages import ENGLISH, LANGUAGES

PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse")
# By preference. A language with no word vectors has only the second.
_PACKAGES = ("default_fast", "default")
# A parser is named TREEBANK_charlm, _nocharlm or _nopretrain, or else TREEBANK_TRANSFORMER.
_OWN_INPUTS = ("charlm", "nopretrain")
_INDEX = "resources.json"
_INDEX_URL = "https://raw.githubusercontent.com/stanfordnlp/stanza-resources/main"
_STANFORD_URL = "https://nlp.stanford.edu/software/stanza/stanza-resources"
_HUB_URL = "https://huggingface.co/"
_BAD_INDEX = (ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True, slots=True)
class StanzaModels:
    """A folder, and the package of its index to load. Without one, it holds `pos.pt` etc."""

    folder: Path
    package: str | None
    language: str = ENGLISH
    """As Stanza's index spells it."""
    processors: tuple[str, ...] = PROCESSORS
    """Only languages with multi-word tokens have `mwt`."""
    transformer: str | None = None
    """One that they need, and that the index does not list."""


def needs_transformer(models: StanzaModels) -> UnavailableError:
    return UnavailableError(
        f"Stanza parses this language only with the large transformer {models.transformer}, which "
        f"rncrf does not download (`stanza.Pipeline({models.language!r})` in Python does)"
    )


def default_folder() -> Path:
    if named := os.environ.get("STANZA_RESOURCES_DIR"):
        return Path(named)
    return user_cache_path("stanza", "StanfordNLP", _installed_version()) / "resources"


def find_models(folder: Path, language: str = ENGLISH) -> StanzaModels | None:
    """Return the models in the folder, if none is missing."""
    key = LANGUAGES[language].stanza or language
    loose = tuple(kind for kind in PROCESSORS if (folder / f"{kind}.pt").is_file())
    if {*loose, "mwt"} == set(PROCESSORS):
        return StanzaModels(folder, None, key, loose)
    for package in _PACKAGES:
        try:
            listed = json.loads((folder / _INDEX).read_bytes())[key]
            files = _package_files(listed, package)
        except (OSError, *_BAD_INDEX):
            continue
        if all((folder / key / name).is_file() for name in files):
            return _described(folder, key, listed, package)
    return None


def download_models(folder: Path, progress: Progress, language: str = ENGLISH) -> StanzaModels:
    """Download the files of the smallest package that the folder lacks."""
    key, title = LANGUAGES[language].stanza or language, LANGUAGES[language].name
    version = os.environ.get("STANZA_RESOURCES_VERSION") or _installed_version()
    index_url = f"{_index_host()}/resources_{version}.json"
    with TemporaryDirectory() as scratch:
        # Checked before it replaces the user's own, since a hotel's login page is also "200 OK".
        download(index_url, Path(scratch, _INDEX), None, "Looking for Stanza's models", progress)
        index_bytes = Path(scratch, _INDEX).read_bytes()
    try:
        index = json.loads(index_bytes)
        listed = index.get(key, {})
        packages = listed.get("packages", {})
        package = next((one for one in _PACKAGES if "depparse" in packages.get(one, ())), "")
        if not package and "packages" in index[ENGLISH]:
            raise UnavailableError(f"Stanza has published no parser for {title}")
        files = _package_files(listed, package)
        models = _described(folder, key, listed, package)
        template = os.environ.get("STANZA_MODEL_URL", "default")
        template = index["url"] if template.lower() == "default" else template
        if (mirror := os.environ.get("HF_ENDPOINT")) and template.startswith(_HUB_URL):
            template = f"{mirror.rstrip('/')}/{template.removeprefix(_HUB_URL)}"
        urls = {
            name: template.format(resources_version=version, lang=key, filename=name)
            for name in files
        }
    except _BAD_INDEX as error:
        raise DownloadError(f"{index_url} is not an index of {title} models") from error

    if models.transformer:
        raise needs_transformer(models)
    missing = [name for name in files if not files[name].matches(folder / key / name)]
    for number, name in enumerate(missing, 1):
        stage = f"Downloading Stanza's models, file {number} of {len(missing)}"
        download(urls[name], folder / key / name, files[name], stage, progress)
    with written_whole(folder / _INDEX) as partial:
        partial.write_bytes(index_bytes)
    return models


def _described(folder: Path, key: str, language: dict[str, Any], package: str) -> StanzaModels:
    inputs = language["packages"][package]["depparse"].partition("_")[2]
    transformer = inputs if inputs and not inputs.endswith(_OWN_INPUTS) else None
    return StanzaModels(folder, package, key, _processors(language, package), transformer)


def _index_host() -> str:
    named = os.environ.get("STANZA_RESOURCES_URL") or _INDEX_URL
    return _STANFORD_URL if named.lower() in ("stanford", "stanfordnlp") else named.rstrip("/")


def _processors(language: dict[str, Any], package: str) -> tuple[str, ...]:
    named = language["packages"][package]
    return tuple(kind for kind in PROCESSORS if kind != "mwt" or kind in named)


def _package_files(language: dict[str, Any], package: str) -> dict[str, Checksum]:
    """Return the files of our processors, and the word vectors and others that they load."""
    named = language["packages"][package]
    # A language with no lemmas in its treebank has the lemmatiser "identity", which is no file.
    kinds = [kind for kind in _processors(language, package) if named[kind] != "identity"]
    models = [(kind, named[kind]) for kind in kinds]
    models += [
        (dependency["model"], dependency["package"])
        for kind, name in models
        for dependency in language[kind][name].get("dependencies", ())
    ]
    return {
        f"{kind}/{name}.pt": Checksum(
            "md5", (language[kind][name]["md5"], language[kind][name].get("alternate_md5", ""))
        )
        for kind, name in models
    }


def _installed_version() -> str:
    spec = find_spec("stanza")
    if spec is None or spec.origin is None:
        raise UnavailableError("Stanza is not installed")
    return str(
        runpy.run_path(str(Path(spec.origin).with_name("_version.py")))["__resources_version__"]
    )
