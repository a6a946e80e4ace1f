"""Making, finding and setting up projects."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from filelock import FileLock, Timeout

from annotation.accounts.roles import require_researcher
from annotation.current_labels import refresh_stale
from annotation.names import clean_name
from annotation.project_state import LIVE_PRESETS, first_base
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.learning import models
from db.records import TASKS, Counts, ModelVersion, Person, Project, ProjectSettings
from db.texts import imports, sentences
from db.texts.imports import ImportedFile
from rncrf.active.strategies import STRATEGIES
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import LANGUAGES

MOST_ANNOTATORS = 10
LONGEST_GUIDELINES = 100_000


class NameTakenError(RncrfError):
    """Another project has the name."""


@dataclass(frozen=True, slots=True)
class Status:
    project: Project
    total: Counts
    train: Counts
    test: Counts
    files: tuple[ImportedFile, ...]
    model: ModelVersion | None
    final: ModelVersion | None


def list_projects(workspace: Workspace) -> list[Project]:
    with workspace.database.read() as connection:
        return projects.listed(connection)


def get_project(workspace: Workspace, project_id: int) -> Project:
    with workspace.database.read() as connection:
        return projects.get(connection, project_id)


def find_project(workspace: Workspace, name: str) -> Project | None:
    with workspace.database.read() as connection:
        return projects.named(connection, clean_name(name, "The project's name"))


def project_named(workspace: Workspace, name: str) -> Project:
    if project := find_project(workspace, name):
        return project
    names = ", ".join(f'"{project.name}"' for project in list_projects(workspace))
    remedy = f"It has {names}." if names else "`rncrf import` makes one."
    raise RncrfError(f'There is no project "{name}" in {workspace.folder}. {remedy}')


def create_project(workspace: Workspace, actor: Person | None, name: str) -> Project:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        name = _free_name(connection, name)
        return projects.add(connection, name, workspace.clock(), first_base())


def find_or_create_project(
    workspace: Workspace, actor: Person | None, name: str
) -> tuple[Project, bool]:
    """Return the project, and whether it is new."""
    if project := find_project(workspace, name):
        return project, False
    try:
        return create_project(workspace, actor, name), True
    except NameTakenError:
        return find_or_create_project(workspace, actor, name)


def unused_name(workspace: Workspace, wanted: str) -> str:
    taken = {project.name for project in list_projects(workspace)}
    numbered = (f"{wanted} {number}" for number in range(2, len(taken) + 3))
    return next(name for name in (wanted, *numbered) if name not in taken)


def rename_project(workspace: Workspace, project_id: int, actor: Person | None, name: str) -> None:
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        projects.rename(connection, project_id, _free_name(connection, name))


def change_settings(
    workspace: Workspace, project_id: int, actor: Person | None, **changes: Any
) -> Project:
    """Change the named fields of `ProjectSettings`."""
    require_researcher(workspace, actor)
    if changes.get("task", TASKS[0]) not in TASKS:
        raise RncrfError(f'"{changes["task"]}" is not one of {", ".join(TASKS)}.')
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        settings = project.settings.changed(**changes)
        if project.parser and settings.language != project.settings.language:
            raise RncrfError("The project has sentences, so a new language needs a new parse.")
        _check(settings)
        projects.store_settings(connection, project_id, settings)
        return projects.get(connection, project_id)


def status(workspace: Workspace, project_id: int) -> Status:
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        return Status(
            project,
            total=sentences.counts(connection, project),
            train=sentences.counts(connection, project, "train"),
            test=sentences.counts(connection, project, "test"),
            files=tuple(imports.files(connection, project)),
            model=models.active(connection, project),
            final=models.final(connection, project),
        )


def bulk_lock(workspace: Workspace, project_id: int) -> FileLock:
    """Held by whoever imports into the project or parses it. It dies with its process."""
    return FileLock(workspace.subfolder("locks") / f"project-{project_id}.lock", is_singleton=True)


@contextmanager
def sole_writer(
    workspace: Workspace, project_id: int, progress: Progress = silent
) -> Iterator[None]:
    """Wait for the project's `bulk_lock`, saying so."""
    lock = bulk_lock(workspace, project_id)
    while True:
        try:
            lock.acquire(timeout=0.5)
            break
        except Timeout:
            progress("Waiting for another import or parse to finish", None)
    try:
        yield
    finally:
        lock.release()


def _free_name(connection: Connection, name: str) -> str:
    name = clean_name(name, "The project's name")
    if projects.named(connection, name):
        raise NameTakenError(f'There is already a project "{name}". Choose another name.')
    return name


def _check(settings: ProjectSettings) -> None:
    if settings.preset not in (None, *LIVE_PRESETS):
        raise RncrfError(f"The preset for retraining must be one of {', '.join(LIVE_PRESETS)}.")
    if settings.strategy not in (None, *STRATEGIES):
        raise RncrfError(f'"{settings.strategy}" is not one of {", ".join(STRATEGIES)}.')
    if settings.language not in LANGUAGES:
        raise RncrfError(f'There is no language "{settings.language}".')
    if settings.retrain_every < 0:
        raise RncrfError("The number of labels between retrains cannot be negative.")
    if not 0 <= settings.overlap_share <= 1:
        raise RncrfError("The share of sentences with several annotators must be from 0 to 1.")
    if not 2 <= settings.overlap_annotators <= MOST_ANNOTATORS:
        raise RncrfError(f"A shared sentence gets from 2 to {MOST_ANNOTATORS} annotators.")
    if len(settings.guidelines or "") > LONGEST_GUIDELINES:
        raise RncrfError(f"The guidelines may have at most {LONGEST_GUIDELINES:,} characters.")
