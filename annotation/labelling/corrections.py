"""A sentence's history, and corrections that change some of its labels and leave the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.accounts.roles import NotAllowedError, is_researcher, require_annotator
from annotation.current_labels import own_labels, refresh
from annotation.labelling.saving import overrules_others
from annotation.workspace import Workspace
from db import annotations, projects, sentences, team
from db.database import Connection
from db.records import Annotation, Person, Project, StoredSentence
from db.team import Flag
from rncrf.errors import RncrfError
from rncrf.spans import OPINION, Label, Labels, in_text_order, joins


@dataclass(frozen=True, slots=True)
class History:
    """What one person may see of a sentence's past, newest first."""

    text: str
    versions: tuple[Annotation, ...]
    flags: tuple[Flag, ...]
    current: Labels

    def is_current(self, version: Annotation) -> bool:
        """Return whether restoring the version would change nothing."""
        wanted, now = version.labels, self.current
        return (
            wanted.covers <= now.covers
            and now.only(wanted.covers).spans == wanted.spans
            and not now.only(wanted.covers).disputed
            and (OPINION not in wanted.covers or set(now.links) == set(wanted.links))
        )


def history(workspace: Workspace, project_id: int, actor: Person, key: int) -> History:
    """An annotator sees only sentences they labelled, and only their own and imported versions."""
    require_annotator(workspace, actor)
    sees_all = is_researcher(workspace, actor)
    with workspace.database.read() as connection:
        return _history(connection, projects.get(connection, project_id), key, actor, sees_all)


def restore(
    workspace: Workspace, project_id: int, actor: Person, key: int, annotation_id: int
) -> None:
    """Save an earlier version as the newest. Labels that it does not cover stay as they are."""
    require_annotator(workspace, actor)
    sees_all = is_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        past = _history(connection, project, key, actor, sees_all)
        version = next((one for one in past.versions if one.id == annotation_id), None)
        if version is None:
            raise RncrfError("That version is not in this sentence's history.")
        if past.is_current(version):
            return
        labels = overwritten(past.current, version.labels)
        overrules = sees_all and overrules_others(past.versions, actor)
        append(workspace, connection, project, actor, key, labels, overrules)


def overwritten(current: Labels, new: Labels) -> Labels:
    """Return `new`, widened to any other label whose spans have to make way for it."""
    others = [span for span in current.spans if span.label not in new.covers]
    kept = [span for span in others if not any(map(span.overlaps, new.spans))]
    if kept == others:
        return new
    widened: set[Label] = {span.label for span in others}
    if any(span.label in widened for span in current.disputed):
        raise RncrfError("This would overwrite spans in dispute. Adjudicate the sentence first.")
    spans = in_text_order([*new.spans, *kept])
    links = new.links if OPINION in new.covers else current.links
    return Labels(spans, new.covers | widened, tuple(link for link in links if joins(link, spans)))


def append(
    workspace: Workspace,
    connection: Connection,
    project: Project,
    actor: Person,
    key: int,
    labels: Labels,
    overrules: bool,
) -> None:
    annotation = Annotation(
        key,
        "adjudication" if overrules else "person",
        labels,
        workspace.clock(),
        person_id=actor.id,
        reason="edit",
    )
    annotations.add(connection, project, [annotation])
    refresh(connection, project, [key])


def stored_sentence(connection: Connection, project: Project, key: int) -> StoredSentence:
    stored = sentences.by_keys(connection, project, [key]).get(key)
    if stored is None:
        raise RncrfError(f"Sentence {key} is not in the project {project.name}.")
    return stored


def _history(
    connection: Connection, project: Project, key: int, actor: Person, sees_all: bool
) -> History:
    sentence = stored_sentence(connection, project, key).sentence
    versions: Sequence[Annotation] = annotations.histories(connection, project, [key])[key]
    current = sentence.labels
    if not sees_all:
        if all(one.person_id != actor.id for one in versions):
            raise NotAllowedError("Annotators see the history only of sentences they labelled.")
        current = own_labels(versions, actor.id)
        versions = [one for one in versions if one.person_id in (None, actor.id)]
    flags = team.flags_on(connection, key, None if sees_all else actor.id)
    return History(sentence.text, tuple(reversed(versions)), tuple(reversed(flags)), current)
