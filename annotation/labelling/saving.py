"""Saving what a person marked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Final, Literal

from annotation.accounts.roles import is_researcher, require_annotator, require_researcher
from annotation.current_labels import refresh, resolve
from annotation.labelling.tasks import REASONS, Task, edit_tasks
from annotation.workspace import Workspace
from db import annotations, projects, queue, sentences, team
from db.database import Connection
from db.records import Annotation, AnnotationKind, Person, Project
from rncrf.errors import RncrfError
from rncrf.spans import BOTH, Label, Labels, Link, Part, Quad, Span, check_labels, in_text_order


@dataclass(frozen=True, slots=True)
class Submission:
    """A finished sentence: all of its spans, the given ones included.

    Saving the same `uid` twice saves it once. `given` is the task's, as it was shown.
    """

    uid: str
    key: int
    spans: tuple[Span, ...]
    links: tuple[Link, ...] = ()
    given: Labels = field(default_factory=Labels)
    seconds: float | None = None
    reason: str | None = None
    model_id: int | None = None
    accepted: bool | None = None
    source_id: int | None = None
    text: str | None = None
    """The text that was on screen. Keys can be used again after a restore, so this must match."""
    quads: tuple[Quad, ...] | None = None
    """Every quad that was on screen, in place of `links`."""
    parts: frozenset[Part] | None = None
    """What the screen asked for beyond spans; `None` for what the project asks now."""
    started_from: Labels | None = None
    """What an edit began with, so that it decides only what it changed; `None` for the current."""


Outcome = Literal["counts", "disputed", "overruled", "excluded", "unchanged"]
"""What became of saved labels."""

OUTCOMES: Final[Mapping[Outcome, str]] = {
    "counts": "Saved.",
    "disputed": "Saved. The sentence is in dispute until a researcher settles it.",
    "overruled": "Saved. Your changes count, and so does a researcher's earlier decision.",
    "excluded": "Saved, but your labels are excluded from this project, so they do not count.",
    "unchanged": "Nothing changed, so no version was added.",
}


def save(workspace: Workspace, project_id: int, person: Person, submission: Submission) -> Outcome:
    """Store the person's labels. When this returns they are on disk.

    A `StorageError` or `NotAllowedError` means "send it again later"; any other `RncrfError`
    means that it will never be taken.
    """
    require_annotator(workspace, person)
    with workspace.database.write() as connection:
        return _store(workspace, connection, project_id, person, submission, "person")


def adjudicate(
    workspace: Workspace, project_id: int, person: Person, submission: Submission
) -> Outcome:
    """Store the last word on the labels that the sentence has, and on any others marked."""
    require_researcher(workspace, person)
    with workspace.database.write() as connection:
        return _store(workspace, connection, project_id, person, submission, "adjudication")


def open_for_editing(workspace: Workspace, project_id: int, person: Person, key: int) -> Task:
    """A researcher starts from the current labels. An annotator can open only their own work."""
    require_annotator(workspace, person)
    owner = None if is_researcher(workspace, person) else person.id
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        history = annotations.histories(connection, project, [key])[key]
        tasks = edit_tasks(connection, project, [key], owner)
    if not tasks or (owner and all(annotation.person_id != owner for annotation in history)):
        raise RncrfError("That sentence is not among those that you can open in this project.")
    return tasks[0]


def save_edit(
    workspace: Workspace, project_id: int, person: Person, submission: Submission
) -> Outcome:
    """Save a correction. A researcher's is an adjudication if it overrules somebody."""
    require_annotator(workspace, person)
    may_overrule = is_researcher(workspace, person)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        history = annotations.histories(connection, project, [submission.key])[submission.key]
        overrules = may_overrule and overrules_others(history, person)
        kind: AnnotationKind = "adjudication" if overrules else "person"
        return _store(workspace, connection, project_id, person, submission, kind)


def overrules_others(history: Sequence[Annotation], person: Person) -> bool:
    """Return whether only an adjudication would make the person's labels the current ones."""
    return any(
        one.kind == "adjudication" or (one.kind == "person" and one.person_id != person.id)
        for one in history
    )


def _store(
    workspace: Workspace,
    connection: Connection,
    project_id: int,
    person: Person,
    submission: Submission,
    kind: AnnotationKind,
) -> Outcome:
    if annotations.is_saved(connection, submission.uid):
        return "counts"
    project = projects.get(connection, project_id)
    key = submission.key
    marked = _checked(connection, project, submission)
    history = annotations.histories(connection, project, [key])[key]
    if kind == "person":
        covers = _answered_for(marked, submission.given, history, person)
    else:
        # Settling the aspects says nothing of opinions that nobody has looked for.
        covers = resolve(history).covers | {span.label for span in marked.spans} or BOTH
    marked = replace(marked.only(covers), links=marked.links)
    annotation = Annotation(
        key,
        kind,
        marked,
        workspace.clock(),
        person_id=person.id,
        uid=submission.uid,
        seconds=submission.seconds,
        reason=submission.reason if submission.reason in REASONS else None,
        model_id=submission.model_id,
        accepted=submission.accepted,
        source_id=submission.source_id,
    )
    annotations.add(connection, project, [annotation])
    refresh(connection, project, [key])
    queue.release(connection, person.id, key)
    queue.unskip(connection, project, person.id, key)
    if person.id in team.excluded_people(connection, project):
        return "excluded"
    return "disputed" if resolve([*history, annotation]).in_dispute else "counts"


def _checked(connection: Connection, project: Project, submission: Submission) -> Labels:
    stored = sentences.by_keys(connection, project, [submission.key]).get(submission.key)
    if stored is None:
        raise RncrfError(f"Sentence {submission.key} is not in the project {project.name}.")
    if submission.text not in (None, stored.sentence.text):
        raise RncrfError("These labels were made on a sentence that is no longer in the project.")
    spans = in_text_order(replace(span, confidence=None) for span in submission.spans)
    labels = Labels(spans, BOTH, submission.links)
    try:
        check_labels(stored.sentence.text, labels)
    except RncrfError as error:
        raise RncrfError(f'"{stored.sentence.text[:60]}" was not saved: {error}.') from error
    return labels


def _answered_for(
    marked: Labels, given: Labels, history: Sequence[Annotation], person: Person
) -> frozenset[Label]:
    """A given label becomes the person's own only once they have edited it."""
    left_alone = {
        label for label in given.covers if marked.of(label) == in_text_order(given.of(label))
    }
    for annotation in history:
        if annotation.person_id == person.id:
            left_alone -= annotation.labels.covers
    return BOTH - left_alone or BOTH
