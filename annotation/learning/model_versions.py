"""A project's saved models: loading, pinning, pruning and packing them."""

from __future__ import annotations

import io
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.accounts.roles import require_researcher
from annotation.workspace import Workspace
from db import models, projects
from db.records import ModelVersion, Person
from rncrf.errors import RncrfError
from rncrf.progress import Progress, silent
from rncrf.scoring import Measure, Score
from rncrf.spans import BOTH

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
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        version = models.active(connection, project)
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


def prune(workspace: Workspace, project_id: int) -> None:
    """Delete the folders of all but the active, the pinned and the last few models."""
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        older = models.listed(connection, project, kept=True)[:-RECENT_KEPT]
        unwanted = [one for one in older if not one.pinned and one.id != project.model_id]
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
