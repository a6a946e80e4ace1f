"""The questions that a project's counters answer. `db.projects` has the changes to them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from db.records import ModelVersion, Project, Ranking, Reset
from rncrf.active.ranking import MINIMUM_EXAMPLES
from rncrf.active.retraining import labels_between_retrains
from rncrf.errors import RncrfError
from rncrf.model.settings import FROZEN_PRESETS, Settings, preset_settings
from rncrf.parsers.plain import GivenTrees
from rncrf.starter.models import STARTER, starter_serves
from rncrf.text.labels import Label

LIVE_PRESETS = (*FROZEN_PRESETS, "offline")
"""The presets that are quick enough to retrain while people label."""
NOTHING = "none"
"""The `start_from` of a project with no base. Those from before there were bases have `None`."""


@dataclass(frozen=True, slots=True)
class Learning:
    """What decides when a project next trains and ranks."""

    project: Project
    active: ModelVersion | None
    ranking: Ranking | None
    labelled: int
    """How many training sentences cover the scarcer label."""
    examples: Mapping[Label, int]
    """For each label that nothing can suggest yet, how many training sentences have one."""


def has_base(project: Project) -> bool:
    return project.settings.start_from not in (None, NOTHING) and not starter_is_off(project)


def starter_is_off(project: Project) -> bool:
    """Return whether it asks for the starter, which cannot serve its language or encoder."""
    settings = project.settings
    if settings.start_from != STARTER:
        return False
    return not starter_serves(preset_for(project, settings.preset or LIVE_PRESETS[0]))


def preset_for(project: Project, preset: str, **changes: str) -> Settings:
    """Return the preset as the project's language and encoder make it."""
    if project.settings.encoder and preset in FROZEN_PRESETS:
        changes.setdefault("encoder", project.settings.encoder)
    return preset_settings(preset, language=project.settings.language, **changes)


def awaits_trees(project: Project) -> bool:
    """Return whether some sentences are not parsed yet, and so are not in the queue."""
    return project.last_parsed < project.last_sentence


def has_sample_trees(project: Project) -> bool:
    """Return whether the sample's own trees serve until a parser is installed."""
    return project.parser_is_fallback and project.parser == GivenTrees.name


def fits_trees(project: Project, made: ModelVersion | Ranking) -> bool:
    """Return whether it was made from the trees that the project has now."""
    return made.parse_revision == project.parse_revision


def is_disowned(project: Project, model: ModelVersion) -> bool:
    """Return whether it learnt from another base, or from labels that no longer count."""
    return model.label_revision < project.reset_revision <= project.label_revision


def outdated_by(project: Project, model: ModelVersion) -> Reset | None:
    """Return the latest thing that has made the model out of date, and has not been undone."""
    for reset in reversed(project.resets):
        came_after = model.label_revision < reset.revision and model.created_at >= reset.since
        if came_after and (reset.cause != "base" or _has_another_base(project, model)):
            return reset
    return None


def _has_another_base(project: Project, model: ModelVersion) -> bool:
    """The project's base is not for the slow presets, and may have been changed back."""
    if model.preset not in LIVE_PRESETS:
        return False
    if not has_base(project):
        return model.base is not None
    return (project.settings.start_from, model.base) != (STARTER, f"the {STARTER}")


def labels_until_retrain(now: Learning) -> int | None:
    """Return how many more labels start a retrain, or `None` if they never do."""
    project = now.project
    if not project.settings.retrain_every:
        return None
    since = project.label_revision - project.attempted_revision
    interval = labels_between_retrains(
        now.labelled - since, project.settings.retrain_every, has_base=has_base(project)
    )
    return max(interval - since, 0)


def retrain_is_due(now: Learning) -> bool:
    project, active, remaining = now.project, now.active, labels_until_retrain(now)
    if remaining is None:
        return False
    outdated = active is not None and (
        not fits_trees(project, active) or is_disowned(project, active)
    )
    newly_ready = project.label_revision > project.attempted_revision and any(
        count >= MINIMUM_EXAMPLES for count in now.examples.values()
    )
    return outdated or newly_ready or not remaining


def serves_queue(project: Project, ranking: Ranking | None) -> bool:
    """Not one made from other trees, nor one made before any open sentence had arrived."""
    if ranking is None or not fits_trees(project, ranking):
        return False
    return ranking.candidates > 0 or ranking.last_parsed >= project.last_parsed


def base_should_rank_first(now: Learning) -> bool:
    """Return whether the queue has no suggestions, which a base gives sooner than a retrain."""
    project, ranking = now.project, now.ranking
    return has_base(project) and project.last_parsed > 0 and not serves_queue(project, ranking)


def may_start_warm(project: Project, parent: ModelVersion, base: str | None) -> bool:
    """Not from a slow preset, another base, other trees, or labels that no longer count."""
    return (
        parent.preset in LIVE_PRESETS
        and parent.base == base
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
    return ranking.partial or not fits_trees(project, ranking) or made_for != wanted


def first_base() -> str:
    """Return what a new project starts from."""
    chosen = os.environ.get("RNCRF_START_FROM") or STARTER
    if chosen not in (STARTER, NOTHING):
        raise RncrfError(f'RNCRF_START_FROM is "{chosen}"; it must be "{STARTER}" or "{NOTHING}".')
    return chosen
