"""The models of a workspace that another project could start from."""

from annotation.learning.bases import Base
from annotation.project_state import LIVE_PRESETS
from annotation.workspace import Workspace
from db import projects
from db.learning import models


def kept_in_projects(workspace: Workspace, but_for: int | None = None) -> list[Base]:
    """Return every kept version that can be a base, each project's newest first."""
    with workspace.database.read() as connection:
        return [
            Base(f'model {version.version} of "{project.name}"', workspace.folder / version.folder)
            for project in projects.listed(connection)
            if project.id != but_for
            for version in reversed(models.listed(connection, project, kept=True))
            if version.folder and version.preset in LIVE_PRESETS
        ]
