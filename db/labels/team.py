"""Queries on who did what: shared sentences, flags and exclusions."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, delete, func, literal_column, select, update
from sqlalchemy.dialects.sqlite import insert

from db.engine.database import Connection
from db.records import Project
from db.schema.accounts import people
from db.schema.labels import annotations, exclusions, flags, leases, skips
from db.schema.sentences import sentences
from db.texts.sentences import visible

_EXCLUDED = select(exclusions.c.person_id).where(exclusions.c.project_id == bindparam("project"))


@dataclass(frozen=True, slots=True)
class Flag:
    id: int
    sentence_key: int
    text: str
    author: str
    comment: str
    created_at: float
    resolved: bool


def shared_keys(connection: Connection, project: Project) -> list[int]:
    """Return the sentences that two or more people labelled, in import order."""
    # The literal repeats the condition of the partial index, or SQLite would not use it.
    shared = (sentences.c.annotators > literal_column("0"), sentences.c.annotators > 1)
    return sorted(connection.scalars(select(sentences.c.id).where(visible(project), *shared)))


def disputed_keys(connection: Connection, project: Project) -> list[int]:
    disputed = sentences.c.disputed == literal_column("1")
    return sorted(connection.scalars(select(sentences.c.id).where(visible(project), disputed)))


def sentences_by_person(connection: Connection, project_id: int | None = None) -> dict[int, int]:
    """Count the sentences that each person labelled, in one project or in all."""
    query = (
        select(annotations.c.person_id, func.count(annotations.c.sentence_id.distinct()))
        .where(annotations.c.person_id.is_not(None))
        .group_by(annotations.c.person_id)
    )
    if project_id is not None:
        query = query.where(annotations.c.project_id == project_id)
    return dict(connection.execute(query).all())


def move_work(connection: Connection, from_id: int, to_id: int) -> None:
    for table in (annotations, flags, skips):
        theirs = update(table).where(table.c.person_id == from_id)
        connection.execute(theirs.values(person_id=to_id).prefix_with("OR IGNORE"))
    for table in (skips, leases):
        connection.execute(delete(table).where(table.c.person_id == from_id))


def excluded_people(connection: Connection, project: Project) -> set[int]:
    return set(connection.scalars(_EXCLUDED, {"project": project.id}))


def set_excluded(connection: Connection, project: Project, person_id: int, excluded: bool) -> None:
    row = {"project_id": project.id, "person_id": person_id}
    if excluded:
        connection.execute(insert(exclusions).values(row).on_conflict_do_nothing())
    else:
        connection.execute(delete(exclusions).filter_by(**row))


def add_flag(
    connection: Connection,
    project: Project,
    uid: str,
    key: int,
    person_id: int,
    comment: str,
    now: float,
) -> None:
    new = insert(flags).values(
        uid=uid,
        project_id=project.id,
        sentence_id=key,
        person_id=person_id,
        comment=comment,
        created_at=now,
    )
    connection.execute(new.on_conflict_do_nothing())


def open_flags(connection: Connection, project: Project) -> list[Flag]:
    return _flags(connection, flags.c.project_id == project.id, ~flags.c.resolved)


def count_flagged(connection: Connection, project: Project) -> int:
    """Count the sentences that have an open flag."""
    query = select(func.count(flags.c.sentence_id.distinct()))
    return connection.execute(
        query.where(flags.c.project_id == project.id, ~flags.c.resolved)
    ).scalar_one()


def flags_on(connection: Connection, key: int, person_id: int | None) -> list[Flag]:
    """Return one person's flags on a sentence, or with `None` everybody's."""
    whose = () if person_id is None else (flags.c.person_id == person_id,)
    return _flags(connection, flags.c.sentence_id == key, *whose)


def resolve_flags(connection: Connection, project: Project, key: int, newest: int | None) -> None:
    """Close the sentence's flags up to the one with the id `newest`, or with `None` them all."""
    theirs = [flags.c.project_id == project.id, flags.c.sentence_id == key]
    if newest is not None:
        theirs.append(flags.c.id <= newest)
    connection.execute(update(flags).where(*theirs).values(resolved=True))


def _flags(connection: Connection, *conditions: ColumnElement[bool]) -> list[Flag]:
    query = (
        select(
            flags.c.id,
            flags.c.sentence_id,
            sentences.c.text,
            people.c.name,
            flags.c.comment,
            flags.c.created_at,
            flags.c.resolved,
        )
        .join_from(flags, sentences)
        .join_from(flags, people)
        .where(*conditions)
        .order_by(flags.c.id)
    )
    return [Flag(*row) for row in connection.execute(query)]


def first_labelled(connection: Connection, project: Project, person_id: int) -> float:
    theirs = (annotations.c.project_id == project.id, annotations.c.person_id == person_id)
    return connection.scalar(select(func.min(annotations.c.created_at)).where(*theirs)) or 0.0
