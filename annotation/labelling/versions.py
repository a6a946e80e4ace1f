"""Adding a version to a sentence's history, and saying what became of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Final, Literal

from annotation.current_labels import own_labels, refresh, resolve
from annotation.current_labels.categories import gather
from db.engine.database import Connection
from db.labels import annotations, team
from db.records import Annotation, Person, Project, StoredSentence
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.text.labels import Label, Labels, spans_in

Outcome = Literal["counts", "disputed", "overruled", "excluded", "unchanged"]
"""What became of saved labels."""

OUTCOMES: Final[Mapping[Outcome, str]] = {
    "counts": "Saved.",
    "disputed": "Saved. The sentence is in dispute until a researcher settles it.",
    "overruled": "Saved. Your changes count, and so does a researcher's earlier decision.",
    "excluded": "Saved, but your labels are excluded from this project, so they do not count.",
    "unchanged": "Nothing changed, so no version was added.",
}


@dataclass(frozen=True, slots=True)
class Past:
    """A sentence's annotations, oldest first, as one person is about to add to them."""

    project: Project
    person: Person
    is_excluded: bool
    key: int
    text: str
    history: tuple[Annotation, ...]
    now: float

    @property
    def has_others_work(self) -> bool:
        """Whether the person's own version would not simply become the current labels."""
        return any(
            one.kind == "adjudication" or one.person_id not in (None, self.person.id)
            for one in self.history
            if not one.excluded
        )

    @property
    def outcome(self) -> Outcome:
        """What has become of the person's latest version."""
        if self.is_excluded:
            return "excluded"
        current = resolve(self.history)
        if current.in_dispute:
            return "disputed"
        theirs = [one for one in self.history if one.person_id == self.person.id]
        is_ruled = any(one.kind == "adjudication" and not one.excluded for one in self.history)
        if not (is_ruled and theirs and theirs[-1].kind == "person"):
            return "counts"
        said = theirs[-1].whole
        standing = current.only(said.covers).only_parts(said.parts)
        return "counts" if _content(said)[:2] == _content(standing)[:2] else "overruled"

    def own_version(self, labels: Labels, given: Labels) -> Annotation:
        """A given label becomes the person's own only once they have edited it."""
        kept = frozenset(label for label in given.covers if _is_left_alone(labels, given, label))
        for one in self.history:
            if one.kind == "person" and one.person_id == self.person.id:
                kept -= one.labels.covers
        basis = None
        if kept and kept < labels.covers:
            basis = Labels(tuple(span for span in labels.spans if span.label in kept), kept)
            own = tuple(span for span in labels.spans if span.label not in kept)
            labels = replace(labels, spans=own, covers=labels.covers - kept)
        return replace(self.ruling(labels, basis), kind="person")

    def ruling(self, labels: Labels, basis: Labels | None = None) -> Annotation:
        """With a basis it is a fix, and decides only where it differs or the basis is disputed."""
        return Annotation(
            self.key, "adjudication", labels, self.now, self.person.id, reason="edit", basis=basis
        )

    def would_change(self, new: Annotation) -> bool:
        """Return whether it changes the current labels or, if it is their own, the person's."""
        histories = (self.history, (*self.history, new))
        before, after = (
            own_labels(history, self.person.id) if new.kind == "person" else resolve(history)
            for history in histories
        )
        return _content(before) != _content(after)


def stored_sentence(
    connection: Connection, project: Project, key: int, text: str | None = None
) -> StoredSentence:
    """A restore can give a key to another sentence, so a browser also says which text it had."""
    stored = sentences.by_keys(connection, project, [key]).get(key)
    if stored is None:
        raise RncrfError(f"Sentence {key} is not in the project {project.name}.")
    if text is not None and text != stored.sentence.text:
        raise RncrfError(
            f'"{text[:60]}" is no longer in the project {project.name}, so this was not saved.'
        )
    return stored


def past_of(
    connection: Connection,
    project: Project,
    person: Person,
    key: int,
    now: float,
    text: str | None = None,
) -> Past:
    text = stored_sentence(connection, project, key, text).sentence.text
    history = tuple(annotations.histories(connection, project, [key])[key])
    is_excluded = person.id in team.excluded_people(connection, project)
    return Past(project, person, is_excluded, key, text, history, now)


def append(connection: Connection, past: Past, annotation: Annotation) -> Outcome:
    annotations.add(connection, past.project, [annotation])
    if names := annotation.labels.categories:
        gather(connection, past.project.id, names)
    refresh(connection, past.project, [past.key])
    history = [*past.history, annotation]
    if names:  # One may have been renamed since it was chosen.
        history = annotations.histories(connection, past.project, [past.key])[past.key]
    return replace(past, history=tuple(history)).outcome


def _is_left_alone(labels: Labels, given: Labels, label: Label) -> bool:
    """A linked span may have handed its polarity on to its quads."""
    mine, theirs = labels.of(label), {span.identity: span.polarity for span in given.of(label)}
    if {span.identity for span in mine} != set(theirs):
        return False
    linked = spans_in(quad for quad in labels.quads if quad.is_link)
    return "polarities" not in labels.parts or all(
        span.polarity == theirs[span.identity] or (not span.polarity and span.identity in linked)
        for span in mine
    )


def _content(labels: Labels) -> tuple[object, ...]:
    """What a person could tell apart: the spans and the quads, then the rest."""
    spans = [span.identity for span in labels.spans]
    polarities = [span.polarity for span in labels.spans]
    disputes = labels.disputed, labels.disputed_quads
    return spans, labels.quads, polarities, labels.covers, labels.parts, disputes
