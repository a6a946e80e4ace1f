"""Queries on projects, and every change of their state."""

from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Row, bindparam, delete, insert, select, update

from db.engine.bulk import delete_some
from db.engine.database import Connection
from db.learning import rankings
from db.records import Project, ProjectSettings, Reset
from db.schema.projects import projects
from db.schema.sentences import sentences
from rncrf.errors import RncrfError

_SETTINGS = TypeAdapter(ProjectSettings)
_LIVE = select(projects).where(~projects.c.deleted)
_BY_ID = _LIVE.where(projects.c.id == bindparam("id"))
_LISTED = _LIVE.order_by(projects.c.id)
_CHANGE = update(projects).where(projects.c.id == bindparam("project"))


def get(connection: Connection, project_id: int) -> Project:
    row = connection.execute(_BY_ID, {"id": project_id}).first()
    if row is None:
        raise RncrfError("This project has been deleted.")
    return _project(row)


def named(connection: Connection, name: str) -> Project | None:
    row = connection.execute(_LIVE.where(projects.c.name == name)).first()
    return _project(row) if row else None


def listed(connection: Connection) -> list[Project]:
    return [_project(row) for row in connection.execute(_LISTED)]


def add(connection: Connection, name: str, now: float, start_from: str | None = None) -> Project:
    settings = {"start_from": start_from}
    new = insert(projects).values(name=name, settings=settings, created_at=now)
    return _project(connection.execute(new.returning(projects)).one())


def rename(connection: Connection, project_id: int, name: str) -> None:
    _set(connection, project_id, name=name)


def store_settings(connection: Connection, project_id: int, settings: ProjectSettings) -> None:
    project = get(connection, project_id)
    if (
        project.settings.parts != settings.parts
        or project.settings.categories != settings.categories
    ):
        rankings.outdate(connection, project.ranking_id)
    _set(connection, project_id, settings=settings_as_json(settings))


def settings_as_json(settings: ProjectSettings) -> dict[str, Any]:
    return {**asdict(settings), "parts": sorted(settings.parts)}


def change_base(connection: Connection, project: Project, start_from: str) -> None:
    """Disown what came from the old base: its models or, before the first, its ranking."""
    store_settings(connection, project.id, replace(project.settings, start_from=start_from))
    require_cold_fit(connection, project.id, Reset("base"))
    count_label_changes(connection, project.id, 1)
    note_attempt(connection, project.id, project.attempted_revision + 1)  # That was no label.
    if project.model_id is None and project.ranking_id is not None:
        _set(connection, project.id, ranking_id=None)
        rankings.remove(connection, project.ranking_id)


def show_import(connection: Connection, project_id: int, import_id: int, last_key: int) -> None:
    """Bring the import, and the sentences up to a key, into sight."""
    _set(connection, project_id, last_import=import_id, last_sentence=last_key)


def pin_parser(connection: Connection, project_id: int, parser: str, is_fallback: bool) -> None:
    _set(connection, project_id, parser=parser, parser_is_fallback=is_fallback)


def advance_parse(connection: Connection, project_id: int, last_key: int) -> None:
    """Let the sentences up to a key, which now have trees, into the queue."""
    _set(connection, project_id, last_parsed=last_key)


def advance_reparse(connection: Connection, project_id: int, parser: str, last_key: int) -> None:
    """Note where an interrupted change of parser can resume."""
    _set(connection, project_id, next_parser=parser, last_reparsed=last_key)


def switch_trees(connection: Connection, project: Project, parser: str, is_fallback: bool) -> None:
    """Put the trees of a finished re-parse in the place of the old ones."""
    pin_parser(connection, project.id, parser, is_fallback)
    advance_parse(connection, project.id, project.last_sentence)
    _set(connection, project.id, parse_revision=project.parse_revision + 1, next_parser=None)


def count_label_changes(connection: Connection, project_id: int, sentences: int) -> int:
    """Note that the labels of so many sentences changed, and return the new revision."""
    raised = _CHANGE.values(label_revision=projects.c.label_revision + sentences)
    returned = connection.execute(
        raised.returning(projects.c.label_revision), {"project": project_id}
    )
    return int(returned.scalar_one())


def note_attempt(connection: Connection, project_id: int, label_revision: int) -> None:
    """Count the labels towards the next retrain from this revision on."""
    _set(connection, project_id, attempted_revision=label_revision)


def require_cold_fit(connection: Connection, project_id: int, reason: Reset | None = None) -> None:
    """Let no model so far be a parent. With a `reason`, they are also called out of date.

    The next retrain is due at the next change of labels, which the caller makes or counts.
    """
    project = get(connection, project_id)
    revision = project.label_revision + 1
    resets = [*project.resets, *([replace(reason, revision=revision)] if reason else [])]
    _set(connection, project_id, reset_revision=revision, resets=list(map(asdict, resets)))


def withdraw_reset(connection: Connection, project_id: int, cause: str, subject: str) -> None:
    """Forget the latest such reason, as what it names has been undone."""
    resets = list(get(connection, project_id).resets)
    if undone := [one for one in resets if (one.cause, one.subject) == (cause, subject)]:
        resets.remove(undone[-1])
        _set(connection, project_id, resets=list(map(asdict, resets)))


def activate(
    connection: Connection, project_id: int, model_id: int | None, ranking_id: int
) -> None:
    _set(connection, project_id, model_id=model_id, ranking_id=ranking_id)


def awaiting_purge(connection: Connection) -> list[int]:
    return list(connection.scalars(select(projects.c.id).where(projects.c.deleted)))


def hide(connection: Connection, project_id: int) -> None:
    """Take the project out of sight and free its name. No user's name has a line break."""
    _set(connection, project_id, deleted=True, name=f"\n{project_id}")


def reveal(connection: Connection, project_id: int, name: str) -> None:
    _set(connection, project_id, deleted=False, name=name)


def purge_some(connection: Connection, project_id: int) -> bool:
    """Remove part of a hidden project, and return whether more is left."""
    if project_id not in awaiting_purge(connection):
        return False
    if delete_some(connection, sentences, sentences.c.project_id == project_id):
        return True
    connection.execute(delete(projects).where(projects.c.id == project_id))
    return False


def _set(connection: Connection, project_id: int, **values: object) -> None:
    connection.execute(_CHANGE, {"project": project_id, **values})


def _project(row: Row[Any]) -> Project:
    settings, resets = (
        _SETTINGS.validate_python(row.settings),
        tuple(Reset(**one) for one in row.resets),
    )
    return Project(**{**row._asdict(), "settings": settings, "resets": resets})
