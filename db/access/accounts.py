"""Queries on passwords, sessions and sign-in attempts. Tokens are stored only as hashes."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import delete, exists, func, insert, select, update

from db.access.people import PERSON
from db.engine.bulk import among
from db.engine.database import Connection
from db.records import Person
from db.schema.accounts import people, sessions, setup_links, sign_in_failures


def password_hash(connection: Connection, person_id: int) -> str | None:
    query = select(people.c.password_hash).where(people.c.id == person_id)
    stored: str | None = connection.scalar(query)
    return stored


def change_person(connection: Connection, person_id: int, **values: Any) -> None:
    connection.execute(update(people).where(people.c.id == person_id).values(values))


def any_active_researcher(connection: Connection) -> bool:
    active = exists().where(
        people.c.role == "researcher", people.c.password_hash.is_not(None), ~people.c.disabled
    )
    return bool(connection.scalar(select(active)))


def open_session(
    connection: Connection, token_hash: str, person_id: int, now: float, expires_at: float
) -> None:
    connection.execute(delete(sessions).where(sessions.c.expires_at <= now))
    connection.execute(
        insert(sessions).values(
            token_hash=token_hash, person_id=person_id, created_at=now, expires_at=expires_at
        )
    )


def session_owner(connection: Connection, token_hash: str, now: float) -> Person | None:
    query = PERSON.join(sessions).where(
        sessions.c.token_hash == token_hash, sessions.c.expires_at > now, ~people.c.disabled
    )
    row = connection.execute(query).first()
    return Person(*row) if row else None


def close_session(connection: Connection, token_hash: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.token_hash == token_hash))


def close_sessions(connection: Connection, person_id: int, sparing: str = "") -> None:
    theirs = (sessions.c.person_id == person_id, sessions.c.token_hash != sparing)
    connection.execute(delete(sessions).where(*theirs))


def count_sessions(connection: Connection, now: float) -> dict[int, int]:
    """Count the open sessions by person."""
    query = select(sessions.c.person_id, func.count()).where(sessions.c.expires_at > now)
    rows = connection.execute(query.group_by(sessions.c.person_id))
    return dict(rows.all())


def count_failures(connection: Connection, subject: str) -> int:
    query = select(func.count()).where(sign_in_failures.c.subject == subject)
    return connection.execute(query).scalar_one()


def add_failures(connection: Connection, subjects: Iterable[str], now: float) -> list[int]:
    rows = [{"subject": subject, "created_at": now} for subject in subjects]
    return list(connection.scalars(insert(sign_in_failures).returning(sign_in_failures.c.id), rows))


def withdraw_failures(connection: Connection, ids: Iterable[int]) -> None:
    connection.execute(delete(sign_in_failures).where(among(sign_in_failures.c.id, ids)))


def forget_failures_before(connection: Connection, time: float) -> None:
    connection.execute(delete(sign_in_failures).where(sign_in_failures.c.created_at <= time))


def forget_failures_of(connection: Connection, prefix: str) -> None:
    connection.execute(
        delete(sign_in_failures).where(sign_in_failures.c.subject.startswith(prefix))
    )


def replace_setup_link(connection: Connection, token_hash: str, expires_at: float) -> None:
    remove_setup_links(connection)
    connection.execute(insert(setup_links).values(token_hash=token_hash, expires_at=expires_at))


def has_setup_link(connection: Connection, token_hash: str, now: float) -> bool:
    valid = exists().where(setup_links.c.token_hash == token_hash, setup_links.c.expires_at > now)
    return bool(connection.scalar(select(valid)))


def remove_setup_links(connection: Connection) -> None:
    connection.execute(delete(setup_links))
