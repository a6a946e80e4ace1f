"""The one place that decides a sentence's labels from its annotations."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from annotation.workspace import Workspace
from db import annotations, projects
from db.database import Connection
from db.records import Annotation, Project
from rncrf.spans import ASPECT, LABELS, OPINION, Label, Labels, Link, Span, in_text_order, joins

REFRESHED_AT_ONCE = 500


def resolve(history: Iterable[Annotation]) -> Labels:
    """Return the labels that a history, oldest first, amounts to.

    Per label: the latest adjudication, else each person's latest, else the latest import. Spans
    that not all of those people marked are disputed.
    """
    counted = [annotation for annotation in history if not annotation.excluded]
    if not counted:
        return Labels()
    if len(counted) == 1 and not counted[0].labels.links:
        return counted[0].labels
    sources = {label: _deciding(counted, label) for label in LABELS}
    agreed: dict[Label, list[Span]] = {}
    disputed: list[Span] = []
    for label, deciding in sources.items():
        agreed[label], differing = _compare([source.labels.of(label) for source in deciding])
        disputed += differing

    # The two labels may come from different authors, who did not see each other's spans.
    for opinion in list(agreed[OPINION]):
        if clashing := [aspect for aspect in agreed[ASPECT] if aspect.overlaps(opinion)]:
            agreed[OPINION].remove(opinion)
            if sources[OPINION][0].kind != "import":
                agreed[ASPECT] = [span for span in agreed[ASPECT] if span not in clashing]
                disputed += [opinion, *clashing]

    candidates = agreed[ASPECT] + agreed[OPINION]
    entangled = [span for span in candidates if any(map(span.overlaps, disputed))]
    disputed += entangled

    spans = in_text_order(span for span in candidates if span not in entangled)
    return Labels(
        spans=spans,
        covers=frozenset(label for label in LABELS if sources[label]),
        links=tuple(link for link in _shared_links(sources[OPINION]) if joins(link, spans)),
        disputed=in_text_order(disputed),
    )


def imported_labels(history: Iterable[Annotation]) -> Labels:
    """Return what the files alone say."""
    return resolve(annotation for annotation in history if annotation.kind == "import")


def own_labels(history: Iterable[Annotation], person_id: int) -> Labels:
    """Return a person's labels over the imported ones, with nobody else's."""
    return resolve(
        replace(annotation, excluded=False)
        for annotation in history
        if annotation.kind == "import" or annotation.person_id == person_id
    )


def refresh(connection: Connection, project: Project, keys: Collection[int]) -> None:
    """Store these sentences' current labels. Call it in the transaction that changed them."""
    if not keys:
        return
    project = projects.get(connection, project.id)
    histories = annotations.histories(connection, project, keys)
    revision = projects.count_label_changes(connection, project.id, len(keys))
    states = [(key, resolve(histories[key]), _count_people(histories[key])) for key in keys]
    annotations.store_current(connection, revision, states)


def refresh_stale(workspace: Workspace, project_id: int) -> None:
    """Refresh the sentences marked stale, in short transactions. Safe to interrupt and repeat."""
    while True:
        with workspace.database.read() as connection:
            project = projects.get(connection, project_id)
            keys = set(annotations.stale_keys(connection, project, REFRESHED_AT_ONCE))
        if not keys:
            return
        with workspace.database.write_part() as connection:
            refresh(connection, project, keys)
            annotations.clear_stale(connection, project, keys)


def _deciding(history: Sequence[Annotation], label: Label) -> list[Annotation]:
    covering = [annotation for annotation in history if label in annotation.labels.covers]
    adjudications = [annotation for annotation in covering if annotation.kind == "adjudication"]
    latest_by_person = {
        annotation.person_id: annotation for annotation in covering if annotation.kind == "person"
    }
    return adjudications[-1:] or list(latest_by_person.values()) or covering[-1:]


def _compare(versions: Sequence[Sequence[Span]]) -> tuple[list[Span], list[Span]]:
    """Split spans into those in every version and the rest. A contested polarity is dropped."""
    marks: dict[tuple[int, int, Label], list[Span]] = {}
    for version in versions:
        for span in version:
            marks.setdefault(span.identity, []).append(span)
    agreed: list[Span] = []
    differing: list[Span] = []
    for identity, same in marks.items():
        polarities = {span.polarity for span in same} - {None}
        span = Span(*identity, polarities.pop() if len(polarities) == 1 else None)
        (agreed if len(same) == len(versions) else differing).append(span)
    return agreed, differing


def _shared_links(sources: Sequence[Annotation]) -> list[Link]:
    """Return the links drawn by everyone who drew any."""
    versions = [source.labels.links for source in sources if source.labels.links]
    ends = [{(link.aspect, link.opinion) for link in links} for links in versions]
    return [
        link
        for link in (versions[0] if versions else ())
        if all((link.aspect, link.opinion) in drawn for drawn in ends)
    ]


def _count_people(history: Iterable[Annotation]) -> int:
    return len({one.person_id for one in history if one.kind == "person" and not one.excluded})
