"""How each source of suggestions compares with the project's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Literal

from annotation.accounts.roles import require_researcher
from annotation.current_labels import refresh_stale
from annotation.learning.model_versions import scores_of
from annotation.suggestions.sources import title
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.learning import models
from db.predictions import suggestions
from db.predictions.suggestions import Acceptance, PredictionCounts, Source
from db.records import Person, Project, Split
from rncrf.metrics.scoring import Measure, Score, score_labels

MOST_SCORED: Final = 2000
"""Of each group of sentences; more would hold up the page."""

Group = Literal["test", "unseen", "seen"]
CAVEAT: Final = (
    "People tend to accept what they are shown, so labels made with a source on screen flatter "
    "it. So do sentences that it has learnt from. Test sentences are labelled with no suggestions."
)
GROUPS: Final[Mapping[Group, str]] = {
    "test": "Test sentences",
    "unseen": "Training, without it on screen",
    "seen": "Training, with it on screen",
}
_SENTENCES: Final[Mapping[Group, tuple[Split, bool]]] = {
    "test": ("test", False),
    "unseen": ("train", False),
    "seen": ("train", True),
}


@dataclass(frozen=True, slots=True)
class GroupScores:
    """`sentences` is `None` for the project's model, which was scored when it was trained."""

    group: Group
    sentences: int | None
    scores: Mapping[Measure, Score]


@dataclass(frozen=True, slots=True)
class Record:
    """A source's record. `source` is `None` for the project's model."""

    source: Source | None
    comparisons: Sequence[GroupScores]
    acceptance: Acceptance
    counts: PredictionCounts
    is_shown: bool
    tainted: int = 0
    """How many test sentences it is known to have learnt from."""

    @property
    def title(self) -> str:
        return title(self.source)

    def facts(self) -> str:
        """Say what it has, and what people made of it."""
        counts, acceptance = self.counts, self.acceptance
        possible = {
            f"Predictions for {counted(counts.sentences, 'sentence')}.": counts.sentences,
            f"No usable answer for {counts.unusable:,}.": counts.unusable,
            f"Dropped {counted(counts.dropped, 'term')} not in the text.": counts.dropped,
            f"Saved unchanged {acceptance.accepted:,} of the {counted(acceptance.shown, 'time')} "
            "that it was shown.": acceptance.shown,
            f"Tainted: it has learnt from {counted(self.tainted, 'test sentence')}.": self.tainted,
        }
        return " ".join(fact for fact, holds in possible.items() if holds)


def records(workspace: Workspace, project_id: int, actor: Person | None) -> list[Record]:
    """Return the model's record, then that of each source that has predictions or was shown."""
    require_researcher(workspace, actor)
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        acceptances = suggestions.acceptances(connection, project)
        model = models.active(connection, project)
        tested = scores_of(model) if model else {}
        own = [GroupScores("test", None, tested)] if tested else []
        chosen = project.settings.suggestions_from
        tainted = model.figures.get("tainted", 0) if model else 0
        found = [Record(None, own, acceptances[None], PredictionCounts(), chosen is None, tainted)]
        for source in suggestions.listed(connection, project):
            counts = suggestions.count_predictions(connection, project, source.id)
            if counts != PredictionCounts() or source.id in acceptances:
                compared = _compared(connection, project, source)
                acceptance = acceptances.get(source.id, Acceptance())
                found.append(Record(source, compared, acceptance, counts, source.id == chosen))
    return found


def _compared(connection: Connection, project: Project, source: Source) -> list[GroupScores]:
    found = []
    for group, (split, seen) in _SENTENCES.items():
        pairs = suggestions.beside_labels(connection, project, source.id, split, seen, MOST_SCORED)
        gold = [labels.only(predicted.covers) for labels, predicted in pairs]
        totals = score_labels(gold, [predicted for _, predicted in pairs])
        if judged := {measure: total for measure, total in totals.items() if total != Score()}:
            found.append(GroupScores(group, len(pairs), judged))
    return found
