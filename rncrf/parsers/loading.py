"""Parsers by name, and the choice of one for a new project.

Importing this module imports neither Stanza nor spaCy.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from rncrf.errors import RncrfError, UnavailableError
from rncrf.parsers.install_spacy import install, install_command, installed_pipelines
from rncrf.parsers.names import PARSER_NAMES, ParserName, in_language, kind_of
from rncrf.parsers.plain import GivenTrees, PlainParser
from rncrf.parsers.stanza_models import (
    PROCESSORS,
    StanzaModels,
    default_folder,
    download_models,
    find_models,
)
from rncrf.system.downloads import DownloadError
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import ENGLISH, LANGUAGES, find_language
from rncrf.text.sentences import Sentence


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
        raise UnavailableError(f"{error}. {_remedy(ParserName.of(name))}") from error


def choose_parser(
    progress: Progress = silent, *, download: bool = True, language: str = ENGLISH
) -> tuple[Parser, str | None]:
    """Return the parser for a new project and, if it is a fallback, one line that says so."""
    if named := _named_by_environment(language):
        return load_parser(named, progress), None
    if not LANGUAGES[language].has_parser:
        return PlainParser(language), no_parser_notice(language)
    try:
        return _best_with_trees(language, progress, download=download)
    except UnavailableError as error:
        return PlainParser(language), (
            f"{error}, so sentences get no trees; for trees, run {install_command(language)}."
        )


def parser_for_reparse(
    name: str | None, progress: Progress = silent, language: str = ENGLISH
) -> tuple[Parser, str | None]:
    """Choose as for a new project, but fail rather than give no trees, which are the point."""
    if named := in_language(name, language) if name else _named_by_environment(language):
        return load_parser(named, progress), None
    if not LANGUAGES[language].has_parser:
        raise UnavailableError(f"{no_parser_notice(language)} Name one of your own with --parser.")
    try:
        return _best_with_trees(language, progress, download=True)
    except UnavailableError as error:
        raise UnavailableError(
            f"{error}, and there is no other parser. Run {install_command(language)}."
        ) from error


def install_parser(
    progress: Progress = silent, language: str = ENGLISH
) -> tuple[Parser, str | None]:
    """Choose as for a new project, and install spaCy if there is no other way to get trees."""
    pipeline = next(iter(LANGUAGES[language].spacy), None)
    if named := _named_by_environment(language):
        if pipeline and named in (in_language("spacy", language), f"spacy:{pipeline}"):
            install(progress, pipeline)
        return load_parser(named, progress), None
    if not LANGUAGES[language].has_parser:
        return PlainParser(language), no_parser_notice(language)
    try:
        return _best_with_trees(language, progress, download=True)
    except UnavailableError as stanza_error:
        if pipeline is None:
            remedy = _remedy(ParserName("stanza", language))
            raise UnavailableError(f"{stanza_error}. {remedy}") from stanza_error
        try:
            install(progress, pipeline)
        except UnavailableError as error:
            raise UnavailableError(f"{stanza_error}. {error}") from error
        notice = _fallback_notice(stanza_error, pipeline, language)
        return load_parser(f"spacy:{pipeline}", progress), notice


def local_parser_name(language: str = ENGLISH) -> str | None:
    """Return the name of a parser that gives trees with no download. Nothing is loaded."""
    if named := _named_by_environment(language):
        return None if kind_of(named) in (PlainParser.name, GivenTrees.name) else named
    if find_spec("stanza") is not None and find_models(default_folder(), language) is not None:
        return in_language("stanza", language)
    return next((f"spacy:{pipeline}" for pipeline in _own_pipelines(language)), None)


def parser_choices(language: str) -> list[str]:
    """Return the parsers that a project in this language can change to."""
    own = [name for name in installed_pipelines() if _pipeline_serves(name, language)]
    stanza = ["stanza"] if LANGUAGES[language].stanza else []
    names = [*stanza, *(f"spacy:{name}" for name in own), PlainParser.name]
    return [in_language(name, language) for name in names]


def no_parser_notice(language: str) -> str:
    return f"There is no parser for {LANGUAGES[language].name}, so sentences have no trees."


def _named_by_environment(language: str) -> str | None:
    """Return RNCRF_PARSER, unless it names the models of another language."""
    if not (named := os.environ.get("RNCRF_PARSER")):
        return None
    name = ParserName.of(named, language)
    if name.kind == "spacy" and name.source:
        serves = _pipeline_serves(name.source, language)
    elif name.kind == "stanza" and language != ENGLISH and "@" not in named.partition(":")[0]:
        # Loose files do not say what language they are for.
        found = name.source and find_models(Path(name.source).expanduser(), language)
        serves = bool(found and found.package if name.source else LANGUAGES[language].stanza)
    else:
        serves = name.language == language
    return str(name) if serves else None


def _pipeline_serves(source: str, language: str) -> bool:
    """One that does not say what language it is for counts as English."""
    try:
        code = str(json.loads(Path(source, "meta.json").expanduser().read_bytes())["lang"])
    except (OSError, ValueError, LookupError, TypeError):
        code = source.partition("_")[0]
    return (find_language(code) or LANGUAGES[ENGLISH]).code == LANGUAGES[language].primary


def _best_with_trees(
    language: str, progress: Progress, *, download: bool
) -> tuple[Parser, str | None]:
    try:
        return _load(in_language("stanza", language), progress, download=download), None
    except UnavailableError as error:
        for pipeline in _own_pipelines(language):
            with suppress(UnavailableError):
                parser = _load(f"spacy:{pipeline}", progress, download=False)
                return parser, _fallback_notice(error, pipeline, language)
        raise


def _fallback_notice(error: UnavailableError, pipeline: str, language: str) -> str | None:
    if not LANGUAGES[language].stanza:
        return None
    return f"{error}, so spacy:{pipeline} parses instead."


def _load(given: str, progress: Progress, *, download: bool) -> Parser:
    name = ParserName.of(given)
    if name.kind == PlainParser.name and not name.source:
        return PlainParser(name.language)
    if name.kind == GivenTrees.name and not name.source:
        return GivenTrees(name.language)
    if name.kind == "spacy":
        pipeline = _find_pipeline(name)
        progress("Loading the parser", None)
        return _spacy_parser(pipeline)
    if name.kind == "stanza":
        models = _find_stanza_models(name, progress, download=download)
        progress("Loading the parser", None)
        return _stanza_parser(str(name._replace(source=name.source and str(models.folder))), models)
    raise RncrfError(f'There is no parser called "{given}". Use {PARSER_NAMES}.')


def _remedy(name: ParserName) -> str:
    language = LANGUAGES[name.language]
    if name.kind == "spacy":
        language = next((one for one in LANGUAGES.values() if name.source in one.spacy), language)
    pipeline, command = next(iter(language.spacy), None), install_command(language.code)
    if name.kind == "spacy" and pipeline:
        command = install_command(language.code, spacy=True)
        if name.source in ("", pipeline) and pipeline not in installed_pipelines():
            return f"Run {command}."
        return f"Install or correct it; {command} installs spacy:{pipeline}."
    if name.kind == "stanza" and name.source:
        files = ", ".join(f"{processor}.pt" for processor in PROCESSORS)
        return f"Name a folder that stanza.download filled, or one that holds {files}."
    if name.kind == "spacy" or not language.stanza:
        return f"Use the parser {' or '.join(parser_choices(language.code))}."
    again = "Try again, point STANZA_RESOURCES_DIR at a copy of the models, or"
    if pipeline is None:
        return f"{again} use the parser none."
    return f"{again} run {command} and use the parser spacy:{pipeline}."


def _own_pipelines(language: str) -> list[str]:
    installed = installed_pipelines()
    return [name for name in LANGUAGES[language].spacy if name in installed]


def _find_pipeline(name: ParserName) -> str | Path:
    language = LANGUAGES[name.language]
    if not (name.source or language.spacy):
        raise UnavailableError(f"spaCy has no pipeline for {language.name}")
    if find_spec("spacy") is None:
        raise UnavailableError("spaCy is not installed")
    source = name.source or [*_own_pipelines(name.language), *language.spacy][0]
    # spaCy would import any package of that name, and a name may come from a stranger's model.
    if source in installed_pipelines():
        return source
    folder = Path(source).expanduser().resolve()
    if not (folder / "config.cfg").is_file():
        raise UnavailableError(
            f'The spaCy pipeline "{source}" is neither installed nor a folder with a config.cfg'
        )
    return folder


def _find_stanza_models(name: ParserName, progress: Progress, *, download: bool) -> StanzaModels:
    language = LANGUAGES[name.language]
    if not (name.source or language.stanza):
        raise UnavailableError(f"Stanza has no parser for {language.name}")
    if find_spec("stanza") is None:
        raise UnavailableError("Stanza is not installed")
    folder = Path(name.source).expanduser().resolve() if name.source else default_folder()
    if models := find_models(folder, language.code):
        return models
    if name.source or not download:
        raise UnavailableError(f"Stanza's {language.name} models are not in {folder}")
    try:
        return download_models(folder, progress, language.code)
    except DownloadError as error:
        raise UnavailableError(
            f"Stanza's {language.name} models could not be downloaded ({error})"
        ) from error


@lru_cache(maxsize=1)
def _spacy_parser(pipeline: str | Path) -> Parser:
    from rncrf.parsers.spacy_parser import SpacyParser

    return SpacyParser(f"spacy:{pipeline}", pipeline)


@lru_cache(maxsize=1)
def _stanza_parser(name: str, models: StanzaModels) -> Parser:
    from rncrf.parsers.stanza_parser import StanzaParser

    return StanzaParser(name, models)
