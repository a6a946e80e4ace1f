"""One decision for many occurrences of a term, and taking it back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, TypeVar

from annotation.accounts.roles import require_researcher
from annotation.current_labels import resolve
from annotation.labelling.versions import Past, append, past_of
from annotation.quality.terms import Occurrence, fix_span, standing_of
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
        past, done = first, 0
        for one in occurrences:
            standing = standing_of(resolve(past.history), one.span)
            if standing == one.standing != "disputed" and past.text == one.sentence.text:
                fix_span(connection, past, one.span, standing != "labelled")
                past, done = past_of(connection, past.project, actor, past.key, past.now), done + 1
        if done:
            changes.append(Change(past.key, done, resolve(first.history), resolve(past.history)))
    return Decision(tuple(changes), len(shown) - sum(change.occurrences for change in changes))


def undo(workspace: Workspace, project_id: int, actor: Person, decision: Decision) -> int:
    """Bring back the spans and their quads, and count the occurrences.

    A sentence whose labels have changed again keeps those.
    """
    undone = 0
    by_sentence = {change.key: change for change in decision.changes}
    for connection, past, change in _each(workspace, project_id, actor, by_sentence):
        if resolve(past.history) == change.after:
            append(connection, past, past.ruling(_agreed(change.before), _agreed(change.after)))
            undone += change.occurrences
    return undone


def _each(
    workspace: Workspace, project_id: int, actor: Person, by_sentence: dict[int, _Item]
) -> Iterator[tuple[Connection, Past, _Item]]:
    """Go through the sentences that are still there, in transactions that let others save."""
    require_researcher(workspace, actor)
    keys = list(by_sentence)
    for start in range(0, len(keys), SENTENCES_AT_ONCE):
        with workspace.database.write_part() as connection:
            project = projects.get(connection, project_id)
            if actor.id in team.excluded_people(connection, project):
                raise RncrfError("Your labels are excluded from this project, so nothing was done.")
            for key in sentences.by_keys(connection, project, keys[start:][:SENTENCES_AT_ONCE]):
                past = past_of(connection, project, actor, key, workspace.clock())
                yield connection, past, by_sentence[key]


def _agreed(labels: Labels) -> Labels:
    """A fix decides whatever its basis has in dispute, and this one must not."""
    return replace(labels, disputed=(), disputed_quads=())
