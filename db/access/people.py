"""Queries on people. Passwords and sessions are in `db.access.accounts`."""

import unicodedata

from sqlalchemy import bindparam, exists, insert, select

from db.engine.database import Connection
from db.records import Person
from db.schema.accounts import people

_HAS_ACCOUNT = people.c.password_hash.is_not(None)
PERSON = select(people.c.id, people.c.name, people.c.role, _HAS_ACCOUNT, people.c.disabled)
_BY_ID = PERSON.where(people.c.id == bindparam("id"))
_BY_NAME = PERSON.where(people.c.folded_name == bindparam("name"))
_ANY_ACCOUNT = select(exists().where(_HAS_ACCOUNT))


def folded(name: str) -> str:
    """Return what is equal for two spellings of one name."""
    return unicodedata.normalize("NFKC", name).casefold()


def get(connection: Connection, person_id: int) -> Person | None:
    row = connection.execute(_BY_ID, {"id": person_id}).first()
    return Person(*row) if row else None


def named(connection: Connection, name: str) -> Person | None:
    row = connection.execute(_BY_NAME, {"name": folded(name)}).first()
    return Person(*row) if row else None


def listed(connection: Connection) -> list[Person]:
    return [Person(*row) for row in connection.execute(PERSON.order_by(people.c.folded_name))]


def add(connection: Connection, name: str) -> Person:
    new = insert(people).values(name=name, folded_name=folded(name))
    return Person(connection.execute(new.returning(people.c.id)).scalar_one(), name)


def any_account(connection: Connection) -> bool:
    return bool(connection.scalar(_ANY_ACCOUNT))
