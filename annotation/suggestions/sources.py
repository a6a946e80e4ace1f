"""A project's outside sources of suggestions, and the choice of which annotators see."""

from typing import Final

from annotation.accounts.roles import require_researcher
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.predictions import suggestions
from db.predictions.suggestions import PredictionCounts, Source
from db.records import Person, Project
from rncrf.errors import RncrfError
from rncrf.formats.files.source import listed, quoted

MODEL: Final = "model"
"""What the command line calls the project's own model."""

_KINDS: Final = {"base": "base", "file": "file", "llm": "language model"}


def title(source: Source | None) -> str:
    return f"{source.name} ({_KINDS[source.kind]})" if source else "The project's model"


def source_called(workspace: Workspace, project_id: int, name: str) -> Source:
    """Return the file or language model of that name, if it has predictions."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        known = {
            source.name: source
            for source in suggestions.listed(connection, project)
            if suggestions.count_predictions(connection, project, source.id) != PredictionCounts()
        }
    if name not in known:
        raise RncrfError(
            f"No file or language model called {quoted(name)} has predictions in this project. "
            + (f"Choose from {listed(known)}." if known else "It has none yet.")
        )
    return known[name]


def revision(workspace: Workspace, project: Project) -> tuple[int, int] | None:
    """Return a value that changes when the sentences in a browser may have new suggestions."""
    if project.settings.suggestions_from is None:
        return None
    with workspace.database.read() as connection:
        return project.settings.suggestions_from, suggestions.last_stored(connection)


def show_from(
    workspace: Workspace, project_id: int, actor: Person | None, source_id: int | None
) -> None:
    """Choose whose suggestions annotators see. `None` is the project's model."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        if source_id is not None:
            _check_own(connection, project_id, source_id)
        choose(connection, project_id, source_id)


def choose(connection: Connection, project_id: int, source_id: int | None) -> None:
    settings = projects.get(connection, project_id).settings
    projects.store_settings(connection, project_id, settings.changed(suggestions_from=source_id))


def forget(workspace: Workspace, project_id: int, actor: Person | None, source_id: int) -> None:
    """Delete a source's predictions. Labels that were made with them keep its name."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        _check_own(connection, project_id, source_id)
        if projects.get(connection, project_id).settings.suggestions_from == source_id:
            choose(connection, project_id, None)
    more = True
    while more:
        with workspace.database.write_part() as connection:
            more = suggestions.forget_some(connection, source_id)


def _check_own(connection: Connection, project_id: int, source_id: int) -> None:
    own = suggestions.listed(connection, projects.get(connection, project_id))
    if not any(one.id == source_id and one.kind != "base" for one in own):
        raise RncrfError("That source of suggestions is not one of this project's.")
