"""What a project's learning is doing, and what it waits for."""

from dataclasses import dataclass

from annotation.learning.forecasting import Prospect, read_prospect
from annotation.project_state import (
    Learning,
    has_base,
    serves_queue,
)
from db import jobs
from db.engine.database import Connection
from db.labels import audits
from db.labels.audits import Sample
from db.labels.progress import examples_of
from db.learning import models, rankings
from db.predictions import suggestions
from db.predictions.suggestions import Source
from db.records import Project
from db.texts import sentences
from rncrf.active.ranking import MINIMUM_EXAMPLES
from rncrf.text.labels import BOTH

_LEARNING = ("retrain", "rank")
_ASKING = ("llm", "predictions")


@dataclass(frozen=True, slots=True)
class Outlook:
    learning: Learning
    training: bool
    asking: bool
    """Whether suggestions from a file or a language model are coming in."""
    failure: str | None
    """Why the latest retrain or ranking failed, if it did."""
    base: Source | None
    """The base that made the present ranking."""
    outside: Source | None
    """The file or language model whose suggestions come first."""
    prospect: Prospect | None
    audit: Sample

    @property
    def ranked(self) -> bool:
        """Whether a model or a base has ranked the queue under its present trees."""
        project, ranking = self.learning.project, self.learning.ranking
        is_by_a_model = bool(ranking and (ranking.model_id or ranking.source_id))
        return is_by_a_model and serves_queue(project, ranking)


def read_learning(connection: Connection, project: Project) -> Learning:
    active = models.active(connection, project)
    unready = BOTH - active.ready if active else BOTH
    return Learning(
        project,
        active,
        rankings.active(connection, project),
        labelled=min(sentences.counts(connection, project, "train").labelled.values()),
        examples={
            label: examples_of(connection, project, label, MINIMUM_EXAMPLES)
            for label in sorted(unready)
            if active or not has_base(project)
        },
    )


def read_outlook(connection: Connection, project: Project) -> Outlook:
    learning = read_learning(connection, project)
    latest = [job for kind in _LEARNING for job in jobs.recent(connection, project.id, [kind], 1)]
    newest = max(latest, key=lambda job: job.id, default=None)
    ranking = learning.ranking
    return Outlook(
        learning,
        training=any(job.pending and job.kind == "retrain" for job in latest),
        asking=any(job.pending for job in jobs.recent(connection, project.id, _ASKING, 1)),
        failure=newest.error if newest else None,
        base=suggestions.source(connection, ranking.source_id if ranking else None),
        outside=suggestions.source(connection, project.settings.suggestions_from),
        prospect=read_prospect(connection, project),
        audit=audits.sample(connection, project),
    )
