"""Adding a version to a sentence's history, and saying what became of it.

A save names the state that it was made on, and decides nothing that came in since:

- A researcher's decision takes its place in the history before the work that it did not see.
  That work then counts as a change made after the decision.
- Where a save would simply replace unseen work (a file's, or the person's own from another
  screen), only the changes made on its screen are applied on top of that work.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final, Literal

from annotation.current_labels import own_labels, refresh, resolve
from annotation.current_labels.categories import gather
from db.engine.database import Connection
from db.labels import annotations, team
from db.records import Annotation, Person, Project, Seen, StoredSentence
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.text.labels import Label, Labels, spans_in

Outcome = Literal["counts", "disputed", "overruled", "excluded", "unchanged", "outdated"]
"""What became of saved labels."""

OUTCOMES: Final[Mapping[Outcome, str]] = {
    "counts": "Saved.",
    "disputed": "Saved. The sentence is in dispute until a researcher settles it.",
    "overruled": "Saved. Your changes count, and so does a researcher's earlier decision.",
    "excluded": "Saved, but your labels are excluded from this project, so they do not count.",
    "unchanged": "Nothing changed, so no version was added.",
    "outdated": "Saved. The sentence had changed since it was shown, and those changes were kept.",
}


@dataclass(frozen=True, slots=True)
class OpenSentence:
    """A sentence to which one person is about to add a version."""

    project: Project
    person: Person
    is_excluded: bool
    key: int
    text: str
    history: tuple[Annotation, ...]
    now: float
    unseen: frozenset[int] = frozenset()
    """The ids of the annotations that came in after the person's screen was drawn."""

    @property
    def seen_history(self) -> list[Annotation]:
        return [one for one in self.history if one.id not in self.unseen]

    @property
    def has_others_work(self) -> bool:
        """Whether, on their screen, the person's own version would not simply be what counts."""
        return any(
            one.kind == "adjudication" or one.person_id not in (None, self.person.id)
            for one in self.seen_history
            if not one.excluded
        )

    @property
    def has_unseen_work(self) -> bool:
        return any(one.id in self.unseen and not one.excluded for one in self.history)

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
        return "counts" if look_the_same(said, standing) else "overruled"

    def own_version(self, labels: Labels, given: Labels) -> Annotation:
        """A given label becomes the person's own only once they have edited it."""
        kept = frozenset(label for label in given.covers if _is_left_alone(labels, given, label))
        for one in self.history:
            if one.kind == "person" and one.person_id == self.person.id:
                kept -= one.labels.covers
        kept_spans = None
        if kept and kept < labels.covers:
            kept_spans = Labels(tuple(span for span in labels.spans if span.label in kept), kept)
            own = tuple(span for span in labels.spans if span.label not in kept)
            labels = replace(labels, spans=own, covers=labels.covers - kept)
        return replace(self.ruling(labels, kept_spans), kind="person", precedes_id=None)

    def ruling(self, labels: Labels, started_from: Labels | None = None) -> Annotation:
        """With `started_from` it is a fix, and decides only what differs or was disputed there."""
        unseen = (one.id for one in self.history if one.id in self.unseen and one.kind != "import")
        return Annotation(
            self.key,
            "adjudication",
            labels,
            self.now,
            self.person.id,
            reason="edit",
            started_from=started_from,
            precedes_id=next(unseen, None),
        )

    def would_change(self, new: Annotation) -> bool:
        """Return whether it changes the person's own labels or, as a ruling, those they saw."""
        if new.kind == "person":
            before = own_labels(self.history, self.person.id)
            return before != own_labels((*self.history, new), self.person.id)
        return resolve(self.seen_history) != resolve((*self.seen_history, new))


def seen_in(history: Sequence[Annotation], flag_ids: Collection[int] = ()) -> Seen:
    """Return what a screen that shows this history and these flags sends with a save."""
    return Seen(max((one.id for one in history), default=0), max(flag_ids, default=0))


def look_the_same(first: Labels, second: Labels) -> bool:
    """Return whether they have the same spans and quads."""
    spans = [[span.identity for span in labels.spans] for labels in (first, second)]
    return spans[0] == spans[1] and first.quads == second.quads


def start_of_fix(shown: Labels, current: Labels, marked: Labels) -> Labels:
    """Return what a fix is compared with, given the labels that the editor began with."""
    # The editor shows nothing of a dispute, so leaving that out decides nothing.
    shown = replace(shown, covers=current.covers, disputed=(), disputed_quads=())
    return shown.having_looked_for(current.parts).only_parts(marked.parts)


def with_changes(newer: Labels, shown: Labels, marked: Labels) -> Labels:
    """Return `newer` with the changes that a person made from `shown` to `marked`."""
    given = Annotation(0, "import", replace(newer, disputed=(), disputed_quads=()), 0.0)
    changes = Annotation(
        0, "adjudication", marked, 0.0, started_from=start_of_fix(shown, newer, marked)
    )
    return resolve([given, changes]).only_parts(marked.parts)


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


def open_sentence(
    connection: Connection,
    project: Project,
    person: Person,
    key: int,
    now: float,
    *,
    text: str | None = None,
    seen: Seen | None = None,
    follows: Collection[str] = (),
) -> OpenSentence:
    """`follows` has the uids of the same screen's earlier saves, which count as seen."""
    text = stored_sentence(connection, project, key, text).sentence.text
    history = tuple(annotations.histories(connection, project, [key])[key])
    is_excluded = person.id in team.excluded_people(connection, project)
    unseen = frozenset(
        one.id for one in history if seen and one.id > seen.annotation and one.uid not in follows
    )
    return OpenSentence(project, person, is_excluded, key, text, history, now, unseen)


def append(connection: Connection, opened: OpenSentence, annotation: Annotation) -> Outcome:
    project, key = opened.project, opened.key
    annotations.add(connection, project, [annotation])
    if names := annotation.labels.categories:
        gather(connection, project.id, names)
    refresh(connection, project, [key])
    if annotation.kind == "adjudication" and opened.has_unseen_work and not opened.is_excluded:
        return "outdated"
    history = [*opened.history, annotation]
    if names:  # One may have been renamed since it was chosen.
        history = annotations.histories(connection, project, [key])[key]
    return replace(opened, history=tuple(history)).outcome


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
