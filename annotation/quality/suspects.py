"""Finding labels that are probably wrong, and keeping or fixing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.current_labels import refresh_stale, resolve
from annotation.labelling import saving
from annotation.labelling.saving import Submission
from annotation.labelling.versions import Outcome, seen_in
from annotation.learning.bases import live_settings
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import annotations, review
from db.records import Annotation, Job, Person, Project, Seen
from db.texts import sentences
from rncrf.active.disagreement import WORTH_READING, find_disagreements
from rncrf.active.learner import Learner
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Labels
from rncrf.text.sentences import Sentence

JOB_KIND = "review"
KEPT_IN_A_ROW = 20


@dataclass(frozen=True, slots=True)
class Item:
    """A sentence with its current labels, and those that the model would give it."""

    key: int
    sentence: Sentence
    proposal: Labels
    strength: float
    """Minus the log probability that the model gives the labels at their least likely token."""
    seen: Seen

    @property
    def doubts_quads(self) -> bool:
        """Whether the model doubts the quads more than the spans."""
        return bool(self.proposal.parts)

    @property
    def proposed(self) -> Labels:
        """The proposal, with its own quads or else with the sentence's moved onto its spans."""
        labels = self.sentence.labels
        if self.doubts_quads:
            return self.proposal.having_looked_for(labels.parts)
        return resolve(Annotation(self.key, "import", one, 0.0) for one in (labels, self.proposal))


@dataclass(frozen=True, slots=True)
class Queue:
    head: Sequence[Item]
    waiting: int
    worth_reading: int
    """How many of those, from the first, are doubted enough to be worth a person's time."""
    has_dried_up: bool
    """Whether the last `KEPT_IN_A_ROW` were all right, which says more than any chance does."""
    has_findings: bool
    """Whether the last check found anything, even if all of that has been dealt with."""


def request_check(workspace: Workspace, project_id: int, actor: Person | None) -> Job:
    return jobs.request(workspace, project_id, actor, JOB_KIND)


def run_review(workspace: Workspace, job: Job, progress: Progress) -> dict[str, int]:
    return {"checked": find_suspects(workspace, job.project_id, OPERATOR, progress=progress)}


def find_suspects(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> int:
    """Build the queue anew from the training split, and return how many sentences were checked.

    It leaves out sentences that were reviewed before, and disputes, which are adjudicated.
    """
    require_researcher(workspace, actor)
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        labelled = list(sentences.trainable(connection, project))
        reviewed = review.reviewed(connection, project)
    # No base, which would vouch for those of its own suggestions that were accepted unread.
    learner = Learner(
        live_settings(workspace, project_id),
        project.parser or "none",
        seed=seed,
        cache=workspace.cache,
        progress=progress,
    )
    disagreements = find_disagreements([stored.sentence for stored in labelled], learner)
    suspects = [
        review.Suspect(stored.key, stored.revision, found.strength, found.proposal)
        for found in disagreements
        if (stored := labelled[found.index]).key not in reviewed
        and not stored.sentence.labels.in_dispute
    ]
    with workspace.database.write() as connection:
        review.replace_all(connection, project, suspects)
    return len(labelled)


def queue(workspace: Workspace, project_id: int, actor: Person | None, count: int) -> Queue:
    """Return the strongest disagreements whose labels have not changed since they were found."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        worst = review.worst(connection, project, count)
        stored = sentences.by_keys(connection, project, [suspect.key for suspect in worst])
        histories = annotations.histories(connection, project, stored)
        waiting = review.count_waiting(connection, project)
        worth_reading = review.count_waiting(connection, project, -log(WORTH_READING))
        has_dried_up = _has_dried_up(connection, project)
        has_findings = review.has_suspects(connection, project)
    head = [
        Item(
            one.key,
            stored[one.key].sentence,
            one.proposal,
            one.score,
            seen_in(histories[one.key]),
        )
        for one in worst
    ]
    return Queue(head, waiting, worth_reading, has_dried_up, has_findings)


def _has_dried_up(connection: Connection, project: Project) -> bool:
    keys = review.last_decided(connection, project, KEPT_IN_A_ROW)
    return len(keys) == KEPT_IN_A_ROW and all(
        _content(resolve(history)) == _content(resolve(history[:-1]))
        for history in annotations.histories(connection, project, keys).values()
    )


def _content(labels: Labels) -> tuple[object, ...]:
    return [span.identity for span in labels.spans], labels.quads


def decide(
    workspace: Workspace, project_id: int, person: Person, submission: Submission
) -> Outcome:
    """Store the kept or fixed labels as an adjudication, which takes them out of the queue."""
    return saving.adjudicate(
        workspace, project_id, person, replace(submission, reason=review.REASON)
    )
