"""One decision for many occurrences of a term, and taking it back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, TypeVar

from annotation.accounts.roles import require_researcher
from annotation.current_labels import resolve
from annotation.labelling.versions import OpenSentence, append, open_sentence
from annotation.quality.terms import Occurrence, fix_span, needs_editor, standing_of
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import team
from db.records import Person
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.text.labels import Labels

SENTENCES_AT_ONCE: Final = 50
_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Change:
    key: int
    occurrences: int
    before: Labels
    after: Labels


@dataclass(frozen=True, slots=True)
class Decision:
    changes: tuple[Change, ...]
    passed_over: int
    """Occurrences that somebody had changed since they were shown, and that stay as they are."""

    @property
    def occurrences(self) -> int:
        return sum(change.occurrences for change in self.changes)


def decide_all(
    workspace: Workspace, project_id: int, actor: Person, shown: Sequence[Occurrence]
) -> Decision:
    """Unmark those that are labelled, and mark the others."""
    by_sentence = defaultdict(list)
    for occurrence in shown:
        by_sentence[occurrence.key].append(occurrence)
    changes = []
    for connection, first, occurrences in _each(workspace, project_id, actor, by_sentence):
        opened, done = first, 0
        for one in occurrences:
            if _is_as_shown(one, opened):
                fix_span(connection, opened, one.span, one.standing != "labelled")
                opened = open_sentence(connection, opened.project, actor, opened.key, opened.now)
                done += 1
        if done:
            changes.append(
                Change(opened.key, done, resolve(first.history), resolve(opened.history))
            )
    return Decision(tuple(changes), len(shown) - sum(change.occurrences for change in changes))


def undo(workspace: Workspace, project_id: int, actor: Person, decision: Decision) -> int:
    """Bring back the spans and their quads, and count the occurrences.

    A sentence whose labels have changed again keeps those.
    """
    undone = 0
    by_sentence = {change.key: change for change in decision.changes}
    for connection, opened, change in _each(workspace, project_id, actor, by_sentence):
        if resolve(opened.history) == change.after:
            append(connection, opened, opened.ruling(_agreed(change.before), _agreed(change.after)))
            undone += change.occurrences
    return undone


def _each(
    workspace: Workspace, project_id: int, actor: Person, by_sentence: dict[int, _Item]
) -> Iterator[tuple[Connection, OpenSentence, _Item]]:
    """Go through the sentences that are still there, in transactions that let others save."""
    require_researcher(workspace, actor)
    keys = list(by_sentence)
    for start in range(0, len(keys), SENTENCES_AT_ONCE):
        with workspace.database.write_part() as connection:
            project = projects.get(connection, project_id)
            if actor.id in team.excluded_people(connection, project):
                raise RncrfError("Your labels are excluded from this project, so nothing was done.")
            for key in sentences.by_keys(connection, project, keys[start:][:SENTENCES_AT_ONCE]):
                opened = open_sentence(connection, project, actor, key, workspace.clock())
                yield connection, opened, by_sentence[key]


def _is_as_shown(shown: Occurrence, opened: OpenSentence) -> bool:
    """Return whether the words can be decided here, and lie under the same spans as they did."""
    now, span = resolve(opened.history), shown.span
    if opened.text != shown.sentence.text or needs_editor(opened.project.settings, now, span):
        return False
    under = [
        {one.identity for one in labels.spans if one.overlaps(span)}
        for labels in (shown.sentence.labels, now)
    ]
    return under[0] == under[1] and standing_of(now, span) == shown.standing != "disputed"


def _agreed(labels: Labels) -> Labels:
    """A fix decides whatever was in dispute where it started, and this one must not."""
    return replace(labels, disputed=(), disputed_quads=())
