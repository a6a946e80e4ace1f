"""The common complaints and praise of a project, and what a researcher has done with them."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, fields

from sqlalchemy import delete, insert, select, update

from db.engine.bulk import among
from db.engine.database import Connection
from db.schema.summaries import themes


@dataclass(frozen=True, slots=True)
class Theme:
    """A meaning that many clauses share. It outlasts the models that say which of them complain."""

    number: int
    sign: int
    encoder: str
    centre: bytes
    found_among: int
    """How many clauses the project had at the time."""
    name: str | None = None
    hidden: bool = False
    merged_into: int | None = None
    """The number of a theme that is not merged itself."""


def listed(connection: Connection, project_id: int) -> list[Theme]:
    query = select(*(themes.c[field.name] for field in fields(Theme)))
    rows = connection.execute(query.where(themes.c.project_id == project_id).order_by("number"))
    return [Theme(*row) for row in rows]


def add(connection: Connection, project_id: int, found: Iterable[Theme]) -> None:
    if rows := [asdict(theme) | {"project_id": project_id} for theme in found]:
        connection.execute(insert(themes), rows)


def remove(connection: Connection, project_id: int, numbers: Collection[int]) -> None:
    chosen = (themes.c.project_id == project_id, among(themes.c.number, numbers))
    connection.execute(delete(themes).where(*chosen))


def change(
    connection: Connection, project_id: int, numbers: Collection[int], **values: object
) -> None:
    chosen = (themes.c.project_id == project_id, among(themes.c.number, numbers))
    connection.execute(update(themes).where(*chosen).values(values))
