"""Keeping a project's list of categories in step with its labels."""

from collections.abc import Iterable
from dataclasses import replace

from db import projects
from db.engine.database import Connection
from db.labels import categories
from db.records import Category


def gather(connection: Connection, project_id: int, names: Iterable[str]) -> None:
    """Add to the project's list whichever of the names it lacks."""
    settings = projects.get(connection, project_id).settings
    known = {*settings.renamed, *(one.name for one in settings.categories)}
    if new := tuple(map(Category, sorted(set(names) - known))):
        listed = replace(settings, categories=settings.categories + new)
        projects.store_settings(connection, project_id, listed)


def gather_imported(connection: Connection, project_id: int, import_id: int) -> None:
    """List a file's categories, and mark stale the sentences that have them under former names."""
    names = categories.in_import(connection, import_id)
    gather(connection, project_id, names)
    project = projects.get(connection, project_id)
    categories.mark_stale(connection, project, names.intersection(project.settings.renamed))
