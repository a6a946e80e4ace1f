"""What to tell people when a project runs on something less than it asked for."""

import shlex
from collections.abc import Sequence

from annotation.project_state import fits_trees, has_sample_trees, outdated_by
from db.records import ModelVersion, Project
from rncrf.model.record import FINE_TUNING
from rncrf.parsers.install_spacy import install_command
from rncrf.parsers.loading import local_parser_name, no_parser_notice
from rncrf.parsers.names import kind_of
from rncrf.parsers.plain import PlainParser
from rncrf.text.language_detection import detect_language
from rncrf.text.languages import ENGLISH, LANGUAGES

FALLBACK_NOTICE = (
    "The encoder could not be downloaded, so this model uses the offline preset, which is "
    "less accurate. Retrain tries the default preset again."
)
_CAUSES = {
    "base": "the project now starts from another model",
    "removal": "it learnt from {}, which has been removed",
    "test": "{} has made test sentences of texts that it may have learnt",
    "exclusion": "it learnt from the work of {}, which has been excluded",
    "unrecorded": "its labels or its base changed before the app was upgraded",
}


def parser_notice(project: Project) -> str | None:
    if not project.parser_is_fallback:
        return None
    language = LANGUAGES[project.settings.language]
    if has_sample_trees(project):
        if parser := local_parser_name(language.code):
            return f"These are the sample's own trees, until {parser} has loaded and parsed it."
        return (
            "These are the sample's own trees, as no parser is installed yet. For your own "
            "sentences, choose a parser on the Data screen."
        )
    if not language.has_parser:
        return no_parser_notice(language.code)
    if kind_of(project.parser) == PlainParser.name:
        cause = "No parser was available, so sentences have no trees."
        notice = f"{cause} For trees, run {install_command(language.code)}."
    else:
        notice = f"Stanza was not available, so {project.parser} parses instead."
    return with_way_to_parse_again(notice, project)


def with_way_to_parse_again(fallback: str, project: Project) -> str:
    """Add the command to a notice of the fallback that gave the project its parser."""
    parse = f"rncrf parse --project {shlex.quote(project.name)}"
    if not LANGUAGES[project.settings.language].has_parser:
        return fallback
    if kind_of(project.parser) == PlainParser.name:
        return f"{fallback} Then run `{parse}`."
    return f"{fallback} `{parse} --parser stanza` tries Stanza again."


def language_command(project: Project, language: str) -> str:
    return f"rncrf settings --project {shlex.quote(project.name)} --language {language}"


def language_warnings(
    project: Project | None, texts: Sequence[str], chosen: str | None = None
) -> list[str]:
    """Warn if the texts are not in the language that was chosen, or else in the project's."""
    own = LANGUAGES[chosen or (project.settings.language if project else ENGLISH)]
    found = detect_language(texts)
    if found is None or found.primary == own.primary:
        return []
    warning = f"The text seems to be in {found.name}, but the project is in {own.name}."
    if chosen or project is None:
        return [warning]
    return [
        f"{warning} To change the project's language, use Settings or "
        f"`{language_command(project, found.code)}`. Every label is kept."
    ]


def model_notices(model: ModelVersion | None) -> list[str]:
    found = [FALLBACK_NOTICE] if model and model.is_fallback else []
    if model and (tainted := model.figures.get("tainted")):
        found.append(taint_notice(tainted))
    if model and model.figures.get(FINE_TUNING, {}).get("collapsed"):
        found.append(
            "Fine-tuning collapsed in every attempt, so this model is an early checkpoint and "
            "may be poor. Try another encoder."
        )
    return found


def final_notices(project: Project, final: ModelVersion | None) -> list[str]:
    """Unlike the active model, the final one is not replaced when it goes out of date."""
    if final is None:
        return []
    cause = _why_out_of_date(project, final)
    outdated = f"The final model, version {final.version}, is out of date: {cause}. Choose another."
    return [outdated] * bool(cause) + model_notices(final)


def _why_out_of_date(project: Project, model: ModelVersion) -> str | None:
    if reset := outdated_by(project, model):
        return _CAUSES[reset.cause].format(reset.subject)
    return None if fits_trees(project, model) else "the sentences have been parsed again since"


def taint_notice(sentences: int) -> str:
    return (
        f"The test F1 is tainted, and may be too high: the model or its base has learnt from "
        f"{sentences:,} of the test sentences."
    )


def notices(project: Project, model: ModelVersion | None) -> list[str]:
    found = list(filter(None, [parser_notice(project)]))
    if model and (cause := _why_out_of_date(project, model)):
        found.append(
            f"Version {model.version} is out of date: {cause}. The next retrain starts afresh."
        )
    return found + model_notices(model)
