"""The versions of a project's model."""

from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import Row, bindparam, func, insert, select, update

from db.engine.database import Connection
from db.packing import COVERS, covers_code
from db.records import ModelVersion, Project
from db.schema.learning import models

_BY_ID = select(models).where(
    models.c.project_id == bindparam("project"), models.c.id == bindparam("model")
)


def add(connection: Connection, project: Project, model: ModelVersion) -> ModelVersion:
    last = select(func.max(models.c.version)).where(models.c.project_id == project.id)
    values = asdict(model) | {
        "id": None,
        "project_id": project.id,
        "version": (connection.scalar(last) or 0) + 1,
        "ready": covers_code(model.ready),
    }
    return _version(connection.execute(insert(models).values(values).returning(models)).one())


def get(connection: Connection, project: Project, model_id: int | None) -> ModelVersion | None:
    row = connection.execute(_BY_ID, {"project": project.id, "model": model_id}).first()
    return _version(row) if row else None


def active(connection: Connection, project: Project) -> ModelVersion | None:
    return get(connection, project, project.model_id)


def final(connection: Connection, project: Project) -> ModelVersion | None:
    chosen = models.c.version == project.settings.final_model
    row = connection.execute(
        select(models).where(models.c.project_id == project.id, chosen)
    ).first()
    return _version(row) if row else None


def in_use(connection: Connection, project: Project) -> ModelVersion | None:
    """Return the model that tags and exports: the final one, or else the active one."""
    return final(connection, project) or active(connection, project)


def listed(connection: Connection, project: Project, *, kept: bool = False) -> list[ModelVersion]:
    """Return every version, or only those that still have a folder, oldest first."""
    query = select(models).where(models.c.project_id == project.id).order_by(models.c.version)
    if kept:
        query = query.where(models.c.folder.is_not(None))
    return [_version(row) for row in connection.execute(query)]


def change(connection: Connection, model_id: int, **values: Any) -> None:
    connection.execute(update(models).where(models.c.id == model_id).values(values))


def _version(row: Row[Any]) -> ModelVersion:
    values = {field.name: getattr(row, field.name) for field in fields(ModelVersion)}
    return ModelVersion(**{**values, "ready": COVERS[row.ready]})
