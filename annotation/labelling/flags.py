"""Sentences that someone wants a researcher to look at."""

from typing import Final

from annotation.accounts.roles import require_annotator, require_researcher
from annotation.labelling.versions import stored_sentence
from annotation.workspace import Workspace
from db import projects
from db.labels import team
from db.labels.team import Flag
from db.records import Person
from rncrf.errors import RncrfError

LONGEST_COMMENT: Final = 2000


def flag(
    workspace: Workspace,
    project_id: int,
    person: Person,
    key: int,
    comment: str,
    uid: str,
    text: str | None = None,
) -> None:
    """Flag a sentence. The same `uid` twice flags it once."""
    require_annotator(workspace, person)
    if len(comment) > LONGEST_COMMENT:
        raise RncrfError(f"A flag's comment may have at most {LONGEST_COMMENT:,} characters.")
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        stored_sentence(connection, project, key, text)
        team.add_flag(connection, project, uid, key, person.id, comment.strip(), workspace.clock())


def open_flags(workspace: Workspace, project_id: int, actor: Person | None) -> list[Flag]:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        return team.open_flags(connection, projects.get(connection, project_id))


def resolve_flags(
    workspace: Workspace, project_id: int, actor: Person | None, key: int, newest: int | None = None
) -> None:
    """Close a sentence's flags, up to the newest that was shown. They stay in its history."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        team.resolve_flags(connection, projects.get(connection, project_id), key, newest)
