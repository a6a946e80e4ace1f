"""The questions that a project's counters answer. `db.projects` has the changes to them."""

from db.records import ModelVersion, Project, Ranking
from rncrf.parsers.plain import GivenTrees

LIVE_PRESETS = ("default", "offline")
"""The presets that are quick enough to retrain while people label."""


def awaits_trees(project: Project) -> bool:
    """Return whether some sentences are not parsed yet, and so are not in the queue."""
    return project.last_parsed < project.last_sentence


def has_sample_trees(project: Project) -> bool:
    """Return whether the sample's own trees serve until a parser is installed."""
    return project.parser_stand_in and project.parser == GivenTrees.name


def fits_trees(project: Project, made: ModelVersion | Ranking) -> bool:
    """Return whether it was made from the trees that the project has now."""
    return made.parse_revision == project.parse_revision


def retrain_is_due(project: Project, active: ModelVersion | None) -> bool:
    every = project.settings.retrain_every
    if not every:
        return False
    outdated = active is not None and (
        not fits_trees(project, active)
        or active.label_revision < project.reset_revision <= project.label_revision
    )
    return outdated or project.label_revision - project.attempted_revision >= every


def may_start_warm(project: Project, parent: ModelVersion) -> bool:
    """Not from a slow preset, from other trees, or from labels that no longer count."""
    return (
        parent.preset in LIVE_PRESETS
        and fits_trees(project, parent)
        and parent.label_revision >= project.reset_revision
    )


def may_become_active(project: Project, new: ModelVersion, active: ModelVersion | None) -> bool:
    """Never in place of a model that saw newer labels."""
    learnt = active.label_revision if active else 0
    # The upper bound matters when a backup was restored during the run.
    return fits_trees(project, new) and learnt <= new.label_revision <= project.label_revision


def ranking_is_behind(project: Project, ranking: Ranking | None) -> bool:
    if ranking is None:
        return project.last_parsed > 0
    made_for = (ranking.last_parsed, ranking.strategy)
    wanted = (project.last_parsed, project.settings.strategy)
    return not fits_trees(project, ranking) or made_for != wanted
