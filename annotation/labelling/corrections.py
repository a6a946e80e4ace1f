"""A sentence's history, and going back to one of its versions."""

from dataclasses import dataclass, replace

from annotation.accounts.roles import NotAllowedError, is_researcher, require_annotator
from annotation.current_labels import own_labels, resolve
from annotation.labelling.versions import (
    OpenSentence,
    Outcome,
    append,
    open_sentence,
    seen_in,
    with_changes,
)
from annotation.workspace import Workspace
from db import projects
from db.labels import team
from db.labels.team import Flag
from db.records import Annotation, Person, Seen
from rncrf.errors import RncrfError
from rncrf.text.labels import BOTH, Labels, in_text_order


@dataclass(frozen=True, slots=True)
class History:
    """What one person may see of a sentence's past, newest first."""

    text: str
    versions: tuple[Annotation, ...]
    flags: tuple[Flag, ...]
    restorable: frozenset[int]
    """The ids of the versions that would change something if they were restored."""
    current_id: int | None
    """The newest version that says all that counts now, if any does."""
    outcome: Outcome
    """What became of the person's own latest version."""
    seen: Seen


def history(workspace: Workspace, project_id: int, actor: Person, key: int) -> History:
    """An annotator sees only sentences they labelled, and only their own and imported versions."""
    require_annotator(workspace, actor)
    sees_all = is_researcher(workspace, actor)
    with workspace.database.read() as connection:
        opened = open_sentence(connection, projects.get(connection, project_id), actor, key, 0.0)
        flags = team.flags_on(connection, key, None if sees_all else actor.id)
    versions = _visible(opened, sees_all)
    restorable = {
        one.id for one in versions if opened.would_change(_restored(opened, one, sees_all))
    }
    outcome, current = opened.outcome, resolve(opened.history)
    whole = (
        one.id
        for one in versions
        if one.id not in restorable and not one.excluded and one.whole.covers == current.covers
    )
    counts = not current.in_dispute and (sees_all or outcome == "counts")
    return History(
        opened.text,
        versions,
        tuple(reversed(flags)),
        frozenset(restorable),
        next(whole, None) if counts else None,
        outcome,
        seen_in(opened.history),
    )


def restore(
    workspace: Workspace,
    project_id: int,
    actor: Person,
    key: int,
    annotation_id: int,
    seen: Seen | None = None,
) -> Outcome:
    """Save an earlier version as the newest. What it did not look for stays as it is."""
    require_annotator(workspace, actor)
    sees_all = is_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        opened = open_sentence(connection, project, actor, key, workspace.clock(), seen=seen)
        version = next((one for one in _visible(opened, sees_all) if one.id == annotation_id), None)
        if version is None:
            raise RncrfError("That version is not in this sentence's history.")
        restored = _restored(opened, version, sees_all)
        if not opened.would_change(restored):
            return "unchanged"
        return append(connection, opened, restored)


def _visible(opened: OpenSentence, sees_all: bool) -> tuple[Annotation, ...]:
    authors = (None, opened.person.id)
    if not sees_all and all(one.person_id != opened.person.id for one in opened.history):
        raise NotAllowedError("Annotators see the history only of sentences they labelled.")
    return tuple(one for one in reversed(opened.history) if sees_all or one.person_id in authors)


def _restored(opened: OpenSentence, version: Annotation, may_overrule: bool) -> Annotation:
    labels = version.whole
    if may_overrule and opened.has_others_work:
        current = resolve(opened.seen_history)
        return opened.ruling(_making_way(labels, current), current)
    kept = version.started_from if version.kind == "person" else None
    shown = own_labels(opened.seen_history, opened.person.id)
    labels = _making_way(labels, shown)
    if (newer := own_labels(opened.history, opened.person.id)) != shown:
        labels = with_changes(newer, shown, labels).only(labels.covers)
    return opened.own_version(labels, kept or Labels())


def _making_way(new: Labels, current: Labels) -> Labels:
    """Return `new`, widened to the other label if some of its spans have to make way."""
    others = [span for span in current.spans if span.label not in new.covers]
    staying = [span for span in others if not any(map(span.overlaps, new.spans))]
    if staying == others:
        return new
    widened = replace(new, spans=in_text_order([*new.spans, *staying]), covers=BOTH)
    return widened.only_parts(new.parts)
