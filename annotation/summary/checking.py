"""Which random sample of people's labels checks a summary, and asking for one."""

from collections.abc import Mapping
from typing import Any, Final, NamedTuple

import pandas as pd

from annotation.auditing.drawing import request_draw
from annotation.auditing.report import read_report
from annotation.projects.catalogue import change_settings, get_project
from annotation.summary.mentions import Mention, frame_of, mentions_in, mentions_of
from annotation.workspace import Workspace
from db.engine.database import Connection
from db.labels import audits
from db.predictions import summaries
from db.records import Job, Person, Project
from rncrf.text.labels import Labels

CHECKED_AT_FIRST: Final = 50
FEWEST_CHECKED: Final = 30
"""Fewer sentences, or a third as many mentions, say too little of the model's mistakes."""
BY_PEOPLE, FROZEN, BY_MODEL = 1, 0, -1
"""A mention's `weight`. Frozen ones are an audit's predictions outside its sample."""


class Sample(NamedTuple):
    name: str
    """As it stands in a sentence. It changes whenever the sample does."""
    keys: list[int]
    audit_id: int | None = None

    @property
    def identity(self) -> str:
        return f"{self.name} {self.audit_id or ''}"


def audit_sample(connection: Connection, project: Project) -> audits.Sample | None:
    """Return the sample of an audit that stands and asks for polarities."""
    audit, drawn = audits.present(connection, project), audits.sample(connection, project)
    return drawn if audit and "polarities" in audit.parts and drawn.size else None


def sample_of(connection: Connection, project: Project) -> Sample | None:
    """Prefer a finished audit. Test sentences serve if they were drawn by lot from the reviews."""
    drawn, audit = audit_sample(connection, project), audits.present(connection, project)
    if audit and drawn and len(drawn.answered) == drawn.size >= FEWEST_CHECKED:
        return Sample(f"an audit of {drawn.size:,} sentences", drawn.answered, audit.id)
    keys = [
        key
        for key, labels in summaries.held_out(connection, project)
        if "polarities" in labels.parts and not labels.in_dispute
    ]
    if len(keys) < FEWEST_CHECKED:
        return None
    return Sample(f"{len(keys):,} random test sentences", keys)


def under_way(workspace: Workspace, project: Project) -> tuple[int, int] | None:
    """Return how many of an unfinished audit's sentences are labelled, and how many it has."""
    with workspace.database.read() as connection:
        drawn = audit_sample(connection, project)
    return (len(drawn.answered), drawn.size) if drawn and len(drawn.answered) < drawn.size else None


def has_audit(workspace: Workspace, project: Project) -> bool:
    with workspace.database.read() as connection:
        return audits.present(connection, project) is not None


def request_check(workspace: Workspace, project_id: int, actor: Person | None) -> Job:
    """Draw an audit. People are asked for polarities from now on, as it needs them."""
    if get_project(workspace, project_id).settings.task == "terms":
        change_settings(workspace, project_id, actor, task="triplets")
    return request_draw(workspace, project_id, actor, CHECKED_AT_FIRST)


def checks_of(
    connection: Connection,
    project: Project,
    sample: Sample | None,
    texts: Mapping[int, str],
    unaided: Mapping[int, Labels],
) -> tuple[Any, list[int]]:
    """Return the sample's mentions with their weights, and the keys of what an audit froze.

    `unaided` has what the model makes of each test sentence without its labels.
    """
    said: dict[int, dict[int, list[Mention]]] = {BY_PEOPLE: {}, BY_MODEL: {}, FROZEN: {}}
    if sample and not sample.audit_id:
        for one in summaries.read_tagged(connection, project, sample.keys):
            if one.key in unaided:
                said[BY_PEOPLE][one.key] = mentions_of(one.labels, one.prediction)
                said[BY_MODEL][one.key] = mentions_in(unaided[one.key])
    elif sample and (report := read_report(connection, project)) and report.state == "finished":
        for checked in report.checked:
            said[BY_PEOPLE][checked.key] = mentions_in(checked.labels)
            said[BY_MODEL][checked.key] = mentions_in(checked.predicted)
        for frozen in audits.frozen(connection, report.audit.id):
            if frozen.key in texts and frozen.key not in said[BY_MODEL]:
                said[FROZEN][frozen.key] = mentions_in(frozen.labels)
    frames = (
        frame_of((key, texts[key], one) for key, one in each.items()).assign(weight=weight)
        for weight, each in said.items()
    )
    checks = pd.concat(frames, ignore_index=True)[["key", "term", "category", "sign", "weight"]]
    return checks, list(said[FROZEN])
