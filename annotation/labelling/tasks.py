"""A sentence as one person is to see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotation.current_labels import imported_labels, own_labels
from annotation.project_state import fits_trees
from db import annotations, rankings, sentences
from db.database import Connection
from db.queue import overlap_limit
from db.records import Annotation, Project, QueueEntry, StoredSentence
from rncrf.parsers.plain import tokenize
from rncrf.sentences import Sentence
from rncrf.spans import BOTH, Labels, Span

CONTEXT_SENTENCES = 2
REASONS = ("uncertain", "random", "diverse", "test", "agreement", "edit", "review")
"""Why a sentence was shown. The first three come from `rncrf.active.ranking`."""


@dataclass(frozen=True, slots=True)
class Task:
    """`sentence.labels` is what the person starts from; `given` is the protected part of that."""

    key: int
    sentence: Sentence
    given: Labels
    reason: str
    blind: bool = False
    """Several people label it, each without suggestions or the others' spans."""
    suggestions: tuple[Span, ...] = ()
    doubt: tuple[float, ...] = ()
    """1 minus the top marginal, for each token; empty without suggestions."""
    uncertainty: float | None = None
    model_id: int | None = None
    """The model whose suggestions are shown, even if it suggests that there is nothing."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


def queued_tasks(
    connection: Connection, project: Project, person_id: int, keys: Sequence[int]
) -> list[Task]:
    """Return tasks for sentences that the queue chose."""
    entries = rankings.entries(connection, project, keys)
    ranking = rankings.active(connection, project)
    # Suggestions were made for other tokens if the project has been parsed again since.
    current = ranking if ranking and fits_trees(project, ranking) else None
    tasks = []
    for stored, task in _plain_tasks(connection, project, keys, person_id):
        entry = entries.get(task.key, QueueEntry(task.key, "random"))
        blind = stored.overlap_lot < overlap_limit(project)
        if stored.sentence.labels.covers == BOTH:
            task = replace(task, reason="agreement", blind=True)
        elif stored.split == "test":
            task = replace(task, reason="test", blind=blind)
        else:
            task = replace(task, reason=entry.reason, blind=blind, uncertainty=entry.uncertainty)
            if current and not blind and entry.suggestions is not None:
                task = _with_suggestions(task, entry, current.model_id)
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
    untouched = imported.covers != BOTH and labels.only(imported.covers) == imported
    return Task(
        key=stored.key,
        sentence=replace(
            sentence, labels=labels, tokens=sentence.tokens or tokenize(sentence.text)
        ),
        given=imported if untouched else Labels(),
        reason="edit",
        before=tuple(text for distance, text in around if distance < 0),
        after=tuple(text for distance, text in around if distance > 0),
    )


def _with_suggestions(task: Task, entry: QueueEntry, model_id: int | None) -> Task:
    # Labels may have been imported since the ranking was made.
    labels = task.sentence.labels
    fitting = tuple(
        span
        for span in entry.suggestions or ()
        if span.label not in labels.covers and not any(map(span.overlaps, labels.spans))
    )
    return replace(task, suggestions=fitting, doubt=entry.doubt, model_id=model_id)
