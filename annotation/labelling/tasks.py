"""A sentence as one person is to see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from annotation.current_labels import imported_labels, own_labels
from annotation.labelling.suggesting import adding, as_asked
from annotation.labelling.versions import seen_in
from annotation.project_state import fits_trees
from db.engine.database import Connection
from db.labels import annotations, audits, wanted
from db.labels.queue import overlap_limit
from db.learning import rankings
from db.predictions import suggestions
from db.records import (
    Annotation,
    Project,
    ProjectSettings,
    QueueEntry,
    Ranking,
    Seen,
    StoredSentence,
)
from db.texts import sentences
from rncrf.text.column_polarity import with_column_polarity
from rncrf.text.labels import BOTH, Labels
from rncrf.text.sentences import Sentence
from rncrf.text.tokenising import tokenize

CONTEXT_SENTENCES = 2
REASONS = ("uncertain", "random", "diverse", "test", "audit", "agreement", "edit", "review")
"""Why a sentence was shown. The first three come from `rncrf.active.ranking`."""


@dataclass(frozen=True, slots=True)
class Task:
    """`sentence.labels` is what the person starts from; `given` is the protected part of that."""

    key: int
    sentence: Sentence
    given: Labels
    reason: str
    blind: bool = False
    """It comes without suggestions or other people's spans: for agreement, or for an audit."""
    suggested: Labels = field(default_factory=Labels)
    """Its quads may join the spans that are already marked."""
    doubt: tuple[float, ...] = ()
    """1 minus the top marginal, for each token; empty without suggestions."""
    uncertainty: float | None = None
    model_id: int | None = None
    """The model whose suggestions are shown, even if it suggests that there is nothing."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    source_id: int | None = None
    """The base, file or language model whose suggestions are shown."""
    seen: Seen | None = None


def queued_tasks(
    connection: Connection, project: Project, person_id: int, keys: Sequence[int]
) -> list[Task]:
    """Return tasks for sentences that the queue chose."""
    entries = rankings.entries(connection, project, keys)
    for key in wanted.keys(connection, project):
        entries[key] = replace(entries.get(key, QueueEntry(key, "")), reason="uncertain")
    ranking = rankings.active(connection, project)
    # Suggestions were made for other tokens if the project has been parsed again since.
    current = ranking if ranking and fits_trees(project, ranking) else None
    from_source = suggestions.to_show(connection, project, keys)
    to_audit = set(audits.sample(connection, project).unlabelled)
    tasks = []
    for stored, task in _plain_tasks(connection, project, keys, person_id):
        entry = entries.get(task.key, QueueEntry(task.key, "random"))
        blind = stored.overlap_lot < overlap_limit(project)
        if task.key in to_audit:
            task = replace(task, reason="audit", blind=True)
        elif stored.sentence.labels.covers == BOTH:
            task = replace(task, reason="agreement", blind=True)
        elif stored.split == "test":
            task = replace(task, reason="test", blind=blind)
        else:
            task = replace(task, reason=entry.reason, blind=blind, uncertainty=entry.uncertainty)
            if not blind:
                predicted = from_source.get(task.key, Labels())
                task = _with_suggestions(task, project.settings, predicted, current, entry)
        tasks.append(task)
    return tasks


def edit_tasks(
    connection: Connection, project: Project, keys: Sequence[int], person_id: int | None
) -> list[Task]:
    """Return tasks that start from one person's labels, or with `None` from the current ones."""
    return [task for _, task in _plain_tasks(connection, project, keys, person_id)]


def _plain_tasks(
    connection: Connection, project: Project, keys: Sequence[int], person_id: int | None
) -> list[tuple[StoredSentence, Task]]:
    found = sentences.by_keys(connection, project, keys)
    histories = annotations.histories(connection, project, keys)
    around = sentences.neighbours(connection, keys, CONTEXT_SENTENCES)
    return [
        (found[key], _task(found[key], histories[key], around[key], person_id))
        for key in keys
        if key in found
    ]


def _task(
    stored: StoredSentence,
    history: Sequence[Annotation],
    around: Sequence[tuple[int, str]],
    person_id: int | None,
) -> Task:
    sentence = stored.sentence
    labels = sentence.labels if person_id is None else own_labels(history, person_id)
    imported = imported_labels(history)
    # A file that covers both labels leaves nothing to add, so its sentence was opened to edit.
    still_there = tuple(span for span in labels.spans if span.label in imported.covers)
    untouched = imported.covers != BOTH and still_there == imported.spans
    return Task(
        key=stored.key,
        sentence=replace(
            sentence, labels=labels, tokens=sentence.tokens or tokenize(sentence.text)
        ),
        given=imported if untouched else Labels(),
        reason="edit",
        before=tuple(text for distance, text in around if distance < 0),
        after=tuple(text for distance, text in around if distance > 0),
        seen=seen_in(history),
    )


def _with_suggestions(
    task: Task,
    settings: ProjectSettings,
    predicted: Labels,
    ranking: Ranking | None,
    entry: QueueEntry,
) -> Task:
    """Suggest what the chosen source predicted, and the model's spans for any other label."""
    # Labels may have been imported since the suggestions were made.
    marked, suggested = task.sentence.labels, Labels()
    if predicted.covers - marked.covers:
        suggested = adding(suggested, as_asked(predicted, settings), marked)
        task = replace(task, source_id=settings.suggestions_from)
    if ranking and entry.suggested.covers:
        task = replace(task, doubt=entry.doubt)
        is_incomplete = marked.covers | suggested.covers != BOTH
        # An annotation records one source, so a base cannot add to another's suggestions.
        if not task.source_id or (is_incomplete and ranking.model_id):
            suggested = adding(suggested, as_asked(entry.suggested, settings), marked)
            source_id = task.source_id or ranking.source_id
            task = replace(task, model_id=ranking.model_id, source_id=source_id)
    suggested = with_column_polarity(suggested, task.sentence.columns)
    return replace(task, suggested=suggested)
