"""Which of the tools for a team have anything to work on."""

from dataclasses import dataclass

from annotation.workspace import Workspace
from db.access import people
from db.labels import team
from db.labels.teamwork import has_several_authors
from db.records import Project


@dataclass(frozen=True, slots=True)
class Teamwork:
    has_people: bool
    """There are accounts, or several names, to manage."""
    is_shared: bool
    """Several people have labelled in the project, or its settings ask them to."""
    has_cases: bool
    """A researcher may have a dispute or a flag to settle."""


def teamwork(workspace: Workspace, project: Project | None) -> Teamwork:
    with workspace.database.read() as connection:
        shared = cases = False
        if project:
            shared = project.settings.overlap_share > 0 or has_several_authors(connection, project)
            cases = shared or bool(
                team.open_flags(connection, project) or team.disputed_keys(connection, project)
            )
        several = people.any_account(connection) or len(people.listed(connection)) > 1
    return Teamwork(several or shared, shared, cases)
