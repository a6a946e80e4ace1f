"""What a dataset should have before it is published. It advises, and never blocks."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Final

from annotation import jobs
from annotation.accounts.roles import require_researcher
from annotation.auditing.report import read_report
from annotation.projects.catalogue import Status, status
from annotation.wording import counted
from annotation.workspace import Workspace
from db.engine.database import Connection
from db.labels import review, team
from db.records import Person, Project
from db.texts import sentences
from rncrf.text.labels import LABELS

WANTED_MARGIN: Final = 3.0
"""Half the width of a test F1's 95% interval, in points."""
WANTED_SHARED: Final = 50
_USUAL_F1: Final = 0.8
_TEST_SENTENCES_READ: Final = 5000


@dataclass(frozen=True, slots=True)
class Line:
    title: str
    is_met: bool
    state: str
    screen: str | None
    """Where it is mended. `None` for what the card's own form asks."""


def checklist(workspace: Workspace, project_id: int, actor: Person | None) -> list[Line]:
    require_researcher(workspace, actor)
    state = status(workspace, project_id)
    project = state.project
    was_reviewed = any(job.state == "done" for job in jobs.recent(workspace, project_id, "review"))
    with workspace.database.read() as connection:
        return [
            _guidelines(project),
            _test_set(connection, project),
            _agreement(connection, project),
            _disputes(connection, state),
            _review(connection, project, was_reviewed),
            _audit(connection, state),
            _source(state),
        ]


def f1_margin(spans: int, f1: float = _USUAL_F1) -> float:
    """Return half the 95% interval of an F1 on so many gold spans, in points.

    F1 is 2J / (1 + J), where J is the share of hits among hits, misses and false alarms.
    """
    share, events = f1 / (2 - f1), spans * (2 - f1)
    return 100 * 1.96 * 2 / (1 + share) ** 2 * math.sqrt(share * (1 - share) / events)


def _guidelines(project: Project) -> Line:
    own = project.settings.guidelines is not None
    state = "Your own." if own else "The default ones, whose examples are not from your reviews."
    return Line("Guidelines", own, state, "settings")


def _test_set(connection: Connection, project: Project) -> Line:
    found = islice(sentences.covering(connection, project, "test", LABELS), _TEST_SENTENCES_READ)
    labelled = [stored.sentence.labels for stored in found]
    counts = sentences.counts(connection, project, "test")
    screen = "label" if counts.complete < counts.sentences else "data"
    spans = min(sum(len(labels.of(label)) for labels in labelled) for label in LABELS)
    if not spans:
        state = "No labelled test sentences, so a tenth of the others is drawn for it."
        return Line("Test set", False, state if not labelled else "Too few terms.", screen)
    spans = spans * counts.complete // len(labelled)
    margin = f1_margin(spans)
    state = f"{counted(counts.complete, 'sentence')}: an F1 near 80 is known to ±{margin:.0f}."
    if margin > WANTED_MARGIN:
        needed = math.ceil(counts.complete * (margin / WANTED_MARGIN) ** 2 / 10) * 10
        state += f" About {needed:,} give ±{WANTED_MARGIN:.0f}."
    return Line("Test set", margin <= WANTED_MARGIN, state, screen)


def _agreement(connection: Connection, project: Project) -> Line:
    shared = len(team.shared_keys(connection, project))
    state = f"{counted(shared, 'sentence')} labelled by two people."
    if shared < WANTED_SHARED:
        state += f" Agreement needs about {WANTED_SHARED}."
    screen = "agreement" if project.settings.overlap_share else "settings"
    return Line("Agreement", shared >= WANTED_SHARED, state, screen)


def _disputes(connection: Connection, state: Status) -> Line:
    disputed, flagged = state.total.disputed, team.count_flagged(connection, state.project)
    said = [f"{disputed:,} in dispute, which are left out."] * bool(disputed)
    said += [f"{flagged:,} flagged."] * bool(flagged)
    return Line("Disputes and flags", not said, " ".join(said) or "None open.", "adjudicate")


def _review(connection: Connection, project: Project, was_reviewed: bool) -> Line:
    if not (was_reviewed or review.has_suspects(connection, project)):
        return Line("Review", False, "Nobody has looked for wrong labels yet.", "review")
    waiting = review.count_waiting(connection, project)
    decided = len(review.reviewed(connection, project))
    state = f"{counted(decided, 'doubtful sentence')} decided, {waiting:,} waiting."
    return Line("Review", not waiting, state, "review")


def _audit(connection: Connection, state: Status) -> Line:
    if state.train.complete == state.train.sentences:
        return Line(
            "Audit", True, "People labelled everything, so nothing is filled in.", "progress"
        )
    if report := read_report(connection, state.project):
        return Line("Audit", report.state == "finished", report.standing, "progress")
    return Line(
        "Audit", False, "None, so what the model fills in is of unknown quality.", "progress"
    )


def _source(state: Status) -> Line:
    settings = state.project.settings
    has_source = settings.source or all(file.credit for file in state.files)
    missing = ["source"] * (not has_source) + ["licence"] * (not settings.licence)
    said = f"No {' or '.join(missing)} is stated." if missing else f"{settings.licence}."
    return Line("Source and licence", not missing, said, None)
