"""Queries on the categories that annotations have, as they were spelt there."""

from collections.abc import Collection

from sqlalchemy import case, func, literal, select
from sqlalchemy.dialects.sqlite import insert

from db.engine.bulk import among
from db.engine.database import Connection
from db.records import Project
from db.schema.labels import annotations, quads, stale

_CATEGORISED = quads.c.category.is_not(None)


def in_import(connection: Connection, import_id: int) -> set[str]:
    theirs = select(annotations.c.id).where(annotations.c.import_id == import_id)
    query = select(quads.c.category).where(_CATEGORISED, quads.c.annotation_id.in_(theirs))
    return set(connection.scalars(query.distinct()))


def sentences_by_category(connection: Connection, project: Project) -> dict[str, int]:
    """Count the sentences of which any version has the category, under any of its names."""
    renamed = project.settings.renamed
    spelt = quads.c.category
    name = case(renamed, value=spelt, else_=spelt) if renamed else spelt
    query = (
        select(name, func.count(annotations.c.sentence_id.distinct()))
        .join_from(quads, annotations)
        .where(_CATEGORISED, annotations.c.project_id + 0 == project.id)
        .group_by(name)
    )
    return {row[0]: row[1] for row in connection.execute(query)}


def mark_stale(connection: Connection, project: Project, names: Collection[str]) -> None:
    """Mark the sentences of which any version has one of the names."""
    keys = (
        select(annotations.c.project_id, literal(0), annotations.c.sentence_id)
        .join_from(quads, annotations)
        .where(among(quads.c.category, names), annotations.c.project_id + 0 == project.id)
    )
    columns = ("project_id", "import_id", "sentence_id")
    connection.execute(insert(stale).from_select(columns, keys).prefix_with("OR IGNORE"))
