"""A sentence's history, and going back to one of its versions."""

from dataclasses import dataclass, replace

from annotation.accounts.roles import NotAllowedError, is_researcher, require_annotator
from annotation.current_labels import own_labels, resolve
from annotation.labelling.versions import Outcome, Past, append, past_of
from annotation.workspace import Workspace
from db import projects
from db.labels import team
from db.labels.team import Flag
from db.records import Annotation, Person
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


def history(workspace: Workspace, project_id: int, actor: Person, key: int) -> History:
    """An annotator sees only sentences they labelled, and only their own and imported versions."""
    require_annotator(workspace, actor)
    sees_all = is_researcher(workspace, actor)
    with workspace.database.read() as connection:
        past = past_of(connection, projects.get(connection, project_id), actor, key, 0.0)
        flags = team.flags_on(connection, key, None if sees_all else actor.id)
    versions = _visible(past, sees_all)
    restorable = {one.id for one in versions if past.would_change(_restored(past, one, sees_all))}
    outcome, current = past.outcome, resolve(past.history)
    whole = (
        one.id
        for one in versions
        if one.id not in restorable and not one.excluded and one.whole.covers == current.covers
    )
    counts = not current.in_dispute and (sees_all or outcome == "counts")
    return History(
        past.text,
        versions,
        tuple(reversed(flags)),
        frozenset(restorable),
        next(whole, None) if counts else None,
        outcome,
    )


def restore(
    workspace: Workspace, project_id: int, actor: Person, key: int, annotation_id: int
) -> Outcome:
    """Save an earlier version as the newest. What it did not look for stays as it is."""
    require_annotator(workspace, actor)
    sees_all = is_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        past = past_of(connection, project, actor, key, workspace.clock())
        version = next((one for one in _visible(past, sees_all) if one.id == annotation_id), None)
        if version is None:
            raise RncrfError("That version is not in this sentence's history.")
        restored = _restored(past, version, sees_all)
        return append(connection, past, restored) if past.would_change(restored) else "unchanged"


def _visible(past: Past, sees_all: bool) -> tuple[Annotation, ...]:
    authors = (None, past.person.id)
    if not sees_all and all(one.person_id != past.person.id for one in past.history):
        raise NotAllowedError("Annotators see the history only of sentences they labelled.")
    return tuple(one for one in reversed(past.history) if sees_all or one.person_id in authors)


def _restored(past: Past, version: Annotation, may_overrule: bool) -> Annotation:
    labels = version.whole
    if may_overrule and past.has_others_work:
        current = resolve(past.history)
        return past.ruling(_making_way(labels, current), current)
    kept = version.basis if version.kind == "person" else None
    labels = _making_way(labels, own_labels(past.history, past.person.id))
    return past.own_version(labels, kept or Labels())


def _making_way(new: Labels, current: Labels) -> Labels:
    """Return `new`, widened to the other label if some of its spans have to make way."""
    others = [span for span in current.spans if span.label not in new.covers]
    staying = [span for span in others if not any(map(span.overlaps, new.spans))]
    if staying == others:
        return new
    widened = replace(new, spans=in_text_order([*new.spans, *staying]), covers=BOTH)
    return widened.only_parts(new.parts)
