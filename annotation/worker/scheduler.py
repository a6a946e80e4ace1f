"""The jobs that nobody has to ask for."""

from contextlib import suppress

from filelock import Timeout

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.project_state import (
    awaits_trees,
    has_sample_trees,
    ranking_is_behind,
    retrain_is_due,
)
from annotation.projects.catalogue import bulk_lock, get_project, list_projects
from annotation.workspace import Workspace
from db import models, rankings
from db.records import Project
from rncrf.parsers.loading import local_parser_name


class Scheduler:
    """Reads what is due off each project's state, so that no request can be lost in a crash."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # The state in which each job was last asked for: one that fails is not asked for again.
        self._asked: dict[tuple[object, ...], object] = {}

    def step(self) -> None:
        for project in list_projects(self._workspace):
            if self._parse_was_abandoned(project):
                self._ask(project, "parse", project.last_sentence, finish=True)
            with self._workspace.database.read() as connection:
                model = models.active(connection, project)
                ranking = rankings.active(connection, project)
            pending = {
                job.kind
                for job in jobs.recent(self._workspace, project.id, "retrain", "rank", "start")
                if job.pending
            }
            if pending:
                continue
            trees = (project.parse_revision, project.last_parsed)
            if retrain_is_due(project, model):
                state = (project.label_revision, project.reset_revision, trees)
                self._ask(project, "retrain", state, warm=True, automatic=True)
            elif ranking_is_behind(project, ranking):
                self._ask(project, "rank", (trees, project.settings.strategy, project.ranking_id))
            if has_sample_trees(project) and (name := local_parser_name()):
                self._ask(project, "parse", name, parser=name)

    def _parse_was_abandoned(self, project: Project) -> bool:
        """An import holds the lock until it has parsed everything, or is killed."""
        if not awaits_trees(project):
            return False
        with suppress(Timeout), bulk_lock(self._workspace, project.id).acquire(timeout=0):
            return awaits_trees(get_project(self._workspace, project.id))
        return False

    def _ask(self, project: Project, kind: str, state: object, **arguments: object) -> None:
        request = (project.id, kind, *arguments)
        if self._asked.get(request) != state:
            jobs.request(self._workspace, project.id, OPERATOR, kind, arguments)
            self._asked[request] = state
