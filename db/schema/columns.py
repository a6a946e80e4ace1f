"""What the tables are made of."""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    text,
)

metadata = MetaData()


def numbered(name: str, *items: Any) -> Table:
    """A table whose ids are never used twice: watermarks and browsers' outboxes rely on it."""
    key = Column("id", Integer, primary_key=True)
    return Table(name, metadata, key, *items, sqlite_autoincrement=True)


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def counter(name: str) -> Column[Any]:
    return required(name, Integer, server_default=text("0"))


def switch(name: str) -> Column[Any]:
    return required(name, Boolean, server_default=text("0"))


def owner(name: str, table: str, **options: Any) -> Column[Any]:
    options.setdefault("nullable", False)
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def person(**options: Any) -> Column[Any]:
    return Column("person_id", Integer, ForeignKey("people.id"), **options)
