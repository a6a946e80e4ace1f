"""Saving what a person marked. `versions` has the rule for screens that are out of date."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from annotation.accounts.roles import is_researcher, require_annotator, require_researcher
from annotation.current_labels import imported_labels, own_labels, resolve
from annotation.labelling import versions
from annotation.labelling.tasks import REASONS, Task, edit_tasks
from annotation.labelling.versions import (
    OpenSentence,
    Outcome,
    look_the_same,
    with_changes,
)
from annotation.workspace import Workspace
from db import projects
from db.labels import annotations, queue, team
from db.records import Annotation, Person, Seen
from rncrf.errors import RncrfError
from rncrf.text.labels import BOTH, Labels, Part, Quad, Span, check_labels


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
    seen: Seen | None = None
    """The state of the sentence when the screen was drawn; `None` for its present state."""
    follows: tuple[str, ...] = ()
    """The uids that this screen has already sent for the sentence."""
    started_from: Labels | None = None
    """The labels on screen when editing began, or at the last of `follows`."""
    untouched: bool = False
    """Whether no side was chosen, and nothing was edited or confirmed."""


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
    """Store a decision on all the labels that were shown, and on any others marked."""
    require_researcher(workspace, person)
    return _store(workspace, project_id, person, submission, _as_ruling, close_flags)


def save_edit(
    workspace: Workspace, project_id: int, person: Person, submission: Submission
) -> Outcome:
    """Save a correction. A researcher's to another's work is a fix of what it changes."""
    require_annotator(workspace, person)
    may_overrule = is_researcher(workspace, person)

    def as_edit(opened: OpenSentence, submission: Submission) -> Annotation | None:
        if submission.untouched:
            return None
        overrules = may_overrule and opened.has_others_work
        edit = _as_fix(opened, submission) if overrules else _as_own(opened, submission)
        return edit if opened.would_change(edit) else None

    return _store(workspace, project_id, person, submission, as_edit)


def open_for_editing(workspace: Workspace, project_id: int, person: Person, key: int) -> Task:
    """A researcher starts from the current labels. An annotator can open only their own work."""
    if is_researcher(workspace, person):
        with workspace.database.read() as connection:
            tasks = edit_tasks(connection, projects.get(connection, project_id), [key], None)
        task = tasks[0] if tasks else None
    else:
        task = reopen(workspace, project_id, person, key)
    if task is None:
        raise RncrfError("That sentence is not among those that you can open in this project.")
    return task


def reopen(workspace: Workspace, project_id: int, person: Person, key: int) -> Task | None:
    """Return a sentence that the person has labelled, with their own labels as they are now."""
    require_annotator(workspace, person)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        history = annotations.histories(connection, project, [key])[key]
        tasks = edit_tasks(connection, project, [key], person.id)
    is_theirs = any(annotation.person_id == person.id for annotation in history)
    return tasks[0] if tasks and is_theirs else None


def _store(
    workspace: Workspace,
    project_id: int,
    person: Person,
    submission: Submission,
    annotate: Callable[[OpenSentence, Submission], Annotation | None],
    close_flags: bool = False,
) -> Outcome:
    with workspace.database.write() as connection:
        project, key = projects.get(connection, project_id), submission.key
        opened = versions.open_sentence(
            connection,
            project,
            person,
            key,
            workspace.clock(),
            text=submission.text,
            seen=submission.seen,
            follows=submission.follows,
        )
        if annotations.is_saved(connection, submission.uid):
            return opened.outcome
        annotation = annotate(opened, submission)
        if annotation is None:
            return "unchanged"
        annotation = replace(
            annotation,
            uid=submission.uid,
            seconds=submission.seconds,
            reason=submission.reason if submission.reason in REASONS else None,
            model_id=submission.model_id,
            accepted=submission.accepted,
            source_id=submission.source_id,
        )
        queue.release(connection, person.id, key)
        queue.unskip(connection, project, person.id, key)
        outcome = versions.append(connection, opened, annotation)
        if close_flags:
            newest_seen = submission.seen.flag if submission.seen else None
            team.resolve_flags(connection, project, key, newest_seen)
            if any(not flag.resolved for flag in team.flags_on(connection, key, None)):
                outcome = "outdated"
    if opened.unseen and annotation.kind == "person" and outcome != "excluded":
        was_merged = not look_the_same(annotation.whole, _marked(opened, submission))
        return "outdated" if was_merged else outcome
    return outcome


def _as_own(opened: OpenSentence, submission: Submission) -> Annotation:
    marked, person_id = _marked(opened, submission), opened.person.id
    # Other people's versions stand beside this one, so only these two could be replaced by it.
    unseen = [one for one in opened.history if one.id in opened.unseen]
    has_new_file = any(one.kind == "import" for one in unseen)
    if not (has_new_file or any(one.person_id == person_id for one in unseen)):
        return opened.own_version(marked, submission.given)
    shown = submission.started_from or own_labels(opened.seen_history, person_id)
    merged = with_changes(own_labels(opened.history, person_id), shown, marked)
    given = imported_labels(opened.history) if has_new_file else submission.given
    return opened.own_version(merged, given if given.covers != BOTH else Labels())


def _as_ruling(opened: OpenSentence, submission: Submission) -> Annotation:
    shown = resolve(opened.seen_history)
    if submission.untouched and shown.in_dispute:
        raise RncrfError(f'"{opened.text[:60]}" was not settled, as no side was chosen.')
    if submission.untouched and not shown.covers:
        raise RncrfError(f'"{opened.text[:60]}" was not saved, as nothing was marked.')
    marked = _within(_marked(opened, submission), shown)
    # A ruling outranks every file, so its place in the history would not protect a new one.
    with_new_files = resolve(
        one for one in opened.history if one.kind == "import" or one.id not in opened.unseen
    )
    if with_new_files != shown:
        marked = with_changes(with_new_files, shown, marked).only(marked.covers)
    return opened.ruling(marked)


def _as_fix(opened: OpenSentence, submission: Submission) -> Annotation:
    current, marked = resolve(opened.seen_history), _marked(opened, submission)
    start = versions.start_of_fix(submission.started_from or current, current, marked)
    return opened.ruling(_within(marked, current), start)


def _within(marked: Labels, current: Labels) -> Labels:
    """Deciding the aspects says nothing of opinions that nobody has looked for."""
    return marked.only(current.covers | {span.label for span in marked.spans} or BOTH)


def _marked(opened: OpenSentence, submission: Submission) -> Labels:
    """Return the checked labels, with no more parts than the person was asked for."""
    spans = tuple(replace(span, confidence=None) for span in submission.spans)
    quads = tuple(replace(quad, confidence=None) for quad in submission.quads or ())
    labels = Labels(spans, BOTH, quads)
    try:
        check_labels(opened.text, labels)
    except RncrfError as error:
        raise RncrfError(f'"{opened.text[:60]}" was not saved: {error}.') from error
    if submission.quads is not None:
        labels = Labels.from_quads(quads, spans)
    asked = submission.parts
    if asked is None:
        asked = (opened.project.settings.parts - {"categories"}) | labels.parts
    return labels.only_parts(asked).having_looked_for(asked)
