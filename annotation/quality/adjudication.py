"""The sentences that await a researcher's word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from annotation.accounts.roles import require_researcher
from annotation.current_labels import imported_labels
from annotation.labelling import saving
from annotation.labelling.flags import resolve_flags
from annotation.labelling.saving import Submission
from annotation.quality.agreement import latest_by_person
from annotation.workspace import Workspace
from db import annotations, projects, sentences, team
from db.records import Annotation, Person, ProjectSettings, StoredSentence
from rncrf.sentences import Sentence
from rncrf.spans import LABELS, OPINION, Labels, in_text_order, joins


@dataclass(frozen=True, slots=True)
class Case:
    """`sentence.labels` holds what is agreed, and `versions` each person's whole labelling."""

    key: int
    sentence: Sentence
    versions: Mapping[str, Labels]
    details_only: bool
    """Whether the dispute is just over polarities or links."""


def unsettled(workspace: Workspace, project_id: int, actor: Person | None) -> list[int]:
    """Return the keys of the disputes: on spans first, then on polarities and links in use."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        keys = team.disputed_keys(connection, project)
        settings = project.settings
        if settings.polarity or settings.pairs:
            others = sorted(set(team.shared_keys(connection, project)) - set(keys))
            histories = annotations.histories(connection, project, others)
            keys += [key for key in others if _details_differ(histories[key], settings)]
    return keys


def cases(
    workspace: Workspace, project_id: int, actor: Person | None, keys: Sequence[int]
) -> list[Case]:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        found = sentences.by_keys(connection, project, keys)
        histories = annotations.histories(connection, project, keys)
    return [_case(found[key], histories[key], project.settings) for key in keys if key in found]


def settle(workspace: Workspace, project_id: int, person: Person, submission: Submission) -> None:
    """Store the last word on a sentence, and close its flags."""
    saving.adjudicate(workspace, project_id, person, submission)
    resolve_flags(workspace, project_id, person, submission.key)


def _case(stored: StoredSentence, history: Sequence[Annotation], settings: ProjectSettings) -> Case:
    sentence = stored.sentence
    versions = {
        name: _completed(labels, sentence.labels, imported_labels(history))
        for name, labels in latest_by_person(history).items()
    }
    details_only = not sentence.labels.disputed and _details_differ(history, settings)
    return Case(stored.key, sentence, versions, details_only)


def _completed(own: Labels, current: Labels, imported: Labels) -> Labels:
    """Fill in the labels that the person left alone, so that adopting theirs loses nothing."""
    # Where a label is in dispute, what this person saw and left alone was the imported one.
    filling = [
        span
        for label in LABELS
        if label not in own.covers
        for span in (imported if current.only([label]).disputed else current).of(label)
        if not any(map(span.overlaps, own.spans))
    ]
    spans = in_text_order([*own.spans, *filling])
    links = own.links if OPINION in own.covers else current.links
    return replace(
        own,
        spans=spans,
        covers=own.covers | current.covers,
        links=tuple(link for link in links if joins(link, spans)),
    )


def _details_differ(history: Sequence[Annotation], settings: ProjectSettings) -> bool:
    settled = {
        label
        for one in history
        if one.kind == "adjudication" and not one.excluded
        for label in one.labels.covers
    }
    versions = latest_by_person(history).values()
    polarities = {
        (span.identity, span.polarity)
        for one in versions
        for span in one.spans
        if span.polarity and span.label not in settled
    }
    if settings.polarity and len(polarities) > len({identity for identity, _ in polarities}):
        return True
    drawn = {
        frozenset((link.aspect, link.opinion) for link in one.links)
        for one in versions
        if one.links
    }
    return settings.pairs and OPINION not in settled and len(drawn) > 1
