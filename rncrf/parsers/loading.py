"""Parsers by name, and the choice of one for a new project.

Importing this module imports neither Stanza nor spaCy.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from rncrf.downloads import DownloadError
from rncrf.errors import RncrfError, UnavailableError
from rncrf.parsers.install_spacy import PIPELINE, install, install_command, installed_pipelines
from rncrf.parsers.plain import GivenTrees, PlainParser
from rncrf.parsers.stanza_models import (
    PROCESSORS,
    StanzaModels,
    default_folder,
    download_models,
    find_models,
)
from rncrf.progress import Progress, silent
from rncrf.sentences import Sentence

PARSER_NAMES = "stanza, stanza:FOLDER, spacy:NAME_OR_FOLDER, conllu or none"
_PIPELINES_BY_PREFERENCE = (PIPELINE, "en_core_web_lg", "en_core_web_sm", "en_core_web_trf")


class Parser(Protocol):
    @property
    def name(self) -> str:
        """What `load_parser` takes to give this parser again, from any working folder."""

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return the sentences with new `tokens`, keeping the token boundaries they have."""


def load_parser(name: str, progress: Progress = silent) -> Parser:
    """Return the named parser, or raise. It never falls back to another."""
    try:
        return _load(name, progress, download=True)
    except UnavailableError as error:
        raise UnavailableError(f"{error}. {_remedy(name)}") from error


def choose_parser(
    progress: Progress = silent, *, download: bool = True
) -> tuple[Parser, str | None]:
    """Return the parser for a new project and, if it is a fallback, one line that says so."""
    if named := os.environ.get("RNCRF_PARSER"):
        return load_parser(named, progress), None
    try:
        return _best_with_trees(progress, download=download)
    except UnavailableError as error:
        return PlainParser(), (
            f"{error}, so sentences get no trees; for trees, run {install_command()} "
            "and then `rncrf parse --project NAME`."
        )


def parser_for_reparse(name: str | None, progress: Progress = silent) -> tuple[Parser, str | None]:
    """Choose as for a new project, but fail rather than give no trees, which are the point."""
    if named := name or os.environ.get("RNCRF_PARSER"):
        return load_parser(named, progress), None
    try:
        return _best_with_trees(progress, download=True)
    except UnavailableError as error:
        raise UnavailableError(
            f"{error}, and there is no other parser. Run {install_command()}."
        ) from error


def install_parser(progress: Progress = silent) -> tuple[Parser, str | None]:
    """Choose as for a new project, and install spaCy if there is no other way to get trees."""
    fallback = f"spacy:{PIPELINE}"
    if named := os.environ.get("RNCRF_PARSER"):
        if named in ("spacy", fallback):
            install(progress)
        return load_parser(named, progress), None
    try:
        return _best_with_trees(progress, download=True)
    except UnavailableError as stanza_error:
        try:
            install(progress)
        except UnavailableError as error:
            raise UnavailableError(f"{stanza_error}. {error}") from error
        return load_parser(fallback, progress), _stand_in_notice(stanza_error, PIPELINE)


def local_parser_name() -> str | None:
    """Return the name of a parser that gives trees with no download. Nothing is loaded."""
    if named := os.environ.get("RNCRF_PARSER"):
        return None if named in (PlainParser.name, GivenTrees.name) else named
    if find_spec("stanza") is not None and find_models(default_folder()) is not None:
        return "stanza"
    return next((f"spacy:{pipeline}" for pipeline in _english_pipelines()), None)


def _best_with_trees(progress: Progress, *, download: bool) -> tuple[Parser, str | None]:
    try:
        return _load("stanza", progress, download=download), None
    except UnavailableError as error:
        for pipeline in _english_pipelines():
            with suppress(UnavailableError):
                parser = _load(f"spacy:{pipeline}", progress, download=False)
                return parser, _stand_in_notice(error, pipeline)
        raise


def _stand_in_notice(error: UnavailableError, pipeline: str) -> str:
    return (
        f"{error}, so spacy:{pipeline} parses instead; "
        "`rncrf parse --parser stanza` tries Stanza again."
    )


def _load(name: str, progress: Progress, *, download: bool) -> Parser:
    kind, _, source = name.partition(":")
    if name == PlainParser.name:
        return PlainParser()
    if name == GivenTrees.name:
        return GivenTrees()
    if kind == "spacy":
        pipeline = _find_pipeline(source)
        progress("Loading the parser", None)
        return _spacy_parser(pipeline)
    if kind == "stanza":
        models = _find_stanza_models(source, progress, download=download)
        progress("Loading the parser", None)
        return _stanza_parser(f"stanza:{models.folder}" if source else kind, models)
    raise RncrfError(f'There is no parser called "{name}". Use {PARSER_NAMES}.')


def _remedy(name: str) -> str:
    if name in ("spacy", f"spacy:{PIPELINE}") and PIPELINE not in installed_pipelines():
        return f"Run {install_command()}."
    if name.startswith("spacy"):
        return f"Install or correct it; {install_command()} installs spacy:{PIPELINE}."
    if name == "stanza":
        return (
            "Try again, point STANZA_RESOURCES_DIR at a copy of the models, or run "
            f"{install_command()} and use the parser spacy:{PIPELINE}."
        )
    files = ", ".join(f"{processor}.pt" for processor in PROCESSORS)
    return f"Name a folder that stanza.download filled, or one that holds {files}."


def _english_pipelines() -> list[str]:
    installed = installed_pipelines()
    return [name for name in _PIPELINES_BY_PREFERENCE if name in installed]


def _find_pipeline(source: str) -> str | Path:
    if find_spec("spacy") is None:
        raise UnavailableError("spaCy is not installed")
    source = source or next(iter(_english_pipelines()), PIPELINE)
    # spaCy would import any package of that name, and a name may come from a stranger's model.
    if source in installed_pipelines():
        return source
    folder = Path(source).expanduser().resolve()
    if not (folder / "config.cfg").is_file():
        raise UnavailableError(
            f'The spaCy pipeline "{source}" is neither installed nor a folder with a config.cfg'
        )
    return folder


def _find_stanza_models(source: str, progress: Progress, *, download: bool) -> StanzaModels:
    if find_spec("stanza") is None:
        raise UnavailableError("Stanza is not installed")
    folder = Path(source).expanduser().resolve() if source else default_folder()
    if models := find_models(folder):
        return models
    if source or not download:
        raise UnavailableError(f"Stanza's English models are not in {folder}")
    try:
        return download_models(folder, progress)
    except DownloadError as error:
        raise UnavailableError(
            f"Stanza's English models could not be downloaded ({error})"
        ) from error


@lru_cache(maxsize=1)
def _spacy_parser(pipeline: str | Path) -> Parser:
    from rncrf.parsers.spacy_parser import SpacyParser

    return SpacyParser(f"spacy:{pipeline}", pipeline)


@lru_cache(maxsize=1)
def _stanza_parser(name: str, models: StanzaModels) -> Parser:
    from rncrf.parsers.stanza_parser import StanzaParser

    return StanzaParser(name, models)
