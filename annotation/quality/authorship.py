"""Whose labels count, and under which name."""

from dataclasses import dataclass

from annotation import jobs
from annotation.accounts.management import account_named, known_person
from annotation.accounts.roles import require_researcher
from annotation.current_labels import refresh_stale
from annotation.workspace import Workspace
from db import projects
from db.access import people
from db.engine.database import Connection
from db.labels import annotations, team
from db.records import Person, Project, Reset
from rncrf.errors import RncrfError


@dataclass(frozen=True, slots=True)
class Contribution:
    person: Person
    sentences: int
    excluded: bool


def contributions(
    workspace: Workspace, project_id: int, actor: Person | None
) -> list[Contribution]:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        excluded = team.excluded_people(connection, projects.get(connection, project_id))
        labelled = team.sentences_by_person(connection, project_id)
        return [
            Contribution(person, labelled.get(person.id, 0), person.id in excluded)
            for person in people.listed(connection)
            if person.id in labelled or person.id in excluded
        ]


def set_excluded(
    workspace: Workspace, project_id: int, actor: Person | None, name: str, excluded: bool
) -> int:
    """Stop counting a person's work in a project, or count it again. Nothing is deleted.

    Returns how many sentences that touches.
    """
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        person = known_person(connection, name)
        team.set_excluded(connection, project, person.id, excluded)
        projects.withdraw_reset(connection, project_id, "exclusion", person.name)
        if touched := _mark_stale(connection, project, person):
            # A warm retrain would go on knowing what it learnt from the excluded labels.
            since = team.first_labelled(connection, project, person.id)
            reason = Reset("exclusion", person.name, since) if excluded else None
            projects.require_cold_fit(connection, project_id, reason)
    refresh_stale(workspace, project_id)
    if touched and project.model_id is not None:
        jobs.request(workspace, project_id, actor, "retrain")
    return touched


def claim(workspace: Workspace, actor: Person | None, old_name: str, account_name: str) -> int:
    """Move the work done under a plain name to an account, and count its sentences."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        old, account = known_person(connection, old_name), account_named(connection, account_name)
        if old.has_account:
            raise RncrfError(f'"{old.name}" is an account, so its labels cannot be claimed.')
        moved = {
            project: _mark_stale(connection, project, old)
            for project in projects.listed(connection)
        }
        for project in filter(moved.get, moved):
            if len(team.excluded_people(connection, project) & {old.id, account.id}) == 1:
                raise RncrfError(
                    f'In the project "{project.name}", the work of only one of these two names '
                    "is excluded. Exclude both or neither, and claim again."
                )
        team.move_work(connection, old.id, account.id)
    for project in moved:
        refresh_stale(workspace, project.id)
    return sum(moved.values())


def _mark_stale(connection: Connection, project: Project, person: Person) -> int:
    keys = annotations.labelled_by(connection, project, person.id)
    annotations.mark_stale(connection, project, keys)
    return len(keys)
