"""A project's audit: one model's frozen predictions, and the sample that people label blind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, delete, exists, insert, select, update

from db.engine.bulk import among, among_keys, insert_rows, json_list
from db.engine.database import Connection
from db.packing import COVERS, PART_SETS, covers_code, pack_labels, unpack_labels
from db.records import Project
from db.schema.audits import audits
from db.schema.audits import frozen as frozen_rows
from db.schema.labels import annotations, leases, skips
from db.schema.sentences import sentences
from db.texts.sentences import gives_away_test, visible
from rncrf.active.filling import Scope
from rncrf.text.labels import Labels, Part


@dataclass(frozen=True, slots=True)
class Audit:
    id: int
    model: str
    """Its name, as it stands in a sentence."""
    scope: Scope
    """What that model fills in."""
    asked_parts: frozenset[Part]
    last_sentence: int
    created_at: float

    @property
    def parts(self) -> frozenset[Part]:
        return self.scope.parts


class Frozen(NamedTuple):
    """A sentence as it was filled in at the draw."""

    key: int
    labels: Labels
    known: Scope
    last_annotation: int | None
    """The newest annotation when it was drawn; `None` outside the sample."""


class Sample(NamedTuple):
    """The keys of the drawn sentences, by their current labels."""

    answered: list[int]
    unlabelled: list[int]
    disputed: list[int]

    @property
    def size(self) -> int:
        return sum(map(len, self))


_PRESENT = select(audits).where(audits.c.project_id == bindparam("project"))
_SAMPLE = (
    select(sentences.c.id, sentences.c.labels, sentences.c.covers)
    .join_from(frozen_rows, sentences)
    .where(frozen_rows.c.audit_id == bindparam("audit"), frozen_rows.c.last_annotation.is_not(None))
    .where(sentences.c.project_id + 0 == bindparam("project"))
    .order_by(frozen_rows.c.place)
)
_PERSON, _KEY = bindparam("person", type_=leases.c.person_id.type), frozen_rows.c.sentence_id
_FREE = select(_KEY).where(
    among_keys(_KEY),
    ~exists().where(skips.c.sentence_id == _KEY, skips.c.person_id == _PERSON),
    ~exists().where(
        leases.c.sentence_id == _KEY,
        leases.c.person_id != _PERSON,
        leases.c.expires_at > bindparam("now"),
    ),
    # Their own answer would count, had it not been excluded.
    ~exists().where(
        annotations.c.sentence_id == _KEY,
        annotations.c.person_id + 0 == _PERSON,
        annotations.c.id + 0 > frozen_rows.c.last_annotation,
        annotations.c.reason == "audit",
    ),
)


def present(connection: Connection, project: Project) -> Audit | None:
    row = connection.execute(_PRESENT, {"project": project.id}).first()
    if row is None:
        return None
    scope = Scope(COVERS[row.covers], PART_SETS[row.parts])
    asked = PART_SETS[row.asked_parts]
    return Audit(row.id, row.model, scope, asked, row.last_sentence, row.created_at)


def begin(
    connection: Connection,
    project: Project,
    model: str,
    scope: Scope,
    shuffled: Sequence[Frozen],
    now: float,
) -> None:
    """Replace the project's audit with one that has no sample yet."""
    discard(connection, project)
    new = insert(audits).values(
        project_id=project.id,
        model=model,
        covers=covers_code(scope.labels),
        parts=PART_SETS.index(scope.parts),
        asked_parts=PART_SETS.index(project.settings.parts),
        last_sentence=project.last_sentence,
        created_at=now,
    )
    audit_id = connection.execute(new.returning(audits.c.id)).scalar_one()
    rows = [
        (
            one.key,
            audit_id,
            place,
            pack_labels(one.labels),
            covers_code(one.known.labels),
            PART_SETS.index(one.known.parts),
        )
        for place, one in enumerate(shuffled)
    ]
    names = ("sentence_id", "audit_id", "place", "labels", "known_covers", "known_parts")
    insert_rows(connection, frozen_rows, names, rows)


def draw(
    connection: Connection, project: Project, audit: Audit, size: int, last_annotation: int
) -> list[int]:
    """Add the next sentences of the shuffled order to the sample, and return their keys."""
    undrawn = (
        select(_KEY)
        .join_from(frozen_rows, sentences)
        .where(frozen_rows.c.audit_id == audit.id, frozen_rows.c.last_annotation.is_(None))
        .where(sentences.c.project_id + 0 == project.id)
    )
    keys = list(connection.scalars(undrawn.order_by(frozen_rows.c.place).limit(size)))
    drawn = update(frozen_rows).where(among(_KEY, keys))
    connection.execute(drawn.values(last_annotation=last_annotation))
    connection.execute(delete(skips).where(among(skips.c.sentence_id, keys)))
    return keys


def discard(connection: Connection, project: Project) -> None:
    connection.execute(delete(audits).where(audits.c.project_id == project.id))


def frozen(connection: Connection, audit_id: int) -> Iterator[Frozen]:
    """Stream every sentence that the model filled in, in the shuffled order."""
    query = (
        select(frozen_rows, audits.c.covers)
        .join_from(frozen_rows, audits)
        .where(audits.c.id == audit_id)
        .order_by(frozen_rows.c.place)
    )
    for row in connection.execute(query):
        known = Scope(COVERS[row.known_covers], PART_SETS[row.known_parts])
        labels = unpack_labels(row.labels, covers_code(known.labels | COVERS[row.covers]))
        yield Frozen(row.sentence_id, labels, known, row.last_annotation)


def sample(connection: Connection, project: Project) -> Sample:
    """Return what people are asked to label. It is empty if the audit has plainly ended."""
    found = Sample([], [], [])
    audit = present(connection, project)
    if audit is None or audit.asked_parts != project.settings.parts:
        return found
    if project.last_sentence > audit.last_sentence:
        newer = _training(project).where(sentences.c.id > audit.last_sentence)
        if connection.execute(newer.where(sentences.c.covers + 0 != 3).limit(1)).first():
            return found
    values = {"audit": audit.id, "project": project.id}
    for key, packed, covers in connection.execute(_SAMPLE, values).all():
        labels = unpack_labels(packed, covers)
        if not audit.scope.is_met_by(labels):
            found.unlabelled.append(key)
        elif labels.in_dispute:
            found.disputed.append(key)
        else:
            found.answered.append(key)
    return found


def unanswered(connection: Connection, project: Project) -> list[int]:
    """Return the keys of the sentences whose predictions nobody may be shown."""
    found = sample(connection, project)
    return found.unlabelled + found.disputed


def free_for(connection: Connection, project: Project, person_id: int, now: float) -> list[int]:
    """Return the sentences of the sample that the person may be given, in the drawn order."""
    if not (waiting := sample(connection, project).unlabelled):
        return []
    values = {"keys": json_list(waiting), "person": person_id, "now": now}
    free = set(connection.scalars(_FREE, values))
    return [key for key in waiting if key in free]


def skipped(connection: Connection, keys: Sequence[int]) -> list[int]:
    query = select(skips.c.sentence_id).where(among(skips.c.sentence_id, keys))
    return list(connection.scalars(query.distinct()))


def training_labels(connection: Connection, project: Project) -> dict[int, Labels]:
    """Return the current labels of every sentence that a filled dataset holds, by key."""
    rows = connection.execute(_training(project))
    return {key: unpack_labels(packed, covers) for key, packed, covers in rows}


def _training(project: Project) -> Select[Any, Any, Any]:
    query = select(sentences.c.id, sentences.c.labels, sentences.c.covers)
    return query.where(visible(project), sentences.c.split == "train", ~gives_away_test(project))
