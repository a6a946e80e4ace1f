"""The sentences that await a researcher's decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from annotation.accounts.roles import require_researcher
from annotation.current_labels import by_person, refresh_stale, resolve
from annotation.labelling import saving
from annotation.labelling.saving import Submission
from annotation.labelling.versions import Outcome, seen_in
from annotation.workspace import Workspace
from db import projects
from db.labels import annotations, team
from db.labels.team import Flag
from db.records import Annotation, Person, Seen, StoredSentence
from db.texts import sentences
from rncrf.text.labels import Labels, Part, Quad, Span, end_identities, spans_in
from rncrf.text.sentences import Sentence

_ROUNDS = 3
"""Deciding spans can uncover a dispute over their links, and deciding those one over polarity."""


@dataclass(frozen=True, slots=True)
class Case:
    """`sentence.labels` holds what is agreed, and `versions` the labels if each side prevails."""

    key: int
    sentence: Sentence
    versions: Mapping[str, Labels]
    parts: frozenset[Part]
    """What the screen must show besides the project's own parts, for the sides to differ."""
    flags: tuple[Flag, ...]
    """Those that are open."""
    seen: Seen

    @property
    def details_only(self) -> bool:
        """Whether the spans agree, and only links, polarities or categories do not."""
        return self.sentence.labels.in_dispute and not self.sentence.labels.disputed


def unsettled(workspace: Workspace, project_id: int, actor: Person | None) -> list[int]:
    """Return the keys of the sentences in dispute, which are those that an export leaves out."""
    require_researcher(workspace, actor)
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        return team.disputed_keys(connection, projects.get(connection, project_id))


def cases(
    workspace: Workspace, project_id: int, actor: Person | None, keys: Sequence[int]
) -> list[Case]:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        found = sentences.by_keys(connection, project, keys)
        histories = annotations.histories(connection, project, keys)
        flags = {key: team.flags_on(connection, key, None) for key in found}
    return [_case(found[key], histories[key], flags[key]) for key in keys if key in found]


def settle(
    workspace: Workspace, project_id: int, person: Person, submission: Submission
) -> Outcome:
    """Store a decision on the whole sentence, and close the flags that were shown."""
    return saving.adjudicate(workspace, project_id, person, submission, close_flags=True)


def _case(stored: StoredSentence, history: Sequence[Annotation], flags: Sequence[Flag]) -> Case:
    counted = [one for one in history if not one.excluded]
    files, rulings = (
        [one for one in counted if one.kind == kind] for kind in ("import", "adjudication")
    )
    theirs = by_person(counted)
    versions = {name: _prevailing(counted, resolve([*files, *theirs[name]])) for name in theirs}
    since = counted[counted.index(rulings[0]) :] if rulings else []
    if any(one.kind == "person" for one in since):
        # As if nobody had changed anything since.
        decided = _prevailing(counted, resolve(sorted(counted, key=rulings.__contains__)))
        if decided not in versions.values():
            versions[f"Decided by {_deciders(stored.sentence.labels, rulings)}"] = decided
    # Details on which the sides differ would stay in dispute if they were not decided as well.
    contested = stored.sentence.labels.disputed_quads
    parts = {part for one in versions.values() for part in one.parts} if contested else ()
    open_flags = tuple(flag for flag in flags if not flag.resolved)
    seen = seen_in(history, [flag.id for flag in flags])
    return Case(stored.key, stored.sentence, versions, frozenset(parts), open_flags, seen)


def _deciders(current: Labels, rulings: Sequence[Annotation]) -> str:
    """Name whoever last ruled on each thing in dispute. Others decided something else."""
    matters: list[Span | Quad] = [*current.disputed, *current.disputed_quads]
    last = [
        next((one for one in reversed(rulings) if _rules_on(one, matter)), None)
        for matter in matters
    ]
    return " and ".join(dict.fromkeys(one.author for one in last if one)) or "a researcher"


def _rules_on(ruling: Annotation, matter: Span | Quad) -> bool:
    """A fix decides only what it changed, and what was in dispute."""
    said, started_from = ruling.labels, ruling.started_from
    if started_from is None:
        return True
    changed = {one.identity for one in said.spans} ^ {one.identity for one in started_from.spans}
    spans = [*(Span(*identity) for identity in changed), *started_from.disputed]
    if isinstance(matter, Span):
        return any(map(matter.overlaps, spans))
    quads = [*set(said.quads) ^ set(started_from.quads), *started_from.disputed_quads]
    ends = set(end_identities(matter.ends))
    return matter.ends in [one.ends for one in quads] or not ends.isdisjoint(spans_in(quads))


def _prevailing(history: Sequence[Annotation], side: Labels) -> Labels:
    """Return the labels that there would be if whatever is disputed went this side's way."""
    decided = list(history)
    for _ in range(_ROUNDS):
        now = resolve(decided)
        if not now.in_dispute:
            break
        started_from = replace(side, disputed=now.disputed, disputed_quads=now.disputed_quads)
        decided.append(Annotation(0, "adjudication", side, 0.0, started_from=started_from))
    return replace(resolve(decided), disputed=(), disputed_quads=())
