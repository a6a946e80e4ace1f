"""The jobs that nobody has to ask for."""

from contextlib import suppress

from filelock import Timeout

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.job_arguments import ParseRequest
from annotation.learning.outlook import read_learning
from annotation.learning.ranking import GAVE_WAY
from annotation.learning.training_options import TrainOptions
from annotation.project_state import (
    awaits_trees,
    base_should_rank_first,
    has_sample_trees,
    ranking_is_behind,
    retrain_is_due,
)
from annotation.projects.catalogue import bulk_lock, get_project, list_projects
from annotation.workspace import Workspace
from db import projects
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
                self._ask(project, "parse", project.last_sentence, ParseRequest(finish=True))
            recent = jobs.recent(self._workspace, project.id, "retrain", "rank", "start")
            pending = {job.kind for job in recent if job.pending}
            # A base can rank what a ready-made project has so far, but its labels are incomplete.
            filling = "start" in pending
            if "retrain" in pending:
                continue
            # Read again, as a job may have ended since the projects were listed.
            with self._workspace.database.read() as connection:
                project = projects.get(connection, project.id)
                now = read_learning(connection, project)
            trees = (project.parse_revision, project.last_parsed)
            gave_way = max((job.id for job in recent if job.result == GAVE_WAY), default=None)
            ranked = (trees, project.settings, project.ranking_id, gave_way)
            labelled = (project.label_revision, project.reset_revision, trees)
            is_first, is_ranking = base_should_rank_first(now), "rank" in pending
            if is_first and is_ranking:
                continue
            is_behind = ranking_is_behind(project, now.ranking)
            # Each in turn, until one is asked for: a job that failed must not block the others.
            for due, kind, state, arguments in (
                (is_first, "rank", ranked, None),
                # Any but the first ranking gives way to it.
                (
                    retrain_is_due(now) and not filling,
                    "retrain",
                    labelled,
                    TrainOptions(warm=True, automatic=True),
                ),
                (is_behind and not filling and not is_ranking, "rank", ranked, None),
            ):
                if due and self._ask(project, kind, state, arguments):
                    break
            if (
                not filling
                and has_sample_trees(project)
                and (name := local_parser_name(project.settings.language))
            ):
                self._ask(project, "parse", name, ParseRequest(name))

    def _parse_was_abandoned(self, project: Project) -> bool:
        """An import holds the lock until it has parsed everything, or is killed."""
        if not awaits_trees(project):
            return False
        with suppress(Timeout), bulk_lock(self._workspace, project.id).acquire(timeout=0):
            return awaits_trees(get_project(self._workspace, project.id))
        return False

    def _ask(
        self,
        project: Project,
        kind: str,
        state: object,
        arguments: TrainOptions | ParseRequest | None,
    ) -> bool:
        request = (project.id, kind, arguments)
        if self._asked.get(request) == state:
            return False
        jobs.request(self._workspace, project.id, OPERATOR, kind, arguments)
        self._asked[request] = state
        return True
