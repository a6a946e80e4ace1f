"""A project's saved models: loading, choosing, pinning, pruning and packing them."""

from __future__ import annotations

import io
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.accounts.roles import require_researcher
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.learning import models
from db.records import ModelVersion, Person, Project
from rncrf.errors import RncrfError
from rncrf.metrics.scoring import Measure, Score
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import BOTH

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

RECENT_KEPT = 3
HELD_IN_MEMORY = 3
_in_memory: dict[Path, Model] = {}


def versions(workspace: Workspace, project_id: int) -> list[ModelVersion]:
    """Return every version, oldest first. The figures outlive the folders."""
    with workspace.database.read() as connection:
        return models.listed(connection, projects.get(connection, project_id))


def active_version(workspace: Workspace, project_id: int) -> ModelVersion:
    return _required(workspace, project_id, models.active)


def version_in_use(workspace: Workspace, project_id: int) -> ModelVersion:
    """Return the final model, or with none chosen the active one."""
    return _required(workspace, project_id, models.in_use)


def _required(
    workspace: Workspace,
    project_id: int,
    find: Callable[[Connection, Project], ModelVersion | None],
) -> ModelVersion:
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        version = find(connection, project)
    if version is None:
        raise RncrfError(
            f'The project "{project.name}" has no model yet. Press Retrain, or run `rncrf train`.'
        )
    return version


def scores_of(version: ModelVersion) -> dict[Measure, Score]:
    """Return its test scores from when it was trained, for the labels that it had learnt."""
    tested = version.figures["test"]
    unready = BOTH - version.ready
    return {
        measure: Score(**counts) for measure, counts in tested.items() if measure not in unready
    }


def folder_of(workspace: Workspace, version: ModelVersion) -> Path:
    if version.folder is None:
        raise RncrfError(f"Only the figures of model {version.version} were kept.")
    return workspace.folder / version.folder


def load(workspace: Workspace, version: ModelVersion) -> Model:
    """Imports torch, so it is not for the web process."""
    return load_folder(workspace, folder_of(workspace, version))


def load_folder(workspace: Workspace, folder: Path, progress: Progress = silent) -> Model:
    from rncrf.model.tagger import Model

    held = _in_memory.pop(folder, None) or Model.load(folder, progress=progress)
    return hold_in_memory(folder, replace(held, cache=workspace.cache))


def hold_in_memory(folder: Path, model: Model) -> Model:
    _in_memory[folder] = model
    for old in list(_in_memory)[:-HELD_IN_MEMORY]:
        del _in_memory[old]
    return model


def pin(
    workspace: Workspace, project_id: int, actor: Person | None, model_id: int, pinned: bool
) -> None:
    """Keep a version's folder for good, or stop keeping it."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        if models.get(connection, projects.get(connection, project_id), model_id):
            models.change(connection, model_id, pinned=pinned)


def choose_final(
    workspace: Workspace, project_id: int, actor: Person | None, number: int | None
) -> None:
    """Tag and export with this version from now on, or with `None` with the active one."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        kept = [
            one.version
            for one in models.listed(connection, project, kept=True)
            if folder_of(workspace, one).is_dir()
        ]
        if number is not None and number not in kept:
            raise RncrfError(
                f'"{project.name}" has not kept a model {number}. '
                f"Its kept models: {', '.join(map(str, kept)) or 'none'}."
            )
        projects.store_settings(
            connection, project_id, project.settings.changed(final_model=number)
        )


def prune(workspace: Workspace, project_id: int) -> None:
    """Delete the folders of all but the active, the final, the pinned and the last few models."""
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        older = models.listed(connection, project, kept=True)[:-RECENT_KEPT]
        in_use = (models.active(connection, project), models.final(connection, project))
        unwanted = [one for one in older if not one.pinned and one not in in_use]
        for version in unwanted:
            models.change(connection, version.id, folder=None)
    for version in unwanted:
        shutil.rmtree(folder_of(workspace, version), ignore_errors=True)


def zipped(workspace: Workspace, actor: Person | None, version: ModelVersion) -> bytes:
    """Return the model's folder as a zip file, to use on another machine."""
    require_researcher(workspace, actor)
    folder = folder_of(workspace, version)
    if not folder.is_dir():
        raise RncrfError(f"The folder of model {version.version} is missing. Retrain to get one.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, Path(f"model-{version.version}") / path.relative_to(folder))
    return packed.getvalue()
