"""Starting an audit, making it larger, and discarding it."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.auditing.filling import predict
from annotation.auditing.report import read_report
from annotation.job_arguments import arguments_of
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import annotations, audits
from db.records import Job, Person, Project, StoredSentence
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress, silent

JOB_KIND: Final = "audit"
USUAL_SIZE: Final = 100
LARGEST_DRAW: Final = 5_000


@dataclass(frozen=True, slots=True)
class Draw:
    size: int
    more: bool = False
    """Add to the present audit's sample, where otherwise a new audit takes its place."""

    def __post_init__(self) -> None:
        if not 1 <= self.size <= LARGEST_DRAW:
            raise RncrfError(f"An audit draws 1 to {LARGEST_DRAW:,} sentences, not {self.size:,}.")


def request_draw(
    workspace: Workspace, project_id: int, actor: Person | None, size: int, more: bool = False
) -> Job:
    return jobs.request(workspace, project_id, actor, JOB_KIND, Draw(size, more))


def run_draw(workspace: Workspace, job: Job, progress: Progress) -> dict[str, int]:
    drawn = draw(workspace, job.project_id, OPERATOR, arguments_of(job, Draw), progress=progress)
    return {"drawn": len(drawn)}


def draw(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    wanted: Draw,
    *,
    seed: int | None = None,
    progress: Progress = silent,
) -> list[StoredSentence]:
    """Put a uniform sample of what the model would fill in at the head of the queue.

    The model's predictions for all of those sentences are stored now, so nothing that it or a
    later model learns can change what is being measured.
    """
    require_researcher(workspace, actor)
    if wanted.more:
        with workspace.database.write() as connection:
            project = projects.get(connection, project_id)
            report = read_report(connection, project)
            if report is None or not report.can_grow:
                raise RncrfError(
                    f'"{project.name}" has no audit that can take more sentences. Draw a new one.'
                )
            return _add_to_sample(connection, project, wanted.size)

    found = predict(workspace, project_id, progress)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        # People have gone on labelling meanwhile.
        current = audits.training_labels(connection, project)
        lacking = [
            one
            for one in found.sentences
            if one.key in current and not found.scope.is_met_by(current[one.key])
        ]
        if not lacking:
            raise RncrfError(
                f'The model has nothing to fill in among the training sentences of "{project.name}"'
                ", so there is nothing to audit."
            )
        order = np.random.default_rng(seed).permutation(len(lacking))
        shuffled = [lacking[place] for place in order]
        audits.begin(connection, project, found.model, found.scope, shuffled, workspace.clock())
        return _add_to_sample(connection, project, wanted.size)


def discard(workspace: Workspace, project_id: int, actor: Person | None, audit_id: int) -> None:
    """Forget the audit, if it is still the present one. The labels that were made for it stay."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        if (audit := audits.present(connection, project)) and audit.id == audit_id:
            audits.discard(connection, project)


def _add_to_sample(connection: Connection, project: Project, size: int) -> list[StoredSentence]:
    audit = audits.present(connection, project)
    assert audit is not None
    keys = audits.draw(connection, project, audit, size, annotations.last_id(connection))
    stored = sentences.by_keys(connection, project, keys)
    return [stored[key] for key in keys]
