"""Saving what a person marked."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from annotation.accounts.roles import is_researcher, require_annotator, require_researcher
from annotation.current_labels import resolve
from annotation.labelling import versions
from annotation.labelling.tasks import REASONS, Task, edit_tasks
from annotation.labelling.versions import OUTCOMES, Outcome, Past
from annotation.workspace import Workspace
from db import projects
from db.labels import annotations, queue, team
from db.records import Annotation, Person
from rncrf.errors import RncrfError
from rncrf.text.labels import (
    BOTH,
    Labels,
    Part,
    Quad,
    Span,
    check_labels,
)

__all__ = [
    "OUTCOMES",
    "Outcome",
    "Submission",
    "adjudicate",
    "open_for_editing",
    "save",
    "save_edit",
]


@dataclass(frozen=True, slots=True)
class Submission:
    """A finished sentence: all of its spans, the given ones included.

    Saving the same `uid` twice saves it once. `given` is the task's, as it was shown.
    """

    uid: str
    key: int
    spans: tuple[Span, ...]
    given: Labels = field(default_factory=Labels)
    seconds: float | None = None
    reason: str | None = None
    model_id: int | None = None
    accepted: bool | None = None
    source_id: int | None = None
    text: str | None = None
    """The text that was on screen. Keys can be used again after a restore, so this must match."""
    quads: tuple[Quad, ...] | None = None
    """Every quad that was on screen; `None` for just those of the spans' polarities."""
    parts: frozenset[Part] | None = None
    """What the screen asked for beyond spans; `None` for the project's links and polarities."""
    started_from: Labels | None = None
    """What an edit began with, so that it decides only what it changed; `None` for the current."""


def save(workspace: Workspace, project_id: int, person: Person, submission: Submission) -> Outcome:
    """Store the person's labels. When this returns they are on disk.

    A `StorageError` or `NotAllowedError` means "send it again later"; any other `RncrfError`
    means that it will never be taken.
    """
    require_annotator(workspace, person)
    return _store(workspace, project_id, person, submission, _as_own)


def adjudicate(
    workspace: Workspace,
    project_id: int,
    person: Person,
    submission: Submission,
    *,
    close_flags: bool = False,
) -> Outcome:
    """Store a decision on all the labels that the sentence has, and on any others marked."""
    require_researcher(workspace, person)
    return _store(workspace, project_id, person, submission, _as_ruling, close_flags)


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
    """Save a correction. A researcher's to another's work is a fix of what it changes."""
    require_annotator(workspace, person)
    may_overrule = is_researcher(workspace, person)

    def as_edit(past: Past, submission: Submission) -> Annotation | None:
        overrules = may_overrule and past.has_others_work
        edit = (_as_fix if overrules else _as_own)(past, submission)
        return edit if past.would_change(edit) else None

    return _store(workspace, project_id, person, submission, as_edit)


def _store(
    workspace: Workspace,
    project_id: int,
    person: Person,
    submission: Submission,
    annotate: Callable[[Past, Submission], Annotation | None],
    close_flags: bool = False,
) -> Outcome:
    with workspace.database.write() as connection:
        project, key = projects.get(connection, project_id), submission.key
        is_repeat = annotations.is_saved(connection, submission.uid)
        past = versions.past_of(
            connection, project, person, key, workspace.clock(), submission.text
        )
        if is_repeat:
            return past.outcome
        annotation = annotate(past, submission)
        if annotation is None:
            return "unchanged"
        reason = submission.reason if submission.reason in REASONS else None
        if annotation.kind == "adjudication" and reason == "edit" and not annotation.is_fix:
            reason = None  # That would be taken for one of format 1's edits.
        annotation = replace(
            annotation,
            uid=submission.uid,
            seconds=submission.seconds,
            reason=reason,
            model_id=submission.model_id,
            accepted=submission.accepted,
            source_id=submission.source_id,
        )
        queue.release(connection, person.id, key)
        queue.unskip(connection, project, person.id, key)
        if close_flags:
            team.resolve_flags(connection, project, key)
        return versions.append(connection, past, annotation)


def _as_own(past: Past, submission: Submission) -> Annotation:
    return past.own_version(_marked(past, submission), submission.given)


def _as_ruling(past: Past, submission: Submission) -> Annotation:
    current = resolve(past.history)
    return past.ruling(_within(_marked(past, submission), current))


def _as_fix(past: Past, submission: Submission) -> Annotation:
    current = resolve(past.history)
    marked = _marked(past, submission)
    start = submission.started_from or current
    # The editor shows nothing of a dispute, so leaving that out decides nothing.
    start = replace(start, covers=current.covers, disputed=(), disputed_quads=())
    basis = start.having_looked_for(current.parts).only_parts(marked.parts)
    return past.ruling(_within(marked, current), basis)


def _within(marked: Labels, current: Labels) -> Labels:
    """Deciding the aspects says nothing of opinions that nobody has looked for."""
    return marked.only(current.covers | {span.label for span in marked.spans} or BOTH)


def _marked(past: Past, submission: Submission) -> Labels:
    """Return the checked labels, with no more parts than the person was asked for."""
    spans = tuple(replace(span, confidence=None) for span in submission.spans)
    quads = tuple(replace(quad, confidence=None) for quad in submission.quads or ())
    labels = Labels(spans, BOTH, quads)
    try:
        check_labels(past.text, labels)
    except RncrfError as error:
        raise RncrfError(f'"{past.text[:60]}" was not saved: {error}.') from error
    if submission.quads is not None:
        labels = Labels.from_quads(quads, spans)
    asked = submission.parts
    if asked is None:
        asked = (past.project.settings.parts - {"categories"}) | labels.parts
    return labels.only_parts(asked).having_looked_for(asked)
