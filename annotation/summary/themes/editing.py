"""A researcher's changes to the common complaints and praise. They outlast models and files."""

from annotation.accounts.roles import require_researcher
from annotation.names import clean_name
from annotation.workspace import Workspace
from db.engine.database import Connection
from db.predictions import themes
from db.predictions.themes import Theme
from db.records import Person
from rncrf.errors import RncrfError


def rename_theme(
    workspace: Workspace, project_id: int, actor: Person | None, number: int, name: str
) -> None:
    """With no name, a customer's sentence stands for it again."""
    require_researcher(workspace, actor)
    cleaned = clean_name(name, "The name") if name.strip() else None
    with workspace.database.write() as connection:
        _standing(connection, project_id, number)
        themes.change(connection, project_id, [number], name=cleaned)


def hide_theme(
    workspace: Workspace, project_id: int, actor: Person | None, number: int, *, hidden: bool
) -> None:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        _standing(connection, project_id, number)
        themes.change(connection, project_id, [number], hidden=hidden)


def merge_themes(
    workspace: Workspace, project_id: int, actor: Person | None, number: int, into: int
) -> None:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        moved, target = (_standing(connection, project_id, one) for one in (number, into))
        if number == into or moved.sign != target.sign:
            raise RncrfError("Choose another group of the same list to merge it into.")
        numbers = [number, *_merged_into(connection, project_id, number)]
        themes.change(connection, project_id, numbers, merged_into=into)


def separate_themes(
    workspace: Workspace, project_id: int, actor: Person | None, number: int
) -> None:
    """Undo every merge into this theme."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        numbers = _merged_into(connection, project_id, number)
        themes.change(connection, project_id, numbers, merged_into=None)


def has_merged(workspace: Workspace, project_id: int, number: int) -> bool:
    with workspace.database.read() as connection:
        return bool(_merged_into(connection, project_id, number))


def _merged_into(connection: Connection, project_id: int, number: int) -> list[int]:
    return [
        one.number for one in themes.listed(connection, project_id) if one.merged_into == number
    ]


def _standing(connection: Connection, project_id: int, number: int) -> Theme:
    for theme in themes.listed(connection, project_id):
        if theme.number == number and theme.merged_into is None:
            return theme
    raise RncrfError("That group has been changed by someone else, and nothing was done.")
