"""What to tell people when a project runs on something less than it asked for."""

import shlex

from annotation.project_state import has_sample_trees
from db.records import ModelVersion, Project
from rncrf.parsers.install_spacy import install_command
from rncrf.parsers.plain import PlainParser


def parser_notice(project: Project) -> str | None:
    if not project.parser_stand_in:
        return None
    if has_sample_trees(project):
        return (
            "These are the sample's own trees, as no parser is installed yet. For your own "
            "sentences, choose a parser on the Data screen."
        )
    parse = f"rncrf parse --project {shlex.quote(project.name)}"
    if project.parser == PlainParser.name:
        return (
            "No parser was available, so sentences have no trees. "
            f"For trees, run {install_command()} and then `{parse}`."
        )
    return (
        f"Stanza was not available, so {project.parser} parses instead. "
        f"`{parse} --parser stanza` tries Stanza again."
    )


def model_notice(model: ModelVersion | None) -> str | None:
    if model is None or not model.stand_in:
        return None
    return (
        "The encoder could not be downloaded, so this model uses the offline preset, which is "
        "less accurate. Retrain tries the default preset again."
    )


def notices(project: Project, model: ModelVersion | None) -> list[str]:
    return list(filter(None, [parser_notice(project), model_notice(model)]))
