"""What `rncrf setup` gets ready, so that the first import and the first suggestion do not wait."""

import platform
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from importlib.metadata import version
from typing import Final

from annotation.summary.encoder import sentence_encoder_name
from db.engine.sqlite_support import usable_sqlite
from rncrf.datasets.sample import SAMPLE_FILES
from rncrf.errors import UnavailableError
from rncrf.formats.reading import read_sentences
from rncrf.model.encoders.source import cached_folder, locate
from rncrf.model.settings import preset_settings
from rncrf.model.vectors import require_gensim
from rncrf.parsers.loading import install_parser, local_parser_name, no_parser_notice
from rncrf.parsers.plain import GivenTrees
from rncrf.starter.models import starter_folder
from rncrf.system.progress import Progress
from rncrf.text.labels import PARTS
from rncrf.text.languages import ENGLISH, LANGUAGES
from rncrf.text.sentences import Sentence

_SCREEN_LIBRARIES: Final = ("streamlit.web.cli", "pandas", "altair")
_NOT_YET: Final = "Run `rncrf setup`."


@dataclass(frozen=True, slots=True)
class Step:
    """Both functions describe what is there, or raise an `RncrfError` with the remedy."""

    name: str
    find: Callable[[], str]
    """Downloads nothing and changes nothing."""
    get: Callable[[Progress], str] | None = None
    """Keeps what is there already. Without it, set-up only reports."""
    optional: bool = False


def _not_yet(language: str) -> str:
    return _NOT_YET if language == ENGLISH else f"Run `rncrf setup --language {language}`."


def _find_parser(language: str) -> str:
    if name := local_parser_name(language):
        return name
    if not LANGUAGES[language].has_parser:
        return no_parser_notice(language)
    raise UnavailableError(f"Imported sentences get no trees. {_not_yet(language)}")


def _get_parser(language: str, progress: Progress) -> str:
    parser, notice = install_parser(progress, language)
    parser.parse([Sentence("The soup was good.")])
    return f"{parser.name}. {notice}" if notice else parser.name


def _find_encoder(language: str) -> str:
    if cached_folder(name := _encoder(language)) is None:
        raise UnavailableError(f"Models use the less accurate offline preset. {_not_yet(language)}")
    return name


def _get_encoder(language: str, progress: Progress) -> str:
    return locate(_encoder(language), progress=progress).name


def _encoder(language: str) -> str:
    return str(preset_settings("default", language=language).encoder)


def _find_summary_encoder(language: str) -> str:
    if cached_folder(name := sentence_encoder_name(language)) is None:
        raise UnavailableError(f"The first summary downloads its encoder. {_not_yet(language)}")
    return name


def _get_summary_encoder(language: str, progress: Progress) -> str:
    return locate(sentence_encoder_name(language), progress=progress).name


def _find_kernels() -> str:
    from rncrf.system.jit import count_stored

    import_module("rncrf.model.training.training")
    if not (count := count_stored()):
        raise UnavailableError(
            f"The model's loops are compiled anew, which delays the first retrain. {_NOT_YET} "
            "If they are still missing, set NUMBA_CACHE_DIR to a folder that can be written."
        )
    return f"{count} compiled"


def _get_kernels(progress: Progress) -> str:
    """Go once through what a project does first, so that Python and numba keep their code."""
    from rncrf.model.tagger import Model
    from rncrf.model.training.training import train

    progress("Compiling the model's loops", None)
    preset = "default" if cached_folder(_encoder(ENGLISH)) else "offline"
    settings = replace(preset_settings(preset), epochs=1, minimum_steps=0)
    sentences = list(read_sentences(SAMPLE_FILES[0][0]))
    starter = Model.load(starter_folder(preset))
    model = train(sentences, settings, parser=GivenTrees.name, base=starter, parts=PARTS)
    model.assess(sentences, parts=PARTS)
    model.predict(sentences)
    progress("Compiling the screens' libraries", None)
    for library in _SCREEN_LIBRARIES:
        import_module(library)
    return _find_kernels()


def _find_gensim() -> str:
    require_gensim()
    return version("gensim")


def steps(language: str) -> tuple[Step, ...]:
    """They are done in this order. One that fails does not stop the others."""
    return (
        Step("Python", platform.python_version),
        Step("SQLite", usable_sqlite),
        Step("PyTorch", lambda: version("torch")),
        Step("gensim", _find_gensim, optional=True),
        Step("Parser", partial(_find_parser, language), partial(_get_parser, language)),
        Step("Encoder", partial(_find_encoder, language), partial(_get_encoder, language)),
        Step(
            "Summary",
            partial(_find_summary_encoder, language),
            partial(_get_summary_encoder, language),
        ),
        Step("Kernels", _find_kernels, _get_kernels),
    )
